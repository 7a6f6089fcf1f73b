#include "limbic/kernels/shift.h"

#include <algorithm>

#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/parallel.h"

namespace limbic::kernels {

void run(OnHost, const RandomShift& shift) {
  const Index row_bytes = shift.width * shift.pixel_bytes;
  const Index rows = shift.pictures * shift.height;
  parallel_for(shift.samples, grain_for(rows * row_bytes), [&](Index begin, Index end) {
    const Scratch<std::int32_t> sources(row_bytes);
    for (Index sample = begin; sample < end; ++sample) {
      const RandomShift::Move move = shift.move_of(sample);
      for (Index byte = 0; byte < row_bytes; ++byte) sources[byte] = shift.source_byte(move, byte);
      for (Index picture = sample * rows; picture < (sample + 1) * rows; picture += shift.height) {
        for (Index row = 0; row < shift.height; ++row) {
          const std::uint8_t* from = shift.x + (picture + shift.source_row(move, row)) * row_bytes;
          std::transform(sources.data(), sources.data() + row_bytes, shift.y + (picture + row) * row_bytes,
                         [from](std::int32_t byte) { return from[byte]; });
        }
      }
    }
  });
}

}  // namespace limbic::kernels
