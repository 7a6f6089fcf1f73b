// Included after tile-inl.h, in a file that includes scratch.h and parallel.h.

/// The right-hand matrix of many small products, copied once into the panels that tiles read. For local variables only.
class PackedMatrix {
 public:
  /// `bias` is [columns], or null.
  PackedMatrix(const Matrix& b, Index depth, Index columns, const float* bias = nullptr)
      : depth_(depth), columns_(columns), values_(panels() * (depth + 1) * panel_width) {
    parallel_for(panels(), grain_for(4 * depth * panel_width / lane_count), [&](Index begin, Index end) HWY_ATTR {
      for (Index n = begin; n < end; ++n) {
        std::fill_n(panel(n), panel_width, 0.0F);
        if (bias != nullptr) std::copy_n(bias + n * panel_width, width(n), panel(n));
        pack(b.block(0, n * panel_width), depth, width(n), panel(n) + panel_width, panel_width);
      }
    });
  }

  /// c = a b + bias, for a [rows, depth] with contiguous rows. c's rows are written in whole vectors.
  void multiply(const Matrix& a, Index rows, float* c, Index c_stride) const {
    const Index grain = grain_for(std::max<Index>(rows, tile_rows) * depth_ * panel_width, products_per_thread);
    parallel_for(panels(), grain, [&](Index begin, Index end) HWY_ATTR {
      for (Index n = begin; n < end; ++n) {
        for_each_tile(rows, width(n), [&]<int Rows, int Vectors>(Index row) HWY_ATTR {
          multiply_tile<Rows, Vectors>(a.block(row, 0), panel(n), c + row * c_stride + n * panel_width, c_stride);
        });
      }
    });
  }

 private:
  Index panels() const { return ceil_div(columns_, panel_width); }
  Index width(Index n) const { return std::min(panel_width, columns_ - n * panel_width); }
  /// [1 + depth, panel_width]: the bias, then the rows.
  float* panel(Index n) const { return values_.data() + n * (depth_ + 1) * panel_width; }

  template <int Rows, int Vectors>
  HWY_NOINLINE void multiply_tile(const Matrix& a, const float* b, float* c, Index c_stride) const {
    Tile<Rows, Vectors> tile;
    tile.for_each([&](Lanes& sum, int, Index column) LIMBIC_INLINE_LAMBDA { sum = load(b + column); });
    tile.accumulate(row_pointers<Rows>(a.data, a.row_stride), 0, 1, b + panel_width, panel_width, depth_);
    tile.for_each([&](Lanes& sum, int row, Index column)
                      LIMBIC_INLINE_LAMBDA { store(sum, c + row * c_stride + column); });
  }

  Index depth_, columns_;
  Scratch<> values_;
};
