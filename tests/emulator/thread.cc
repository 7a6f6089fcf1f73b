#include "tests/emulator/thread.h"

#include <boost/context/protected_fixedsize_stack.hpp>

// AddressSanitizer must be told of each change of stack. These are null in a program without it.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void**, const void*, std::size_t);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void*, const void**, std::size_t*);
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

namespace emulator {
namespace {

namespace context = boost::context;

const void* scheduler_bottom = nullptr;
std::size_t scheduler_size = 0;

void leave_stack(void** saved, const void* bottom, std::size_t size) {
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(saved, bottom, size);
}

void enter_stack(void* saved, const void** old_bottom, std::size_t* old_size) {
  if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(saved, old_bottom, old_size);
}

/// A thread's fibre serves every block from now on.
void make_fibre(Thread& thread) {
  context::protected_fixedsize_stack allocator(256 << 10);
  thread.stack = allocator.allocate();
  // Stacks that all began at the end of a page would compete for the same few cache lines.
  const std::size_t stagger = 384 * thread.lane;
  const context::preallocated place(static_cast<char*>(thread.stack.sp) - stagger, thread.stack.size - stagger,
                                    thread.stack);
  thread.fibre = {std::allocator_arg, place, allocator, [&thread](context::fiber&& scheduler) -> context::fiber {
                    enter_stack(nullptr, &scheduler_bottom, &scheduler_size);
                    thread.scheduler = std::move(scheduler);
                    while (true) {
                      running_launch->body();
                      thread.wait(Thread::State::finished);
                    }
                  }};
}

}  // namespace

void Thread::resume() {
  if (!fibre) make_fibre(*this);
  running_thread = this;
  threadIdx = index;
  void* saved = nullptr;
  leave_stack(&saved, static_cast<char*>(stack.sp) - stack.size, stack.size);
  fibre = std::move(fibre).resume();
  enter_stack(saved, nullptr, nullptr);
}

void Thread::wait(State why) {
  state = why;
  void* saved = nullptr;
  leave_stack(&saved, scheduler_bottom, scheduler_size);
  scheduler = std::move(scheduler).resume();
  enter_stack(saved, &scheduler_bottom, &scheduler_size);
}

}  // namespace emulator
