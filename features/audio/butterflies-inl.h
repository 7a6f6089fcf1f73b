// The complex FFT of [points, 2, lane_count], in place, by decimation in frequency. A pass of radix p splits each
// transform of n points into p transforms of m = n / p points:
//   x'[j + r m] = exp(-2 pi i j r / n) sum_q x[j + q m] exp(-2 pi i q r / p)
// Included after kernels/cpu/lanes-inl.h.

struct Complex {
  Lanes re, im;
};

inline constexpr Index complex_stride = 2 * lane_count;

HWY_INLINE Complex load_complex(const float* points, Index i) {
  return {load(points + i * complex_stride), load(points + i * complex_stride + lane_count)};
}
HWY_INLINE void store_complex(Complex z, float* points, Index i) {
  store(z.re, points + i * complex_stride);
  store(z.im, points + i * complex_stride + lane_count);
}

HWY_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
HWY_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
HWY_INLINE Complex operator*(Complex z, FftPlan::Root w) {
  const Lanes re = splat(w.re), im = splat(w.im);
  return {hn::NegMulAdd(z.im, im, z.re * re), hn::MulAdd(z.re, im, z.im * re)};
}
/// a + i b, and a - i b.
HWY_INLINE Complex plus_i(Complex a, Complex b) { return {a.re - b.im, a.im + b.re}; }
HWY_INLINE Complex minus_i(Complex a, Complex b) { return {a.re + b.im, a.im - b.re}; }
/// sum + z * factor
HWY_INLINE Complex add_scaled(Complex sum, Complex z, float factor) {
  return {hn::MulAdd(z.re, splat(factor), sum.re), hn::MulAdd(z.im, splat(factor), sum.im)};
}

HWY_INLINE void dft(Complex (&x)[2]) {
  const Complex difference = x[0] - x[1];
  x[0] = x[0] + x[1];
  x[1] = difference;
}

HWY_INLINE void dft(Complex (&x)[4]) {
  const Complex even_sum = x[0] + x[2], even_difference = x[0] - x[2];
  const Complex odd_sum = x[1] + x[3], odd_difference = x[1] - x[3];
  x[0] = even_sum + odd_sum;
  x[1] = minus_i(even_difference, odd_difference);
  x[2] = even_sum - odd_sum;
  x[3] = plus_i(even_difference, odd_difference);
}

/// X[r] and X[r + 4] are even[r] +- exp(-2 pi i r / 8) odd[r].
HWY_INLINE void dft(Complex (&x)[8]) {
  Complex even[4] = {x[0], x[2], x[4], x[6]};
  Complex odd[4] = {x[1], x[3], x[5], x[7]};
  dft(even);
  dft(odd);
  constexpr float root_half = std::numbers::sqrt2_v<float> / 2;
  const Complex turned1 = minus_i(odd[1], odd[1]), turned3 = plus_i(odd[3], odd[3]);
  x[0] = even[0] + odd[0];
  x[4] = even[0] - odd[0];
  x[1] = add_scaled(even[1], turned1, root_half);
  x[5] = add_scaled(even[1], turned1, -root_half);
  x[2] = minus_i(even[2], odd[2]);
  x[6] = plus_i(even[2], odd[2]);
  x[3] = add_scaled(even[3], turned3, -root_half);
  x[7] = add_scaled(even[3], turned3, root_half);
}

/// One pass over `count` points, which make transforms of `n` points each.
template <int radix>
void fft_pass(const FftPlan& plan, float* points, Index count, Index n) {
  const Index m = n / radix, root_step = plan.size / n;
  const FftPlan::Root* roots = plan.roots.data();
  for (Index start = 0; start < count; start += n) {
    for (Index j = 0; j < m; ++j) {
      Complex x[radix];
      for (int q = 0; q < radix; ++q) x[q] = load_complex(points, start + j + q * m);
      dft(x);
      if (j > 0) {
        for (int r = 1; r < radix; ++r) x[r] = x[r] * roots[j * r * root_step];
      }
      for (int r = 0; r < radix; ++r) store_complex(x[r], points, start + j + r * m);
    }
  }
}

/// The same for any odd radix. Points q and radix - q share a cosine and, but for its sign, a sine.
inline void odd_fft_pass(const FftPlan& plan, float* points, Index count, Index n, Index radix) {
  const Index m = n / radix, root_step = plan.size / n, radix_step = plan.size / radix;
  const Scratch<> scratch(radix * complex_stride);
  float* pairs = scratch.data();  // sums at q, differences at radix - q
  for (Index start = 0; start < count; start += n) {
    for (Index j = 0; j < m; ++j) {
      float* x = points + (start + j) * complex_stride;
      const Complex first = load_complex(x, 0);
      Complex total = first;
      for (Index q = 1; 2 * q < radix; ++q) {
        const Complex a = load_complex(x, q * m), b = load_complex(x, (radix - q) * m);
        store_complex(a + b, pairs, q);
        store_complex(a - b, pairs, radix - q);
        total = total + (a + b);
      }
      store_complex(total, x, 0);
      for (Index r = 1; 2 * r < radix; ++r) {
        Complex cosines = first, sines = {splat(0), splat(0)};
        for (Index q = 1, turn = r; 2 * q < radix; ++q, turn += turn + r < radix ? r : r - radix) {
          const FftPlan::Root root = plan.roots[turn * radix_step];  // turn = q r mod radix
          cosines = add_scaled(cosines, load_complex(pairs, q), root.re);
          sines = add_scaled(sines, load_complex(pairs, radix - q), root.im);
        }
        store_complex(plus_i(cosines, sines) * plan.roots[j * r * root_step], x, r * m);
        store_complex(minus_i(cosines, sines) * plan.roots[j * (radix - r) * root_step], x, (radix - r) * m);
      }
    }
  }
}

/// Leaves bin k at plan.positions[k]. A transform that is too large for the first-level cache is finished piece by
/// piece after one pass.
inline void complex_fft(const FftPlan& plan, float* points, Index count, std::span<const Index> radices) {
  constexpr Index points_in_cache = (Index{16} << 10) / (complex_stride * sizeof(float));
  Index n = count;
  for (const Index radix : radices) {
    switch (radix) {
      case 2: fft_pass<2>(plan, points, count, n); break;
      case 4: fft_pass<4>(plan, points, count, n); break;
      case 8: fft_pass<8>(plan, points, count, n); break;
      default: odd_fft_pass(plan, points, count, n, radix);
    }
    n /= radix;
    if (count > points_in_cache) {
      for (Index r = 0; r < radix; ++r) complex_fft(plan, points + r * n * complex_stride, n, radices.subspan(1));
      return;
    }
  }
}
