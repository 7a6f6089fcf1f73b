#include "limbic/tensor/ops/elementwise.h"

#include "limbic/kernels/error.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/map.h"
#include "limbic/tensor/ops/reduce.h"

namespace limbic {
namespace {

/// An input that was broadcast gets the sum of its copies' gradients.
class Operand {
 public:
  explicit Operand(const Tensor& x) : shape_(x.shape()), wanted_(x.requires_grad()) {}

  template <class Compute>
  Tensor gradient(const Compute& compute) const {
    return wanted_ ? sum_to(compute(), shape_) : Tensor();
  }

 private:
  Shape shape_;
  bool wanted_;
};

/// a where the condition holds, else b: the gradient of any op that picks one of two.
GradientFunction gradient_of_choice(const Tensor& condition, const Tensor& a, const Tensor& b) {
  return [condition, a = Operand(a), b = Operand(b)](const Tensor& dy) {
    const Tensor zero = scalar_beside(dy, 0);
    return Gradients{a.gradient([&] { return where(condition, dy, zero); }),
                     b.gradient([&] { return where(condition, zero, dy); })};
  };
}

}  // namespace

/// y = a + b;  da = db = dy
Tensor operator+(const Tensor& a, const Tensor& b) {
  return record(map("add", Function::add, a, b), {a, b}, [a = Operand(a), b = Operand(b)](const Tensor& dy) {
    return Gradients{a.gradient([&] { return dy; }), b.gradient([&] { return dy; })};
  });
}

/// y = a - b;  da = dy,  db = -dy
Tensor operator-(const Tensor& a, const Tensor& b) {
  return record(map("subtract", Function::subtract, a, b), {a, b}, [a = Operand(a), b = Operand(b)](const Tensor& dy) {
    return Gradients{a.gradient([&] { return dy; }), b.gradient([&] { return -dy; })};
  });
}

/// y = a b;  da = dy b,  db = dy a
Tensor operator*(const Tensor& a, const Tensor& b) {
  return record(map("multiply", Function::multiply, a, b), {a, b}, [a, b](const Tensor& dy) {
    return Gradients{Operand(a).gradient([&] { return dy * b; }), Operand(b).gradient([&] { return dy * a; })};
  });
}

/// y = a / b;  da = dy / b,  db = -dy y / b
Tensor operator/(const Tensor& a, const Tensor& b) {
  const Tensor y = map("divide", Function::divide, a, b);
  return record(y, {a, b}, [a = Operand(a), b, y](const Tensor& dy) {
    return Gradients{a.gradient([&] { return dy / b; }), Operand(b).gradient([&] { return -(dy * y / b); })};
  });
}

Tensor operator+(const Tensor& a, double b) { return a + scalar_beside(a, b); }
Tensor operator-(const Tensor& a, double b) { return a - scalar_beside(a, b); }
Tensor operator*(const Tensor& a, double b) { return a * scalar_beside(a, b); }
Tensor operator/(const Tensor& a, double b) { return a / scalar_beside(a, b); }
Tensor operator+(double a, const Tensor& b) { return b + a; }
Tensor operator-(double a, const Tensor& b) { return scalar_beside(b, a) - b; }
Tensor operator*(double a, const Tensor& b) { return b * a; }
Tensor operator/(double a, const Tensor& b) { return scalar_beside(b, a) / b; }
Tensor operator-(const Tensor& x) { return x * -1; }

Tensor maximum(const Tensor& a, const Tensor& b) {
  const Tensor y = map("maximum", Function::maximum, a, b);
  return needs_gradient({a, b}) ? record(y, {a, b}, gradient_of_choice(equal(y, a), a, b)) : y;
}

Tensor minimum(const Tensor& a, const Tensor& b) {
  const Tensor y = map("minimum", Function::minimum, a, b);
  return needs_gradient({a, b}) ? record(y, {a, b}, gradient_of_choice(equal(y, a), a, b)) : y;
}

Tensor clamp(const Tensor& x, double low, double high) {
  if (!(low <= high)) throw Error("clamp: the range {} to {} is empty", low, high);
  return minimum(maximum(x, scalar_beside(x, low)), scalar_beside(x, high));
}

Tensor greater(const Tensor& a, const Tensor& b) { return map("greater", Function::greater, a, b); }
Tensor equal(const Tensor& a, const Tensor& b) { return map("equal", Function::equal, a, b); }

Tensor where(const Tensor& condition, const Tensor& yes, const Tensor& no) {
  const Tensor flags = cast(condition.detach(), DType::float32);
  return record(map("where", Function::where, flags, yes, no), {yes, no}, gradient_of_choice(flags, yes, no));
}

/// y = |x|;  dx = dy sign(x)
Tensor abs(const Tensor& x) {
  return record(map("abs", Function::abs, x), {x},
                [x](const Tensor& dy) { return Gradients{map("abs", Function::abs_gradient, dy, x)}; });
}

/// y = e^x;  dx = dy y
Tensor exp(const Tensor& x) {
  const Tensor y = map("exp", Function::exp, x);
  return record(y, {x}, [y](const Tensor& dy) { return Gradients{dy * y}; });
}

/// y = ln x;  dx = dy / x
Tensor log(const Tensor& x) {
  return record(map("log", Function::log, x), {x}, [x](const Tensor& dy) { return Gradients{dy / x}; });
}

/// y = sqrt x;  dx = dy / 2y
Tensor sqrt(const Tensor& x) {
  const Tensor y = map("sqrt", Function::sqrt, x);
  return record(y, {x}, [y](const Tensor& dy) { return Gradients{dy / (2 * y)}; });
}

/// y = x^2;  dx = 2 dy x
Tensor square(const Tensor& x) {
  return record(map("square", Function::multiply, x, x), {x}, [x](const Tensor& dy) { return Gradients{2 * dy * x}; });
}

/// y = x^p;  dx = dy p x^(p - 1)
Tensor pow(const Tensor& x, double exponent) {
  return record(map("pow", Function::power, x, scalar_beside(x, exponent)), {x}, [x, exponent](const Tensor& dy) {
    return Gradients{exponent == 0 ? dy * 0 : dy * exponent * pow(x, exponent - 1)};
  });
}

Tensor cast(const Tensor& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  Tensor y = Tensor::empty(x.shape(), dtype, x.device());
  y.assign(x);
  return y;
}

}  // namespace limbic
