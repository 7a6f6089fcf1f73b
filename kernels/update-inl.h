// The optimisers' equations, for every device; see activations-inl.h for what the includer supplies.

/// A norm of NaN gives NaN.
LIMBIC_LANES inline void store_norm(const GradientNorm& to, double sum_of_squares) {
  const auto norm = static_cast<float>(std::sqrt(sum_of_squares));
  *to.norm = norm;
  *to.scale = norm <= to.limit ? 1 : to.limit / norm;
}

/// Both bias corrections are folded into the step size and epsilon, which leaves one root and one division a weight.
LIMBIC_LANES inline AdamFactors adam_factors(const AdamUpdate& adam) {
  const double t = *adam.step;
  const double root = std::sqrt(1 - std::pow(adam.beta2, t));
  const auto f = [](double value) { return static_cast<float>(value); };
  return {f(adam.beta1),
          f(1 - adam.beta1),
          f(adam.beta2),
          f(1 - adam.beta2),
          f(*adam.learning_rate * root / (1 - std::pow(adam.beta1, t))),
          f(adam.epsilon * root),
          f(adam.penalty),
          f(1 - *adam.learning_rate * adam.decay),
          adam.gradient_scale != nullptr ? *adam.gradient_scale : 1};
}

LIMBIC_LANES inline SgdFactors sgd_factors(const SgdUpdate& sgd) {
  return {*sgd.learning_rate, sgd.momentum, sgd.penalty, sgd.gradient_scale != nullptr ? *sgd.gradient_scale : 1,
          sgd.nesterov};
}

/// m = b1 m + (1 - b1) g;  v = b2 v + (1 - b2) g^2;  w -= rate m^ / (sqrt(v^) + epsilon),
/// where m^ = m / (1 - b1^t) and v^ = v / (1 - b2^t) undo the averages' start from zero.
LIMBIC_LANES inline void adam_update(const AdamFactors& k, Lanes gradient, Lanes& w, Lanes& m, Lanes& v) {
  const Lanes g = splat(k.gradient_scale) * gradient + splat(k.penalty) * w;
  m = splat(k.beta1) * m + splat(k.one_minus_beta1) * g;
  v = splat(k.beta2) * v + splat(k.one_minus_beta2) * g * g;
  w = splat(k.shrink) * w - splat(k.step_size) * m / (sqrt(v) + splat(k.epsilon));
}

/// m = momentum m + g;  w -= rate m, or with Nesterov's look ahead  w -= rate (g + momentum m)
LIMBIC_LANES inline void sgd_update(const SgdFactors& k, Lanes gradient, Lanes& w, Lanes& m) {
  const Lanes g = splat(k.gradient_scale) * gradient + splat(k.penalty) * w;
  m = splat(k.momentum) * m + g;
  w = w - splat(k.rate) * (k.nesterov ? g + splat(k.momentum) * m : m);
}
