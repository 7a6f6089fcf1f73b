#include "limbic/kernels/cpu/scratch.h"

#include <vector>

#include "limbic/kernels/cpu/memory.h"

namespace limbic {
namespace {

/// One block for each depth of nesting, as large as the largest request at that depth.
thread_local std::vector<HostBlock> blocks;
thread_local std::size_t depth = 0;

}  // namespace

ScratchBytes::ScratchBytes(std::size_t bytes) {
  if (depth == blocks.size()) blocks.emplace_back(bytes);
  if (blocks[depth].size() < bytes) blocks[depth] = HostBlock(bytes);
  blocks[depth].expose(bytes);
  data_ = blocks[depth++].data();
}

ScratchBytes::~ScratchBytes() { blocks[--depth].expose(0); }

}  // namespace limbic
