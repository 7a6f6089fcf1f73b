#pragma once

#include "limbic/train/results.h"

namespace limbic {

/// One page that needs no other file and no script: the models' scores, and for each its confusion matrix, folds,
/// learning curves and settings.
std::string html_report(const Results& results);

}  // namespace limbic
