#pragma once

// The engine: tensors, autograd, layers and optimisers. Link limbic::nn.

#include "limbic/kernels/parallel.h"
#include "limbic/layers/builder.h"
#include "limbic/layers/losses.h"
#include "limbic/optim/clip.h"
#include "limbic/optim/optimizer.h"
#include "limbic/optim/schedule.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/ops/activations.h"
#include "limbic/tensor/ops/conv.h"
#include "limbic/tensor/ops/dropout.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/join.h"
#include "limbic/tensor/ops/matmul.h"
#include "limbic/tensor/ops/pool.h"
#include "limbic/tensor/ops/reduce.h"
#include "limbic/tensor/ops/shift.h"
#include "limbic/tensor/ops/softmax.h"
#include "limbic/tensor/ops/views.h"
#include "limbic/tensor/safetensors.h"
