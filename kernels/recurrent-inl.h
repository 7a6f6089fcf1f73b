// The equations of one recurrent unit at one step, for every device. Included after activations-inl.h.
//
// A gate's pre-activation, a_ below, is its share of x W + b plus its share of the recurrent product h U + b'.
// Each gradient function returns the gradients of the pre-activations, clipped to [-clip, clip], and leaves in dh or dc
// the part of the earlier state's gradient that does not pass through U.

/// The gates that multiply h itself: all but the candidate of Cell::gru, which multiplies r h.
constexpr Index direct_gate_count(Cell cell) { return cell == Cell::gru ? 2 : gate_count(cell); }

LIMBIC_LANES inline Lanes clipped(Lanes x, Lanes clip) {
  return select(x > clip, clip, select(x < splat(0) - clip, splat(0) - clip, x));
}

/// (1 - share) from + share to
LIMBIC_LANES inline Lanes blend(Lanes from, Lanes to, Lanes share) { return from + share * (to - from); }

struct GruGates {
  Lanes r, z, n;  // reset, update, candidate
};

// Cell::gru. The candidate's recurrent product is (r h) U, so a step has two halves with that product between them.

/// r = sigmoid(a_r);  z = sigmoid(a_z). Returns r h.
LIMBIC_LANES inline Lanes gru_reset(Lanes a_r, Lanes a_z, Lanes h, GruGates& gates) {
  gates.r = sigmoid(a_r);
  gates.z = sigmoid(a_z);
  return gates.r * h;
}

/// n = tanh(a_n). Returns h' = (1 - z) h + z n.
LIMBIC_LANES inline Lanes gru_update(Lanes a_n, Lanes h, GruGates& gates) {
  gates.n = tanh(a_n);
  return blend(h, gates.n, gates.z);
}

/// Gives d.z and d.n.
LIMBIC_LANES inline GruGates gru_update_gradient(const GruGates& gates, Lanes h, Lanes clip, Lanes& dh) {
  const Lanes dz = clipped(sigmoid_gradient(dh * (gates.n - h), gates.z), clip);
  const Lanes dn = clipped(tanh_gradient(dh * gates.z, gates.n), clip);
  dh = dh * (splat(1) - gates.z);
  return {splat(0), dz, dn};
}

/// Gives d.r, from the gradient of r h.
LIMBIC_LANES inline Lanes gru_reset_gradient(Lanes r, Lanes h, Lanes drh, Lanes clip, Lanes& dh) {
  dh = dh + drh * r;
  return clipped(sigmoid_gradient(drh * h, r), clip);
}

// Cell::gru_reset_after. The candidate's two products stay apart: x_n from the input and h_n from the state.

/// r = sigmoid(a_r);  z = sigmoid(a_z);  n = tanh(x_n + r h_n). Returns h' = (1 - z) n + z h.
LIMBIC_LANES inline Lanes gru_reset_after(Lanes a_r, Lanes a_z, Lanes x_n, Lanes h_n, Lanes h, GruGates& gates) {
  gates.r = sigmoid(a_r);
  gates.z = sigmoid(a_z);
  gates.n = tanh(x_n + gates.r * h_n);
  return blend(gates.n, h, gates.z);
}

LIMBIC_LANES inline GruGates gru_reset_after_gradient(const GruGates& gates, Lanes h_n, Lanes h, Lanes clip, Lanes& dh,
                                                      Lanes& dh_n) {
  const Lanes dz = clipped(sigmoid_gradient(dh * (h - gates.n), gates.z), clip);
  const Lanes dn = clipped(tanh_gradient(dh * (splat(1) - gates.z), gates.n), clip);
  dh = dh * gates.z;
  dh_n = dn * gates.r;
  return {clipped(sigmoid_gradient(dn * h_n, gates.r), clip), dz, dn};
}

// Cell::lstm

struct LstmGates {
  Lanes i, f, g, o;  // input, forget, candidate, output
};

LIMBIC_LANES inline Lanes lstm_memory(const LstmGates& gates, Lanes c) { return gates.f * c + gates.i * gates.g; }

/// i, f, o = sigmoid(a);  g = tanh(a_g);  c' = f c + i g. Returns h' = o tanh(c').
LIMBIC_LANES inline Lanes lstm(const LstmGates& a, Lanes& c, LstmGates& gates) {
  gates = {sigmoid(a.i), sigmoid(a.f), tanh(a.g), sigmoid(a.o)};
  c = lstm_memory(gates, c);
  return gates.o * tanh(c);
}

/// c is the memory before the step. All of the earlier h's gradient passes through U.
LIMBIC_LANES inline LstmGates lstm_gradient(const LstmGates& gates, Lanes c, Lanes dh, Lanes clip, Lanes& dc) {
  const Lanes squashed = tanh(lstm_memory(gates, c));
  const Lanes dmemory = dc + tanh_gradient(dh * gates.o, squashed);
  dc = dmemory * gates.f;
  return {clipped(sigmoid_gradient(dmemory * gates.g, gates.i), clip),
          clipped(sigmoid_gradient(dmemory * c, gates.f), clip),
          clipped(tanh_gradient(dmemory * gates.i, gates.g), clip),
          clipped(sigmoid_gradient(dh * squashed, gates.o), clip)};
}
