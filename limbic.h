#pragma once

// The whole library: the engine, features, datasets, models and training. Link limbic::limbic.

#include "limbic/datasets/face_extractor.h"
#include "limbic/datasets/face_scan.h"
#include "limbic/datasets/is10_extractor.h"
#include "limbic/datasets/load.h"
#include "limbic/diagnostics/generated_corpus.h"
#include "limbic/features/audio/is10.h"
#include "limbic/features/media/image_file.h"
#include "limbic/features/media/sound.h"
#include "limbic/features/media/video.h"
#include "limbic/models/configure.h"
#include "limbic/models/model.h"
#include "limbic/models/network_classifier.h"
#include "limbic/models/standardizer.h"
#include "limbic/nn.h"
#include "limbic/train/cross_validation.h"
#include "limbic/train/evaluation.h"
#include "limbic/train/run_files.h"
