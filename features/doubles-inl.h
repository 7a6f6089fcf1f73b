// The SIMD vector of float64, for sums that cancel. Included as kernels/cpu/lanes-inl.h is, and after it.

inline constexpr hn::ScalableTag<double> doubles;
using Doubles = hn::Vec<hn::ScalableTag<double>>;
inline constexpr Index double_count = hn::MaxLanes(hn::ScalableTag<double>());
inline constexpr hn::Rebind<float, hn::ScalableTag<double>> narrow_floats;

HWY_INLINE Doubles splat_double(double value) { return hn::Set(doubles, value); }
HWY_INLINE Doubles load(const double* from) { return hn::LoadU(doubles, from); }
HWY_INLINE void store(Doubles values, double* to) { hn::StoreU(values, doubles, to); }
HWY_INLINE Doubles load_widened(const float* from) { return hn::PromoteTo(doubles, hn::LoadU(narrow_floats, from)); }
HWY_INLINE void store_narrowed(Doubles values, float* to) {
  hn::StoreU(hn::DemoteTo(narrow_floats, values), narrow_floats, to);
}
