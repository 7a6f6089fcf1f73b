// Streams, events and graphs. Work runs as late as CUDA allows: only when the host waits for it.

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "limbic/kernels/cuda/device.h"
#include "tests/emulator/machine.h"

namespace emulator {

struct Graph {
  std::vector<Launch> kernels;
};

struct Stream {
  std::deque<std::function<void()>> queue;
  std::optional<Graph> capture;
  bool is_capture_spoilt = false;
};

struct Event {
  Stream* stream = nullptr;
  std::shared_ptr<bool> has_happened = std::make_shared<bool>(true);
};

namespace {

std::vector<Stream*>& streams() {
  static auto* const all = new std::vector<Stream*>;
  return *all;
}

/// By kernel, if it has been raised.
std::map<const void*, std::size_t> shared_allowance;

void run_until(Stream& stream, const bool& done) {
  if (done || stream.queue.empty()) return;
  const MemoryAccess access;
  for (; !done && !stream.queue.empty(); stream.queue.pop_front()) stream.queue.front()();
}

cudaError_t refuse_in_capture(Stream& stream) {
  stream.is_capture_spoilt = true;
  return cudaErrorStreamCaptureUnsupported;
}

bool is_within(dim3 size, dim3 limit) {
  return size.x - 1 < limit.x && size.y - 1 < limit.y && size.z - 1 < limit.z;  // 0 wraps round
}

}  // namespace

void finish_all_work() {
  for (Stream* stream : streams()) run_until(*stream, false);
}

cudaError_t queue_kernel(Launch launch, const std::vector<const void*>& words, Stream* stream) {
  const std::scoped_lock lock(api_mutex);
  launch.name = limbic::kernels::cuda::last_launch();
  const dim3 threads = launch.threads;
  if (!is_within(launch.blocks, {0x7fffffff, 65535, 65535}) || !is_within(threads, {1024, 1024, 64}) ||
      threads.x * threads.y * threads.z > 1024) {
    return cudaErrorInvalidConfiguration;
  }
  const std::size_t allowed = std::clamp<std::size_t>(shared_allowance[launch.kernel], 48 << 10, shared_limit());
  if (launch.shared_bytes > allowed) return cudaErrorInvalidValue;
  if (std::ranges::any_of(words, points_to_host)) fail(fmt::format("kernel {} is given host memory", launch.name));
  if (stream->is_capture_spoilt) return cudaErrorStreamCaptureInvalidated;
  if (stream->capture) {
    stream->capture->kernels.push_back(std::move(launch));
  } else {
    ++counts.kernels;
    stream->queue.emplace_back([launch = std::move(launch)] { run_grid(launch); });
  }
  return cudaSuccess;
}

}  // namespace emulator

using namespace emulator;

const char* cudaGetErrorName(cudaError_t error) {
  const char* const names[] = {"cudaSuccess",
                               "cudaErrorInvalidValue",
                               "cudaErrorMemoryAllocation",
                               "cudaErrorInvalidConfiguration",
                               "cudaErrorInsufficientDriver",
                               "cudaErrorNoDevice",
                               "cudaErrorIllegalState",
                               "cudaErrorStreamCaptureUnsupported",
                               "cudaErrorStreamCaptureInvalidated"};
  return names[error];
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  const int values[] = {gpu.multiprocessors, gpu.capability / 10, gpu.capability % 10,
                        static_cast<int>(shared_limit())};
  *value = values[attribute];
  return gpu.capability == 0 ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  *properties = {"emulated GPU"};
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute, int value) {
  const std::scoped_lock lock(api_mutex);
  if (static_cast<std::size_t>(value) > shared_limit()) return cudaErrorInvalidValue;
  shared_allowance[kernel] = value;
  return cudaSuccess;
}

/// CUDA would record the address of ordinary host memory and read it at each replay. That is refused here.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  const std::scoped_lock lock(api_mutex);
  if (stream->capture) return refuse_in_capture(*stream);
  const bool is_upload = kind == cudaMemcpyHostToDevice;
  if (!is_gpu_memory(is_upload ? to : from, bytes) || is_gpu_memory(is_upload ? from : to, 1)) {
    return cudaErrorInvalidValue;
  }
  if (is_upload) counts.uploaded_bytes += bytes;
  stream->queue.emplace_back([=] { std::memcpy(to, from, bytes); });
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  const std::scoped_lock lock(api_mutex);
  if (gpu.capability == 0) return cudaErrorNoDevice;
  *stream = streams().emplace_back(new Stream);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const std::scoped_lock lock(api_mutex);
  run_until(*stream, false);
  std::erase(streams(), stream);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const std::scoped_lock lock(api_mutex);
  if (stream->capture) return refuse_in_capture(*stream);
  ++counts.waits;
  run_until(*stream, false);
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  *event = new Event;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const std::scoped_lock lock(api_mutex);
  if (stream->capture) return refuse_in_capture(*stream);
  *event = {stream, std::make_shared<bool>(false)};
  stream->queue.emplace_back([has_happened = event->has_happened] { *has_happened = true; });
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const std::scoped_lock lock(api_mutex);
  if (!*event->has_happened) run_until(*event->stream, *event->has_happened);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  const std::scoped_lock lock(api_mutex);
  if (stream->capture) return cudaErrorIllegalState;
  stream->capture.emplace();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const std::scoped_lock lock(api_mutex);
  if (!stream->capture) return cudaErrorIllegalState;
  *graph = std::exchange(stream->is_capture_spoilt, false) ? nullptr : new Graph(*stream->capture);
  stream->capture.reset();
  return *graph != nullptr ? cudaSuccess : cudaErrorStreamCaptureInvalidated;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long) {
  *executable = new Graph(*graph);
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  const std::scoped_lock lock(api_mutex);
  if (stream->capture) return refuse_in_capture(*stream);
  ++counts.graph_launches;
  counts.replayed_kernels += executable->kernels.size();
  stream->queue.emplace_back([kernels = executable->kernels] { std::ranges::for_each(kernels, run_grid); });
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}
