#include "limbic/kernels/cuda/stream.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "limbic/kernels/cuda/runtime.h"

namespace limbic::kernels::cuda {
namespace {

// Never destroyed: a user's static tensor may outlive any other static.
struct Shared {
  std::mutex mutex;
  std::vector<std::string> fault_messages;
  std::vector<FaultRecord*> spare_records;  // freeing pinned memory would wait for every stream
};

Shared& shared() {
  static auto* const state = new Shared;
  return *state;
}

thread_local Stream* innermost = nullptr;

FaultRecord* new_fault_record() {
  const std::scoped_lock lock(runtime_mutex());
  void* record = nullptr;
  if (shared().spare_records.empty()) {
    check(cudaMallocHost(&record, sizeof(FaultRecord)), "making a stream");
  } else {
    record = shared().spare_records.back();
    shared().spare_records.pop_back();
  }
  return new (record) FaultRecord{};
}

/// The message of a stream's fault, which is then forgotten; empty if there is none.
std::string take_fault(const Stream& stream) {
  if (stream.fault->message == 0) return {};
  // Another thread may have queued the kernel at fault, and it may still be writing the values.
  check(cudaStreamSynchronize(current_stream().handle), "a kernel");
  const std::scoped_lock lock(runtime_mutex());
  const auto [message, values] = std::exchange(*stream.fault, {});
  if (message == 0) return {};
  return fmt::format(fmt::runtime(shared().fault_messages[message - 1]), values[0], values[1], values[2]);
}

/// Ends a recording. The graph is null if it went wrong.
cudaError_t end_capture(Stream& stream, Stream* outer, cudaGraph_t& graph) {
  innermost = outer;
  stream.is_recording = false;
  return cudaStreamEndCapture(stream.handle, &graph);
}

}  // namespace

std::mutex& runtime_mutex() { return shared().mutex; }

FaultRecord* fault_record() { return current_stream().fault; }

int fault_number(const std::string& message) {
  const std::scoped_lock lock(runtime_mutex());
  std::vector<std::string>& messages = shared().fault_messages;
  auto known = std::ranges::find(messages, message);
  if (known == messages.end()) known = messages.insert(known, message);
  return static_cast<int>(known - messages.begin()) + 1;
}

Stream::Stream() {
  check(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking), "making a stream");
  fault = new_fault_record();
}

Stream::~Stream() {
  if (graph != nullptr) cudaGraphExecDestroy(graph);
  cudaStreamDestroy(handle);
  free.merge(kept);
  give_back(std::move(free));
  const std::scoped_lock lock(runtime_mutex());
  shared().spare_records.push_back(fault);
}

Stream& current_stream() {
  if (innermost != nullptr) return *innermost;
  static auto* const common = new Stream;
  return *common;
}

Stream& running_stream(const char* action) {
  Stream& stream = current_stream();
  if (stream.is_recording) throw NotRecordable("{} cannot be part of a recorded step", action);
  return stream;
}

void synchronize() {
  Stream& stream = running_stream("waiting for the GPU");
  std::set<std::shared_ptr<Stream>> watched;
  {
    const std::scoped_lock lock(runtime_mutex());
    watched.swap(stream.watched);
  }
  check(cudaStreamSynchronize(stream.handle), "a kernel");
  std::string first = take_fault(stream);
  for (const auto& other : watched) {
    const std::string message = take_fault(*other);
    if (first.empty()) first = message;
  }
  if (!first.empty()) throw Error("{}", first);
}

StreamScope::StreamScope() : stream_(std::make_shared<Stream>()), outer_(&running_stream("a stream of its own")) {
  check(settle(*outer_), "a kernel");
  innermost = stream_.get();
}

StreamScope::~StreamScope() {
  // A destructor cannot throw. A failed kernel fails every later call too, and faults go to the outer stream.
  settle(*stream_);
  innermost = outer_;
  const std::scoped_lock lock(runtime_mutex());
  outer_->watched.merge(stream_->watched);
  if (stream_->fault->message != 0) outer_->watched.insert(stream_);
}

Recording::Recording(FunctionRef<void()> work) : stream_(std::make_shared<Stream>()) {
  Stream& outer = running_stream("another recording");
  check(settle(outer), "a kernel");  // so that the recording can have its free blocks
  // The relaxed mode allows cudaMalloc, here and in other threads.
  check(cudaStreamBeginCapture(stream_->handle, cudaStreamCaptureModeRelaxed), "recording a step");
  stream_->is_recording = true;
  innermost = stream_.get();
  cudaGraph_t graph = nullptr;
  try {
    work();
  } catch (...) {
    if (end_capture(*stream_, &outer, graph) == cudaSuccess) cudaGraphDestroy(graph);
    cudaGetLastError();
    throw;
  }
  check(end_capture(*stream_, &outer, graph), "recording a step");
  const cudaError_t status = cudaGraphInstantiateWithFlags(&stream_->graph, graph, 0);
  cudaGraphDestroy(graph);
  check(status, "recording a step");
}

bool Recording::is_under_way() { return innermost != nullptr && innermost->is_recording; }

void Recording::replay() const {
  Stream& stream = running_stream("another recording");
  check(cudaGraphLaunch(stream_->graph, stream.handle), "replaying a step");
  const std::scoped_lock lock(runtime_mutex());
  stream.watched.insert(stream_);
}

}  // namespace limbic::kernels::cuda
