// The equation of each element-wise Function, for every device. Included after activations-inl.h.

/// x^p as e^(p ln|x|). A negative x needs a whole p, and keeps its sign if p is odd.
LIMBIC_LANES inline Lanes power(Lanes x, Lanes p) {
  const Lanes magnitude = select(p == splat(0), splat(1), exp(p * log(abs(x))));
  const Lanes half = p * splat(0.5F);
  const Lanes of_negative = select(floor(half) == half, magnitude, splat(0) - magnitude);
  return select(x < splat(0), select(floor(p) == p, of_negative, log(x)), magnitude);
}

/// Calls use(f), where f(a, b, c) computes the function. Gradients take dy first.
template <class Use>
LIMBIC_LANES void with_function(Function function, const Use& use) {
// A struct, because nvcc allows no attribute on a lambda here and Highway needs one.
#define LIMBIC_FUNCTION(name, equation)                                                                  \
  case Function::name: {                                                                                 \
    struct Equation {                                                                                    \
      LIMBIC_LANES Lanes operator()(Lanes a, [[maybe_unused]] Lanes b, [[maybe_unused]] Lanes c) const { \
        return equation;                                                                                 \
      }                                                                                                  \
    };                                                                                                   \
    return use(Equation{});                                                                              \
  }

  switch (function) {
    LIMBIC_FUNCTION(add, a + b);
    LIMBIC_FUNCTION(subtract, a - b);
    LIMBIC_FUNCTION(multiply, (a * b));
    LIMBIC_FUNCTION(divide, a / b);
    LIMBIC_FUNCTION(maximum, maximum(a, b));
    LIMBIC_FUNCTION(minimum, minimum(a, b));
    LIMBIC_FUNCTION(power, power(a, b));
    LIMBIC_FUNCTION(greater, select(a > b, splat(1), splat(0)));
    LIMBIC_FUNCTION(equal, select(a == b, splat(1), splat(0)));
    LIMBIC_FUNCTION(where, select(a == splat(0), c, b));
    LIMBIC_FUNCTION(abs, abs(a));
    LIMBIC_FUNCTION(abs_gradient, select(b > splat(0), a, select(b < splat(0), splat(0) - a, splat(0))));  // b: x
    LIMBIC_FUNCTION(exp, exp(a));
    LIMBIC_FUNCTION(log, log(a));
    LIMBIC_FUNCTION(sqrt, sqrt(a));
    LIMBIC_FUNCTION(relu, relu(a));
    LIMBIC_FUNCTION(relu_gradient, relu_gradient(a, b));                     // b: y
    LIMBIC_FUNCTION(leaky_relu, select(a > splat(0), a, (a * b)));           // b: slope
    LIMBIC_FUNCTION(leaky_relu_gradient, select(b > splat(0), a, (a * c)));  // b: x, c: slope
    LIMBIC_FUNCTION(elu, select(a > splat(0), a, expm1(a)));
    LIMBIC_FUNCTION(elu_gradient, select(b > splat(0), a, (a * (b + splat(1)))));  // b: y
    LIMBIC_FUNCTION(sigmoid, sigmoid(a));
    LIMBIC_FUNCTION(sigmoid_gradient, sigmoid_gradient(a, b));  // b: y
    LIMBIC_FUNCTION(silu, (a * sigmoid(a)));
    LIMBIC_FUNCTION(silu_gradient, (a * sigmoid(b) + sigmoid_gradient(a * b, sigmoid(b))));  // b: x
    LIMBIC_FUNCTION(tanh, tanh(a));
    LIMBIC_FUNCTION(tanh_gradient, tanh_gradient(a, b));  // b: y
  }
#undef LIMBIC_FUNCTION
}
