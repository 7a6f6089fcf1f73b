#pragma once

#include "limbic/kernels/index.h"
#include "limbic/kernels/launch.h"

namespace limbic {

/// What one step of a recurrent layer computes. kernels/recurrent-inl.h has the equations.
enum class Cell {
  gru,              ///< the reset gate acts before the recurrent product, and z weights the candidate (Fonnegra)
  gru_reset_after,  ///< the reset gate acts after it, and z weights the old state (PyTorch, cuDNN)
  lstm
};

constexpr const char* name_of(Cell cell) {
  return cell == Cell::gru ? "gru" : cell == Cell::gru_reset_after ? "gru_reset_after" : "lstm";
}

/// Gates lie side by side in PyTorch's order: r, z, n in a GRU and i, f, g, o in an LSTM.
constexpr Index gate_count(Cell cell) { return cell == Cell::lstm ? 4 : 3; }

namespace kernels {

/// A batch of sequences, and the order in which their steps are taken.
struct Sequences {
  Index batch, steps;
  const std::int32_t* lengths;  ///< [batch], or null if all are full. What follows a sequence's end is padding
  bool reverse;                 ///< start at each sequence's own end

  constexpr Index length(Index row) const { return lengths != nullptr ? lengths[row] : steps; }
  /// Where in [batch, steps] a sequence's n-th step lies. From n = length(row) on, that is its padding.
  constexpr Index position(Index row, Index n) const {
    return row * steps + (reverse && n < length(row) ? length(row) - 1 - n : n);
  }
  /// On the host: throws unless every length lies in [0, steps].
  void check_lengths(Cell cell) const;
};

/// The part of a recurrent layer that must go step by step. The products with the input do not depend on the state, so
/// the caller has made them for all steps at once. Below, width = gate_count(cell) x units.
struct Recurrence {
  Cell cell;
  Index units;
  Sequences sequences;
  const float* weights;  ///< [units, width]
  const float* bias;     ///< [width], added to the recurrent product; or null
  float* gates;          ///< [batch, steps, width]: in, x W + b; out, the gates' values
  float* h;              ///< [batch, units]: in, the initial state; out, the final one
  float* c;              ///< as h; null in a GRU
  // These are [batch, steps, units], with zeros in the padding, or null if not wanted. The gradient needs the last two.
  float* h_after;   ///< the output sequence
  float* h_before;  ///< the state that each step started from
  float* kept;      ///< gru: r h;  gru_reset_after: the candidate's recurrent product;  lstm: c before the step
};
void run(OnReference, const Recurrence& recurrence);
void run(OnCpu, const Recurrence& recurrence);
void run(OnCuda, const Recurrence& recurrence);
Work work_of(const Recurrence& recurrence);

/// Takes the gradient back through the steps. Those of the weights and the input are products with what it leaves in
/// `gates` and `kept`, which the caller makes for all steps at once.
struct RecurrenceGradient {
  Cell cell;
  Index units;
  Sequences sequences;
  float clip;  ///< the largest size of a pre-activation's gradient; may be infinite
  const float* weights;
  const float* h_before;
  const float* dh_after;  ///< null if the output sequence was not used
  float* gates;           ///< in, the gates' values; out, the gradients of their pre-activations, 0 in the padding
  float* kept;            ///< gru_reset_after replaces it with its gradient
  float* dh;              ///< [batch, units]: in, the gradient of the final state; out, that of the initial one
  float* dc;              ///< as dh; null in a GRU
};
void run(OnReference, const RecurrenceGradient& recurrence);
void run(OnCpu, const RecurrenceGradient& recurrence);
void run(OnCuda, const RecurrenceGradient& recurrence);
Work work_of(const RecurrenceGradient& recurrence);

}  // namespace kernels
}  // namespace limbic
