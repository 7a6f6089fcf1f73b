#pragma once

// The part of the CUDA runtime that the library uses, for the emulator.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the names are CUDA's

#include <cstddef>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

#include "tests/emulator/include/intrinsics.h"

#define CUDART_VERSION 13000

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInvalidConfiguration,
  cudaErrorInsufficientDriver,
  cudaErrorNoDevice,
  cudaErrorIllegalState,
  cudaErrorStreamCaptureUnsupported,
  cudaErrorStreamCaptureInvalidated,
};
enum cudaDeviceAttr {
  cudaDevAttrMultiProcessorCount,
  cudaDevAttrComputeCapabilityMajor,
  cudaDevAttrComputeCapabilityMinor,
  cudaDevAttrMaxSharedMemoryPerBlockOptin,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
enum cudaStreamCaptureMode { cudaStreamCaptureModeRelaxed };
inline constexpr unsigned cudaStreamNonBlocking = 1;
inline constexpr unsigned cudaEventDisableTiming = 2;

struct cudaDeviceProp {
  char name[256];
};

namespace emulator {

struct Stream;
struct Event;
struct Graph;

struct Launch {
  const void* kernel;
  dim3 blocks, threads;
  std::size_t shared_bytes;
  std::function<void()> body;  ///< holds copies of the arguments
  const char* name = nullptr;
};

/// `words` are those of the arguments, which may be pointers.
cudaError_t queue_kernel(Launch launch, const std::vector<const void*>& words, Stream* stream);

/// Padding can hold stale pointers, so the words are collected only with a compiler that can clear it.
template <class T>
void collect_words([[maybe_unused]] T argument, [[maybe_unused]] std::vector<const void*>& words) {
#if __has_builtin(__builtin_clear_padding)
  if constexpr (alignof(T) >= alignof(void*)) {
    __builtin_clear_padding(&argument);
    words.resize(words.size() + sizeof(T) / sizeof(void*));
    std::memcpy(&*(words.end() - sizeof(T) / sizeof(void*)), &argument, sizeof(T));
  }
#endif
}

}  // namespace emulator

using cudaStream_t = emulator::Stream*;
using cudaEvent_t = emulator::Event*;
using cudaGraph_t = emulator::Graph*;
using cudaGraphExec_t = emulator::Graph*;

inline cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorName(cudaError_t error);
inline const char* cudaGetErrorString(cudaError_t) { return "the emulator refused it"; }
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value);

cudaError_t cudaMalloc(void** address, std::size_t bytes);
cudaError_t cudaFree(void* address);
cudaError_t cudaMallocHost(void** address, std::size_t bytes);
cudaError_t cudaFreeHost(void* address);
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags);
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
inline cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return cudaGraphDestroy(executable); }

template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  const auto queue = [&](const Parameters&... values) {
    std::vector<const void*> words;
    (emulator::collect_words(values, words), ...);
    const auto body = [kernel, values...] { kernel(values...); };
    return emulator::queue_kernel({reinterpret_cast<const void*>(kernel), blocks, threads, shared_bytes, body}, words,
                                  stream);
  };
  return [&]<std::size_t... N>(std::index_sequence<N...>) {
    return queue(*static_cast<Parameters*>(arguments[N])...);
  }(std::index_sequence_for<Parameters...>());
}

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
