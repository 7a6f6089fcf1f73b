#include "limbic/kernels/cuda/memory.h"
#include "limbic/kernels/cuda/runtime.h"
#include "limbic/kernels/cuda/stream.h"

namespace limbic::kernels::cuda {

void upload(void* to, const void* from, std::size_t bytes) {
  const char* const action = "a copy to the GPU";
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, running_stream(action).handle), action);
  check(cudaStreamSynchronize(current_stream().handle), action);  // CUDA does not promise to have read `from` before
}

void download(void* to, const void* from, std::size_t bytes) {
  const char* const action = "a copy from the GPU";
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, running_stream(action).handle), action);
  synchronize();
}

struct Staging::Buffer {
  Buffer() { check(cudaEventCreateWithFlags(&sent, cudaEventDisableTiming), "making an event"); }
  ~Buffer() {
    cudaEventSynchronize(sent);
    cudaEventDestroy(sent);
    cudaFreeHost(data);
  }

  void* data = nullptr;
  std::size_t size = 0;
  cudaEvent_t sent = nullptr;
};

std::span<std::byte> Staging::next(std::size_t bytes) {
  turn_ = (turn_ + 1) % buffers_.size();
  std::shared_ptr<Buffer>& buffer = buffers_[turn_];
  if (!buffer || buffer->size < bytes) {
    buffer = std::make_shared<Buffer>();
    check(cudaMallocHost(&buffer->data, bytes), "allocating pinned memory");
    buffer->size = bytes;
  }
  check(cudaEventSynchronize(buffer->sent), "a copy to the GPU");
  bytes_ = bytes;
  return {static_cast<std::byte*>(buffer->data), bytes};
}

void Staging::send(void* to) {
  const char* const action = "a copy to the GPU";
  cudaStream_t stream = running_stream(action).handle;
  check(cudaMemcpyAsync(to, buffers_[turn_]->data, bytes_, cudaMemcpyHostToDevice, stream), action);
  check(cudaEventRecord(buffers_[turn_]->sent, stream), action);
}

}  // namespace limbic::kernels::cuda
