// Activations and their gradients, for every device. The includer supplies the type `Lanes` (a SIMD vector, a double or
// a GPU thread's float), the attribute LIMBIC_LANES, and splat, select, is_nan, exp, expm1, log, sqrt, tanh, abs and
// floor. Comparisons are written so that NaN passes through.

LIMBIC_LANES inline Lanes relu(Lanes x) { return select(x < splat(0), splat(0), x); }
LIMBIC_LANES inline Lanes relu_gradient(Lanes dy, Lanes y) { return select(y > splat(0), dy, splat(0)); }

LIMBIC_LANES inline Lanes sigmoid(Lanes x) { return splat(1) / (splat(1) + exp(splat(0) - x)); }
LIMBIC_LANES inline Lanes sigmoid_gradient(Lanes dy, Lanes y) { return dy * y * (splat(1) - y); }

LIMBIC_LANES inline Lanes tanh_gradient(Lanes dy, Lanes y) { return dy * (splat(1) - y * y); }

/// The larger of the two, or NaN if either is. A tie goes to `a`.
LIMBIC_LANES inline Lanes maximum(Lanes a, Lanes b) { return select(b > a, b, select(is_nan(b), b, a)); }
LIMBIC_LANES inline Lanes minimum(Lanes a, Lanes b) { return select(b < a, b, select(is_nan(b), b, a)); }
