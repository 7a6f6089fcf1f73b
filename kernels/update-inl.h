// The optimisers' equations, for every device; see activations-inl.h for what the includer supplies.

/// m = b1 m + (1 - b1) g;  v = b2 v + (1 - b2) g^2;  w -= rate m^ / (sqrt(v^) + epsilon),
/// where m^ = m / (1 - b1^t) and v^ = v / (1 - b2^t) undo the averages' start from zero.
LIMBIC_LANES inline void adam_update(const AdamFactors& k, Lanes gradient, Lanes& w, Lanes& m, Lanes& v) {
  const Lanes g = gradient + splat(k.penalty) * w;
  m = splat(k.beta1) * m + splat(k.one_minus_beta1) * g;
  v = splat(k.beta2) * v + splat(k.one_minus_beta2) * g * g;
  w = splat(k.shrink) * w - splat(k.step_size) * m / (sqrt(v) + splat(k.epsilon));
}

/// m = momentum m + g;  w -= rate m, or with Nesterov's look ahead  w -= rate (g + momentum m)
LIMBIC_LANES inline void sgd_update(const SgdUpdate& sgd, float rate, Lanes gradient, Lanes& w, Lanes& m) {
  const Lanes g = gradient + splat(sgd.penalty) * w;
  m = splat(sgd.momentum) * m + g;
  w = w - splat(rate) * (sgd.nesterov ? g + splat(sgd.momentum) * m : m);
}
