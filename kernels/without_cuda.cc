// Stands in for kernels/cuda in a build without nvcc. The definitions are weak, so a program that links its own, as
// the emulator's tests do, gets those.

#include "limbic/kernels/batch_norm.h"
#include "limbic/kernels/conv.h"
#include "limbic/kernels/copy.h"
#include "limbic/kernels/cuda/memory.h"
#include "limbic/kernels/cuda/runtime.h"
#include "limbic/kernels/cuda/vendor/choice.h"
#include "limbic/kernels/dropout.h"
#include "limbic/kernels/gemm.h"
#include "limbic/kernels/map.h"
#include "limbic/kernels/pool.h"
#include "limbic/kernels/recurrent.h"
#include "limbic/kernels/reduce.h"
#include "limbic/kernels/shift.h"
#include "limbic/kernels/softmax.h"
#include "limbic/kernels/standardize.h"
#include "limbic/kernels/take.h"
#include "limbic/kernels/update.h"

namespace limbic::kernels {

[[gnu::weak]] void run(OnCuda, const BatchNorm&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const BatchNormGradient&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const Conv&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const ConvGradient&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const Copy&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const Fill&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const Increment&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const DropoutMask&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const RandomShift&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const Gemm&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const Map&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const Pool&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const PoolGradient&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const Recurrence&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const RecurrenceGradient&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const Reduce&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const ArgMax&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const LogSoftmax&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const CrossEntropy&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const Standardize&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const StandardizeGradient&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const Take&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const TakeGradient&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const GradientNorm&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const AdamUpdate&) { throw_no_cuda_kernel(); }
[[gnu::weak]] void run(OnCuda, const SgdUpdate&) { throw_no_cuda_kernel(); }

namespace cuda {
namespace {
[[noreturn]] void refuse() { throw Error("no GPU can be used: this program was built without CUDA"); }
}  // namespace

[[gnu::weak]] std::string gpu_name() { refuse(); }
[[gnu::weak]] Properties properties() { refuse(); }
[[gnu::weak]] void synchronize() { refuse(); }
[[gnu::weak]] StreamScope::StreamScope() { refuse(); }
[[gnu::weak]] StreamScope::~StreamScope() { static_cast<void>(outer_); }  // or Clang calls it unused
[[gnu::weak]] Recording::Recording(FunctionRef<void()>) { refuse(); }
[[gnu::weak]] bool Recording::is_under_way() { return false; }
[[gnu::weak]] void Recording::replay() const { refuse(); }

[[gnu::weak]] Block::Block(std::size_t) { refuse(); }
[[gnu::weak]] Block::~Block() { static_cast<void>(size_); }
[[gnu::weak]] void upload(void*, const void*, std::size_t) { refuse(); }
[[gnu::weak]] void download(void*, const void*, std::size_t) { refuse(); }
[[gnu::weak]] std::span<std::byte> Staging::next(std::size_t) { refuse(); }
[[gnu::weak]] void Staging::send(void*) { refuse(); }
[[gnu::weak]] void set_caching(bool) {}
[[gnu::weak]] MemoryUse memory_use() { return {}; }
[[gnu::weak]] std::size_t available_bytes() { return 0; }

}  // namespace cuda
}  // namespace limbic::kernels

namespace limbic {

[[gnu::weak]] VendorKernels vendor_kernels() { return {}; }
[[gnu::weak]] void set_vendor_kernels(const VendorKernels&) { kernels::cuda::refuse(); }
[[gnu::weak]] bool can_use(const VendorKernels&) { return false; }

}  // namespace limbic
