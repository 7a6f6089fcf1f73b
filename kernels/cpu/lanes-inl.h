// The SIMD vector that CPU kernels compute with. Like every -inl.h file, this one has no include guard and includes
// nothing: it is included inside HWY_NAMESPACE, once for each instruction set, after <hwy/highway.h>.

namespace hn = hwy::HWY_NAMESPACE;

// A lambda that handles vectors needs HWY_ATTR. One that handles a tile's sums must also be inlined.
#undef LIMBIC_INLINE_LAMBDA
#define LIMBIC_INLINE_LAMBDA HWY_ATTR __attribute__((always_inline))

inline constexpr hn::ScalableTag<float> floats;
using Lanes = hn::Vec<hn::ScalableTag<float>>;
inline constexpr Index lane_count = hn::MaxLanes(hn::ScalableTag<float>());

HWY_INLINE Lanes splat(float value) { return hn::Set(floats, value); }
HWY_INLINE Lanes load(const float* from) { return hn::LoadU(floats, from); }
HWY_INLINE void store(Lanes values, float* to) { hn::StoreU(values, floats, to); }
HWY_INLINE float sum_of_lanes(Lanes values) { return hn::GetLane(hn::SumOfLanes(floats, values)); }

/// The first `count` values, or a whole vector if there are more; the other lanes are zero.
HWY_INLINE Lanes load(const float* from, Index count) {
  if (count >= lane_count) return load(from);
#if HWY_MEM_OPS_MIGHT_FAULT
  float padded[lane_count] = {};
  for (Index i = 0; i < count; ++i) padded[i] = from[i];
  return load(padded);
#else
  return hn::MaskedLoad(hn::FirstN(floats, count > 0 ? count : 0), floats, from);
#endif
}

/// Stores the first `count` lanes, or all if there are fewer.
HWY_INLINE void store(Lanes values, float* to, Index count) {
  if (count >= lane_count) return store(values, to);
#if HWY_MEM_OPS_MIGHT_FAULT
  float padded[lane_count];
  store(values, padded);
  for (Index i = 0; i < count; ++i) to[i] = padded[i];
#else
  hn::BlendedStore(values, hn::FirstN(floats, count > 0 ? count : 0), floats, to);
#endif
}

/// Calls body(i, n) for each vector of [0, count): n is lane_count, a constant, except in a partial last vector.
template <class Body>
HWY_INLINE void for_each_vector(Index count, const Body& body) {
  Index i = 0;
  for (; i + lane_count <= count; i += lane_count) body(i, lane_count);
  if (i < count) body(i, count - i);
}
