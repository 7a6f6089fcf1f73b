#pragma once

#include <memory>
#include <string>

#include "limbic/kernels/error.h"
#include "limbic/kernels/function_ref.h"
#include "limbic/kernels/index.h"
#include "limbic/kernels/precision.h"

// The GPU as the rest of the library sees it, without CUDA's headers. Work is queued on the calling thread's current
// stream: that of its innermost StreamScope, or else one that all threads share.

namespace limbic::kernels::cuda {

struct Stream;

/// "NVIDIA H100". Throws, with the reason, if there is no GPU that can be used.
std::string gpu_name();

struct Properties {
  int multiprocessors;
  int capability;      ///< 75 for 7.5
  Index shared_bytes;  ///< the most that one block can have
};
Properties properties();

/// Whether products go to the tensor cores.
inline bool uses_tf32() { return precision() == Precision::tf32 && properties().capability >= 80; }

/// Waits for the queued work, and throws the first error that it met.
void synchronize();

/// Gives this thread a stream of its own, so that its run goes side by side with others. Work from before the scope is
/// finished when it opens, and its own when it closes. A tensor that several scopes share must outlive them.
class StreamScope {
 public:
  StreamScope();
  ~StreamScope();
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;

 private:
  std::shared_ptr<Stream> stream_;
  Stream* outer_ = nullptr;
};

/// Thrown by what a recording cannot hold: waiting for the GPU, and copying to or from the host.
class NotRecordable : public Error {
 public:
  using Error::Error;
};

/// Kernels recorded as a CUDA graph, with their arguments as they were then. Memory that they were given meanwhile
/// stays with the recording; older memory that they use must outlive it.
class Recording {
 public:
  /// Calls `work`, whose kernels are recorded and do not run.
  explicit Recording(FunctionRef<void()> work);

  /// Queues them all, in one launch.
  void replay() const;

  /// Whether this thread is making one.
  static bool is_under_way();

 private:
  std::shared_ptr<Stream> stream_;
};

}  // namespace limbic::kernels::cuda
