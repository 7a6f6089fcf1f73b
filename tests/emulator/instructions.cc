// Shuffles, votes, the tensor cores' product and asynchronous copies, as the PTX manual defines them.

#include <bit>

#include "limbic/kernels/cuda/ptx.cuh"
#include "tests/emulator/thread.h"

namespace emulator {
namespace {

void join(WarpOperation operation, unsigned mask, void* operands) {
  Thread& self = *running_thread;
  if ((mask >> self.lane & 1) == 0) fail(fmt::format("lane {} is not in its own mask {:#x}", self.lane, mask));
  self.operation = operation;
  self.mask = mask;
  self.operands = operands;
  self.wait(Thread::State::in_warp_operation);
}

struct Offer {
  Exchange kind;
  std::uint64_t value;
  int source;
  std::uint64_t result;
};

/// A lane whose source lies outside its segment keeps its own value.
int source_lane(Exchange kind, int lane, int operand, int width) {
  const int first = lane / width * width;
  switch (kind) {
    case Exchange::index: return first + (operand & (width - 1));
    case Exchange::up: return lane - operand % warp_size >= first ? lane - operand % warp_size : lane;
    case Exchange::down: return lane + operand % warp_size < first + width ? lane + operand % warp_size : lane;
    case Exchange::butterfly: return (lane ^ operand % warp_size) < first + width ? lane ^ operand % warp_size : lane;
    default: return lane;
  }
}

void exchange_offers(std::span<Thread> warp, unsigned mask) {
  const auto takes_part = [&](int lane) { return (mask >> lane & 1) != 0; };
  const auto offer = [&](int lane) -> Offer& { return *static_cast<Offer*>(warp[lane].operands); };
  const Exchange kind = offer(std::countr_zero(mask)).kind;
  unsigned votes = 0;
  for (int lane = 0; lane < warp_size; ++lane) {
    if (!takes_part(lane)) continue;
    if (offer(lane).kind != kind) fail("the lanes of a warp do not all reach the same warp operation");
    votes |= (offer(lane).value & 1) << lane;
  }
  for (int lane = 0; lane < warp_size; ++lane) {
    if (!takes_part(lane)) continue;
    const int source = offer(lane).source;
    offer(lane).result = kind == Exchange::ballot ? votes
                         : takes_part(source)     ? offer(source).value
                                                  : ~std::uint64_t{0};
  }
}

struct Fragments {
  float* c;
  const std::uint32_t* a;
  const std::uint32_t* b;
};

void multiply_tiles(std::span<Thread> warp, unsigned mask) {
  if (mask != 0xffffffff) fail("mma needs all 32 lanes of a warp");
  const auto truncated = [](std::uint32_t bits) { return std::bit_cast<float>(bits & 0xffffe000); };
  const auto fragments = [&](int lane) { return *static_cast<Fragments*>(warp[lane].operands); };
  float a[16][8];
  float b[8][8];
  for (int lane = 0; lane < warp_size; ++lane) {
    for (int i = 0; i < 4; ++i) a[lane / 4 + i % 2 * 8][lane % 4 + i / 2 * 4] = truncated(fragments(lane).a[i]);
    for (int i = 0; i < 2; ++i) b[lane % 4 + i * 4][lane / 4] = truncated(fragments(lane).b[i]);
  }
  float product[16][8] = {};
  for (int row = 0; row < 16; ++row) {
    for (int k = 0; k < 8; ++k) {
      for (int column = 0; column < 8; ++column) product[row][column] += a[row][k] * b[k][column];
    }
  }
  for (int lane = 0; lane < warp_size; ++lane) {
    for (int i = 0; i < 4; ++i) fragments(lane).c[i] += product[lane / 4 + i / 2 * 8][lane % 4 * 2 + i % 2];
  }
  ++counts.tensor_core_products;
}

void land(const PendingCopy& copy) {
  for (int at = 0; at < copy.bytes / 4; ++at) {
    static_cast<std::uint32_t*>(copy.to)[at] =
        copy.from != nullptr ? static_cast<const std::uint32_t*>(copy.from)[at] : 0;
  }
}

}  // namespace

std::uint64_t exchange(Exchange kind, unsigned mask, std::uint64_t value, int operand, int width) {
  if (!std::has_single_bit<unsigned>(width) || width > warp_size) fail(fmt::format("a shuffle of width {}", width));
  Offer offer{kind, value, source_lane(kind, running_thread->lane, operand, width), 0};
  join(exchange_offers, mask, &offer);
  return offer.result;
}

void multiply_fragments(float* c, const std::uint32_t* a, const std::uint32_t* b) {
  if (gpu.capability < 80) fail("this GPU has no TF32");
  Fragments fragments{c, a, b};
  join(multiply_tiles, 0xffffffff, &fragments);
}

/// A real copy lands at any time up to its wait. Here the old values go at once and the new ones come last.
void start_copy(void* to, const void* from, int bytes, bool present) {
  const auto address = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
  if (!present) from = nullptr;
  if (((address(to) | address(from)) & (bytes - 1)) != 0) fail(fmt::format("a misaligned copy of {} bytes", bytes));
  if (address(to) - address(block_shared_memory) >= running_launch->shared_bytes) {
    fail("an asynchronous copy goes outside shared memory");
  }
  const PendingCopy copy{to, from, bytes, running_thread->committed_groups};
  if (gpu.capability < 80) return land(copy);
  for (int at = 0; at < bytes / 4; ++at) static_cast<std::uint32_t*>(to)[at] = 0x01010101U * unwritten;
  running_thread->copies.push_back(copy);
}

void commit_copies() { ++running_thread->committed_groups; }

void finish_copies(int pending_groups) {
  std::vector<PendingCopy>& copies = running_thread->copies;
  auto copy = copies.begin();
  for (; copy != copies.end() && copy->group < running_thread->committed_groups - pending_groups; ++copy) land(*copy);
  copies.erase(copies.begin(), copy);
}

}  // namespace emulator
