#include <cmath>

#include "limbic/diagnostics/cases.h"
#include "limbic/tensor/ops/conv.h"

namespace limbic {
namespace {

Extent draw_extent(CaseTable& table, int dimensions, Index low, Index high) {
  const Index width = table.size(low, high);
  return {dimensions == 2 ? table.size(low, high) : width, width};
}

Shape draw_input(CaseTable& table, int dimensions, Index channels) {
  const Index batch = table.size(1, 3);
  return dimensions == 1 ? Shape{batch, table.size(20, 60), channels}
                         : Shape{batch, table.size(9, 12), table.size(9, 12), channels};
}

std::string describe(const PoolOptions& pool) {
  return fmt::format("pool {} stride {} padding {}{}", to_string(pool.size), to_string(pool.stride.value_or(pool.size)),
                     to_string(pool.padding), pool.keep_partial ? " partial" : "");
}

void add_conv(CaseTable& table, const Shape& x, const Shape& weights, const ConvOptions& options,
              const std::optional<PoolOptions>& pool, bool bias = true) {
  const bool is_1d = x.rank() == 3;
  const char* const rules[] = {"", "same", "full"};
  table.add({pool    ? "conv_relu_max_pool"
             : is_1d ? "conv1d"
                     : "conv2d",
             {table.parameter(x), table.parameter(weights, std::sqrt(1.0 * weights[-1] / weights.count())),
              bias ? table.parameter({weights[-1]}) : Tensor()},
             [=](const Tensors& in) {
               if (pool) return conv_relu_max_pool(in[0], in[1], in[2], options, *pool);
               return is_1d ? conv1d(in[0], in[1], in[2], options) : conv2d(in[0], in[1], in[2], options);
             },
             fmt::format("stride {} padding {} dilation {} groups {} {}", to_string(options.stride),
                         options.padding.rule == Padding::given ? to_string(options.padding.amount)
                                                                : rules[options.padding.rule],
                         to_string(options.dilation), options.groups, pool ? describe(*pool) : "")});
}

void add_random_conv(CaseTable& table, int dimensions, bool pooled) {
  const Index groups = table.coin() ? 1 : table.size(2, 3);
  const Index channels = table.coin() ? table.size(1, 4) : table.size(5, 37 / groups);
  const Index filters = table.size(1, 75 / groups);
  const Extent kernel = draw_extent(table, dimensions, 1, dimensions == 1 ? 5 : 3);
  const Extent amount = draw_extent(table, dimensions, 0, 3);
  const Padding paddings[] = {{amount.height, amount.width}, Padding::same, Padding::full};
  const ConvOptions options{.stride = draw_extent(table, dimensions, 1, 3),
                            .padding = paddings[table.size(0, 2)],
                            .dilation = draw_extent(table, dimensions, 1, 2),
                            .groups = groups};
  std::optional<PoolOptions> pool;
  if (pooled) {
    const bool partial = table.coin();
    pool = {.size = draw_extent(table, dimensions, 1, partial ? 3 : 2), .keep_partial = partial};
  }
  const Shape x = draw_input(table, dimensions, groups * channels);
  const Shape weights = Shape{kernel.height, kernel.width, channels, groups * filters}.from(2 - dimensions);
  add_conv(table, x, weights, options, pool, table.size(0, 3) > 0);
}

void add_random_pools(CaseTable& table, int dimensions) {
  const PoolOptions options{.size = draw_extent(table, dimensions, 2, 4),
                            .stride = draw_extent(table, dimensions, 1, 4),
                            .padding = draw_extent(table, dimensions, 0, 1),
                            .keep_partial = table.coin()};
  const Shape x = draw_input(table, dimensions, table.size(1, 40));
  for (const bool is_max : {true, false}) {
    const auto pool = dimensions == 1 ? (is_max ? max_pool1d : average_pool1d) : (is_max ? max_pool2d : average_pool2d);
    table.add({fmt::format("{}_pool{}d", is_max ? "max" : "average", dimensions),
               {table.parameter(x)},
               [=](const Tensors& in) { return pool(in[0], options); },
               describe(options)});
  }
}

}  // namespace

void add_window_cases(CaseTable& table) {
  for (const int dimensions : {1, 2}) {
    for (int draw = 0; draw < 8; ++draw) {
      add_random_conv(table, dimensions, false);
      add_random_conv(table, dimensions, true);
      add_random_pools(table, dimensions);
    }
  }
  // The thesis's layers, in batches that threads and cache blocks divide unevenly.
  const ConvOptions thesis{.stride = 2, .padding = Padding::full};
  const PoolOptions halve{.size = 2, .keep_partial = true};
  add_conv(table, {5, 1582, 1}, {3, 1, 64}, thesis, halve);
  add_conv(table, {9, 48, 48, 1}, {3, 3, 1, 32}, thesis, halve);
  add_conv(table, {3, 13, 13, 32}, {3, 3, 32, 64}, thesis, halve);
  add_conv(table, {9, 4, 4, 64}, {3, 3, 64, 128}, thesis, halve);

  // Enough channels and pooling for a gradient that visits only the winners.
  add_conv(table, {3, table.size(19, 25), table.size(19, 25), 29}, {3, 3, 29, 7}, {.padding = 1},
           PoolOptions{.size = 2});
  add_conv(table, {5, 9, 11, 15}, {4, 3, 15, 18}, {.padding = Padding::same, .dilation = {1, 2}},
           PoolOptions{.size = 3, .keep_partial = true});
  add_conv(table, {4, 90, 32}, {5, 32, 9}, {.stride = 2, .padding = 1}, PoolOptions{.size = 4});

  add_conv(table, {1, 21, 19, 13}, {3, 3, 13, 17}, {.padding = 1}, std::nullopt);
  add_conv(table, {2, 9, 9, 19}, {3, 3, 1, 19}, {.padding = 1, .groups = 19}, std::nullopt);
  add_conv(table, {2, 9, 9, 3}, {3, 3, 3, 5}, {}, PoolOptions{.size = 3, .stride = 2});
  add_conv(table, {2, 10, 19, 4}, {1, 1, 4, 6}, {}, PoolOptions{.size = 9, .keep_partial = true});
  add_conv(table, {2, 12, 12, 3}, {5, 5, 3, 8}, {.stride = 2, .padding = Padding::same}, std::nullopt);
  add_conv(table, {4, 12, 12, 68}, {1, 2, 68, 36}, {.stride = {1, 2}}, PoolOptions{.size = 3});
  add_conv(table, {2, 19, 20, 4}, {2, 2, 4, 40}, {}, PoolOptions{.size = 3, .keep_partial = true});
  add_conv(table, {5, 23, 21, 35}, {3, 3, 1, 35}, {.padding = 1, .groups = 35}, halve);
  add_conv(table, {0, 9, 9, 3}, {3, 3, 3, 5}, {}, halve);

  const Shape images{3, table.size(30, 40), table.size(30, 40), 19};
  table.add({"max_pool2d", {table.parameter(images)}, [](const Tensors& in) { return max_pool2d(in[0]); }});
  table.add({"global_max_pool", {table.parameter(images)}, [](const Tensors& in) { return global_max_pool(in[0]); }});
  table.add(
      {"global_average_pool", {table.parameter(images)}, [](const Tensors& in) { return global_average_pool(in[0]); }});
}

}  // namespace limbic
