// Runs a grid: block after block, and in a block each warp as far as it can go before the next one starts. A value that
// is read without a barrier after its writing is therefore missing in one of the two orders.

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "limbic/kernels/cuda/ptx.cuh"
#include "tests/emulator/thread.h"

namespace emulator {
namespace {

using State = Thread::State;

std::size_t in_turn(std::size_t turn, std::size_t count) { return gpu.reversed ? count - 1 - turn : turn; }

std::size_t volume(dim3 size) { return std::size_t{size.x} * size.y * size.z; }

dim3 position(std::size_t number, dim3 size) {
  return dim3(number % size.x, number / size.x % size.y, number / size.x / size.y);
}

/// Does the operation that `first` waits for, if all lanes of its mask that are still running do so too.
bool try_operation(std::span<Thread> warp, const Thread& first) {
  unsigned present = 0;
  for (const Thread& thread : warp) {
    if ((first.mask >> thread.lane & 1) == 0 || thread.state == State::finished) continue;
    if (thread.state != State::in_warp_operation || thread.operation != first.operation || thread.mask != first.mask) {
      return false;
    }
    present |= 1U << thread.lane;
  }
  first.operation(warp, present);
  for (Thread& thread : warp) {
    if ((present >> thread.lane & 1) != 0) thread.state = State::ready;
  }
  return true;
}

/// Until each lane is at the block's barrier or finished.
void run_warp(std::span<Thread> warp) {
  while (true) {
    for (std::size_t turn = 0; turn < warp.size(); ++turn) {
      Thread& thread = warp[in_turn(turn, warp.size())];
      if (thread.state == State::ready) thread.resume();
    }
    const Thread* stuck = nullptr;
    bool moved = false;
    for (const Thread& thread : warp) {
      if (thread.state != State::in_warp_operation) continue;
      moved = try_operation(warp, thread) || moved;
      stuck = &thread;
    }
    if (stuck == nullptr) return;
    threadIdx = stuck->index;
    if (!moved) fail(fmt::format("the lanes of mask {:#x} do not all reach the same warp operation", stuck->mask));
  }
}

void run_block(std::span<Thread> threads) {
  for (Thread& thread : threads) {
    thread.copies.clear();
    thread.committed_groups = 0;
  }
  const std::size_t warps = (threads.size() + warp_size - 1) / warp_size;
  do {
    for (Thread& thread : threads) thread.state = State::ready;
    for (std::size_t turn = 0; turn < warps; ++turn) {
      const std::span rest = threads.subspan(in_turn(turn, warps) * warp_size);
      run_warp(rest.first(std::min<std::size_t>(rest.size(), warp_size)));
    }
    for (const Thread& thread : threads) {
      const Thread& first = threads[0];
      if (thread.state == first.state &&
          (first.state == State::finished || thread.barrier_line == first.barrier_line)) {
        continue;
      }
      threadIdx = thread.index;
      fail(fmt::format("not all threads of the block reach the barrier in line {}",
                       (thread.state == State::at_barrier ? thread : first).barrier_line));
    }
  } while (threads[0].state == State::at_barrier);
}

}  // namespace

void block_barrier(int line) {
  running_thread->barrier_line = line;
  running_thread->wait(State::at_barrier);
}

void run_grid(const Launch& launch) {
  static auto* const pool = new Thread[1024];  // never destroyed, as their fibres never end
  const std::span threads(pool, volume(launch.threads));
  for (std::size_t n = 0; n < threads.size(); ++n) {
    threads[n].index = position(n, launch.threads);
    threads[n].lane = n % warp_size;
  }
  running_launch = &launch;
  gridDim = launch.blocks;
  blockDim = launch.threads;
  for (std::size_t turn = 0; turn < volume(gridDim); ++turn) {
    blockIdx = position(in_turn(turn, volume(gridDim)), gridDim);
    block_shared_memory = new_shared_memory(launch.shared_bytes);
    run_block(threads);
  }
  running_launch = nullptr;
}

std::string whereabouts() {
  if (running_launch == nullptr) return "on the host";
  return fmt::format("in kernel {}, block ({}, {}, {}), thread ({}, {}, {})", running_launch->name, blockIdx.x,
                     blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z);
}

void fail(const std::string& problem) {
  fmt::print(stderr, "emulator: {}, {}\n", problem, whereabouts());
  std::abort();
}

}  // namespace emulator
