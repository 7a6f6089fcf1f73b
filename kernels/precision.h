#pragma once

namespace limbic {

/// How a GPU multiplies in matrix products, convolutions and recurrences. Sums and all other ops are float32 in both.
enum class Precision {
  tf32,    ///< on tensor cores, with factors cut to 10 bits. The default; cards below 8.0 use float32 all the same
  float32  ///< as on the CPU
};

Precision precision();
/// For all threads.
void set_precision(Precision precision);

/// Sets the precision while it lives.
class PrecisionScope {
 public:
  explicit PrecisionScope(Precision inside) { set_precision(inside); }
  ~PrecisionScope() { set_precision(before_); }
  PrecisionScope(const PrecisionScope&) = delete;
  PrecisionScope& operator=(const PrecisionScope&) = delete;

 private:
  Precision before_ = precision();
};

}  // namespace limbic
