#pragma once

#include "limbic/kernels/recurrent.h"
#include "limbic/tensor/tensor.h"

namespace limbic {

/// The gates lie side by side in the last axis: width = gate_count(cell) x units. Either bias may be undefined.
struct RecurrentWeights {
  Tensor input;       ///< W [features, width]
  Tensor state;       ///< U [units, width]
  Tensor input_bias;  ///< b [width]
  Tensor state_bias;  ///< b' [width]
};

/// Only an LSTM has c. As an initial state, an undefined tensor stands for zeros.
struct RecurrentState {
  Tensor h, c;
};

struct RecurrentResult {
  Tensor sequence;       ///< h after each step, at that step's place in time; zeros after a sequence's end
  RecurrentState state;  ///< after the last step taken
};

struct RecurrenceOptions {
  Cell cell = Cell::gru;
  bool reverse = false;  ///< from each sequence's end to its start
  double clip = 0;  ///< limits each gradient of a gate's pre-activation to [-clip, clip], at each step; 0: no limit
  bool sequence = true;  ///< false leaves the result's sequence undefined, and saves writing it
};

/// One recurrent layer in one direction: x [batch, steps, features] -> a sequence [batch, steps, units] and states
/// [batch, units]. `lengths` is int32 [batch], each in [0, steps]; any finite values may fill the rest of x.
RecurrentResult recurrence(const Tensor& x, const RecurrentWeights& weights, const RecurrenceOptions& options = {},
                           const Tensor& lengths = {}, const RecurrentState& initial = {});

}  // namespace limbic
