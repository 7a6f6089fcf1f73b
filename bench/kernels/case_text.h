#pragma once

#include <map>
#include <string>
#include <vector>

#include "limbic/tensor/shape.h"

namespace limbic::bench {

/// A case as a user types it, "OP SHAPE... KEY=VALUE...": "conv 8x32x32x16 filters=32 kernel=5". Mistakes are
/// UsageErrors that quote it.
class CaseText {
 public:
  explicit CaseText(const std::string& text);

  const std::string& text() const { return text_; }
  const std::string& op() const { return op_; }
  /// At least one.
  const std::vector<Shape>& shapes() const { return shapes_; }
  /// The only one, which must have a rank in this range. `layout` names its axes.
  const Shape& shape(int low_rank, int high_rank, std::string_view layout) const;

  Index take(const std::string& key, Index otherwise);
  /// Throws if a key was not taken.
  void finish() const;

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  Index number(const std::string& digits) const;

  std::string text_, op_, known_keys_;
  std::vector<Shape> shapes_;
  std::map<std::string, Index> values_;
};

/// "32x48x48x1"
std::string as_typed(const Shape& shape);

}  // namespace limbic::bench
