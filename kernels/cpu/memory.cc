#include "limbic/kernels/cpu/memory.h"

#include <sys/mman.h>

#include <algorithm>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#endif

#include "limbic/kernels/error.h"
#include "limbic/kernels/index.h"

namespace limbic {

HostBlock::HostBlock(std::size_t bytes) : size_(bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = 2 << 20;
  // Huge pages spare the address translations that strided reads of a large matrix would miss.
  const std::size_t alignment = bytes >= huge_page ? huge_page : cache_line;
  data_.reset(std::aligned_alloc(alignment, round_up(std::max(bytes, cache_line), alignment)));
  if (!data_) throw Error("out of memory: could not allocate {} MB", bytes / 1'000'000);
#ifdef MADV_HUGEPAGE
  if (alignment == huge_page) madvise(data(), round_up(bytes, huge_page), MADV_HUGEPAGE);
#endif
}

void HostBlock::expose([[maybe_unused]] std::size_t bytes) const {
#ifdef ASAN_POISON_MEMORY_REGION
  ASAN_POISON_MEMORY_REGION(data(), size_);
  ASAN_UNPOISON_MEMORY_REGION(data(), bytes);
#endif
}

}  // namespace limbic
