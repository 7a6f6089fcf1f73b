#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "limbic/kernels/cuda/device.h"

// What the runtime's files share.

namespace limbic::kernels::cuda {

/// Addresses by size.
using Blocks = std::multimap<std::size_t, void*>;

/// A queue of work, or a recording of one, with the memory that belongs to it.
struct Stream : std::enable_shared_from_this<Stream> {
  Stream();
  ~Stream();

  cudaStream_t handle = nullptr;
  FaultRecord* fault = nullptr;
  bool is_recording = false;
  cudaGraphExec_t graph = nullptr;

  // Under runtime_mutex():
  Blocks free;  ///< queued work may still use them, so only this stream can have them next
  Blocks kept;  ///< older than the recording, and freed during it
  std::set<std::shared_ptr<Stream>> watched;  ///< whose faults the next synchronize() reports too
};

std::mutex& runtime_mutex();
Stream& current_stream();

/// The current stream. Throws NotRecordable, naming the action, if it is being recorded.
Stream& running_stream(const char* action);

/// Waits for a stream's work, after which its free blocks can serve any stream.
cudaError_t settle(Stream& stream);

/// Frees blocks that work on the current stream may still use.
void give_back(Blocks blocks);

}  // namespace limbic::kernels::cuda
