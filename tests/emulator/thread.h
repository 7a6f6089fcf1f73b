#pragma once

#include <boost/context/fiber.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/emulator/machine.h"

namespace emulator {

inline constexpr int warp_size = 32;

struct Thread;

/// Does a warp-wide operation for the lanes in `mask`, which all wait for it.
using WarpOperation = void (*)(std::span<Thread> warp, unsigned mask);

/// A copy to shared memory that has yet to land.
struct PendingCopy {
  void* to;
  const void* from;  ///< null for zeros
  int bytes;
  int group;
};

/// One thread of the running block. It runs alone until it has to wait for others.
struct Thread {
  enum class State { ready, at_barrier, in_warp_operation, finished };

  /// From the scheduler: runs the thread until it waits or ends.
  void resume();
  /// From the thread: goes back to the scheduler.
  void wait(State why);

  State state = State::finished;
  dim3 index;
  int lane = 0;

  // What it waits for.
  int barrier_line = 0;
  WarpOperation operation = nullptr;
  unsigned mask = 0;
  void* operands = nullptr;

  std::vector<PendingCopy> copies;
  int committed_groups = 0;

  boost::context::fiber fibre, scheduler;
  boost::context::stack_context stack;
};

inline Thread* running_thread = nullptr;
inline const Launch* running_launch = nullptr;

}  // namespace emulator
