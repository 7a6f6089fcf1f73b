// The winners of pool windows are bytes in memory and one integer a lane in registers. Included after lanes-inl.h.

inline constexpr hn::ScalableTag<std::uint32_t> integers;
inline constexpr hn::Rebind<std::uint8_t, hn::ScalableTag<float>> bytes;
using Places = hn::Vec<hn::ScalableTag<std::uint32_t>>;

HWY_INLINE Places load_places(const std::uint8_t* from, Index count) {
  if (count >= lane_count) return hn::PromoteTo(integers, hn::LoadU(bytes, from));
  std::uint8_t padded[lane_count] = {};
  for (Index i = 0; i < count; ++i) padded[i] = from[i];
  return hn::PromoteTo(integers, hn::LoadU(bytes, padded));
}

HWY_INLINE void store_places(Places places, std::uint8_t* to, Index count) {
  if (count >= lane_count) return hn::StoreU(hn::TruncateTo(bytes, places), bytes, to);
  std::uint8_t padded[lane_count];
  hn::StoreU(hn::TruncateTo(bytes, places), bytes, padded);
  for (Index i = 0; i < count; ++i) to[i] = padded[i];
}

/// dy where the window has a winner, and 0 where ReLU zeroed it.
HWY_INLINE Lanes of_winners(Lanes dy, Places places) {
  return hn::IfThenZeroElse(hn::RebindMask(floats, places == hn::Set(integers, no_winner)), dy);
}
