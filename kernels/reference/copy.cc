#include "limbic/kernels/copy.h"

namespace limbic::kernels {

void run(OnReference, const Copy& copy) {
  with_element_type(copy.to_type, [&]<class To>(To) {
    with_element_type(copy.from_type, [&]<class From>(From) {
      for (Index i = 0; i < copy.loops.count; ++i) {
        const LoopNest::Offsets at = copy.loops.offsets(i);
        static_cast<To*>(copy.to)[at[0]] = convert<To>(static_cast<const From*>(copy.from)[at[1]]);
      }
    });
  });
}

void run(OnReference, const Fill& fill) {
  with_element_type(fill.type, [&]<class T>(T) {
    for (Index i = 0; i < fill.count; ++i) static_cast<T*>(fill.to)[i] = convert<T>(fill.value);
  });
}

}  // namespace limbic::kernels
