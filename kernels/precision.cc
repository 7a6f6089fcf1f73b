#include "limbic/kernels/precision.h"

#include <atomic>

namespace limbic {
namespace {
std::atomic<Precision> chosen = Precision::tf32;
}

Precision precision() { return chosen; }
void set_precision(Precision precision) { chosen = precision; }

}  // namespace limbic
