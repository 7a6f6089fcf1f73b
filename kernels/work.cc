// Each kernel's name and cost. Work, in kernels/launch.h, says how they are counted.

#include "limbic/kernels/batch_norm.h"
#include "limbic/kernels/conv.h"
#include "limbic/kernels/copy.h"
#include "limbic/kernels/dropout.h"
#include "limbic/kernels/gemm.h"
#include "limbic/kernels/map.h"
#include "limbic/kernels/pool.h"
#include "limbic/kernels/recurrent.h"
#include "limbic/kernels/reduce.h"
#include "limbic/kernels/shift.h"
#include "limbic/kernels/softmax.h"
#include "limbic/kernels/standardize.h"
#include "limbic/kernels/take.h"
#include "limbic/kernels/update.h"

namespace limbic::kernels {
namespace {

/// For a kernel without matrix products, which reads and writes this many float32 values in all.
Work streaming(const char* name, Index floats) { return {name, 0, 4.0 * floats}; }

/// How many of these are not null.
template <class... Pointers>
Index given(Pointers... pointers) {
  return (Index{pointers != nullptr} + ...);
}

/// The different values that the loops read from an operand: broadcasting adds none.
Index values_of(const LoopNest& loops, int operand) {
  Index count = 1;
  for (int axis = 0; axis < loops.rank; ++axis) count *= loops.strides[axis][operand] != 0 ? loops.sizes[axis] : 1;
  return count;
}

/// `products` counts which of y, dx and dweights are made. Each takes the same multiply-adds.
Work conv_work(const char* name, const ConvShape& s, Index products, Index arrays_as_x, Index arrays_as_weights,
               bool has_winners) {
  const Index weights = s.patch_size() * s.filters;
  return {name, 2.0 * products * s.batch * s.height.output * s.width.output * weights,
          4.0 * (arrays_as_x * s.batch * s.input_size() + arrays_as_weights * weights) +
              (has_winners ? 5.0 : 4.0) * s.batch * s.output_size()};
}

/// Either pass: the weights meet each step's state once, and the gates are read and written.
Work recurrence_work(const char* name, Cell cell, Index units, const Sequences& sequences, Index arrays_as_h) {
  const Index steps = sequences.batch * sequences.steps;
  const Index width = gate_count(cell) * units;
  return {name, 2.0 * steps * units * width, 4.0 * (units * width + steps * (2 * width + arrays_as_h * units))};
}

Index pool_values(const PoolShape& s) {
  return s.batch * s.channels * (s.height.input * s.width.input + s.height.output * s.width.output);
}

/// The gradient is read; the weights and their state are read and written.
Work update_work(const char* name, std::span<const UpdateSlot> slots) {
  Index floats = 0;
  for (const UpdateSlot& slot : slots) floats += slot.count * (3 + 2 * given(slot.momentum, slot.variance));
  return streaming(name, floats);
}

}  // namespace

Work work_of(const Gemm& gemm) {
  const char* name = gemm.b.column_stride != 1   ? "gemm, b transposed"
                     : gemm.a.column_stride != 1 ? "gemm, a transposed"
                                                 : "gemm";
  const auto items = [&](const Matrix& of) { return of.batch_stride != 0 ? gemm.batch : 1; };
  const Index results = gemm.batch * gemm.rows * gemm.columns;
  return {name, 2.0 * results * gemm.depth,
          4.0 * (results + (items(gemm.a) * gemm.rows + items(gemm.b) * gemm.columns) * gemm.depth)};
}

Work work_of(const Conv& conv) {
  return conv_work(conv.shape.rectify ? "conv, relu, pool" : "conv", conv.shape, 1, 1, 1, conv.winners != nullptr);
}

Work work_of(const ConvGradient& conv) {
  const Index products = given(conv.dx, conv.dweights);
  return conv_work(conv.shape.rectify ? "conv, relu, pool gradient" : "conv gradient", conv.shape, products, products,
                   products, conv.shape.rectify);
}

Work work_of(const Recurrence& r) {
  return recurrence_work("recurrence", r.cell, r.units, r.sequences, given(r.h_after, r.h_before, r.kept));
}

Work work_of(const RecurrenceGradient& r) {
  return recurrence_work("recurrence gradient", r.cell, r.units, r.sequences, given(r.h_before, r.dh_after, r.kept));
}

Work work_of(const Pool& pool) { return streaming("pool", pool_values(pool.shape)); }

Work work_of(const PoolGradient& pool) {
  return streaming("pool gradient", (pool.shape.pooling == Pooling::max ? 2 : 1) * pool_values(pool.shape));
}

Work work_of(const BatchNorm& norm) { return streaming("batch norm", 2 * norm.rows * norm.channels); }

Work work_of(const BatchNormGradient& norm) {
  return streaming("batch norm gradient", (2 + given(norm.dx)) * norm.rows * norm.channels);
}

Work work_of(const Standardize& standardize) {
  return {"standardize", 0, (4.0 + size_of(standardize.type)) * standardize.rows * standardize.length};
}

Work work_of(const StandardizeGradient& standardize) {
  return streaming("standardize gradient", 3 * standardize.rows * standardize.length);
}

Work work_of(const Map& map) {
  Index floats = map.loops.count;
  for (int n = 0; n < LoopNest::max_operands; ++n) floats += given(map.inputs[n]) * values_of(map.loops, n);
  return streaming("map", floats);
}

Work work_of(const Reduce& reduce) { return streaming("reduce", reduce.outer * (reduce.length + 1) * reduce.inner); }

Work work_of(const ArgMax& argmax) { return streaming("argmax", argmax.outer * (argmax.length + 1) * argmax.inner); }

Work work_of(const LogSoftmax& softmax) { return streaming("log softmax", 2 * softmax.rows * softmax.length); }

Work work_of(const CrossEntropy& entropy) {
  return streaming("cross-entropy", entropy.rows * (1 + (entropy.dlogits != nullptr ? 2 * entropy.classes : 1)));
}

Work work_of(const DropoutMask& dropout) { return streaming("dropout mask", dropout.count); }

Work work_of(const RandomShift& shift) {
  return {"random shift", 0, 2.0 * shift.samples * shift.pictures * shift.height * shift.width * shift.pixel_bytes};
}

Work work_of(const Copy& copy) {
  const Index bytes = copy.loops.count * size_of(copy.to_type) + values_of(copy.loops, 1) * size_of(copy.from_type);
  return {"copy", 0, static_cast<double>(bytes)};
}

Work work_of(const Fill& fill) { return {"fill", 0, static_cast<double>(fill.count * size_of(fill.type))}; }

Work work_of(const Increment& /*increment*/) { return streaming("increment", 2); }

Work work_of(const Take& take) { return {"take", 0, 2.0 * take.count * take.row_bytes}; }

Work work_of(const TakeGradient& take) { return streaming("take gradient", (take.count + take.rows) * take.row_size); }

Work work_of(const GradientNorm& norm) {
  Index floats = 0;
  for (const UpdateSlot& slot : norm.slots) floats += slot.count;
  return streaming("gradient norm", floats);
}

Work work_of(const AdamUpdate& adam) { return update_work("adam", adam.slots); }

Work work_of(const SgdUpdate& sgd) { return update_work("sgd", sgd.slots); }

}  // namespace limbic::kernels
