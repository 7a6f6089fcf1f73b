#pragma once

#include <cmath>
#include <cstdlib>
#include <numbers>
#include <string>
#include <vector>

#include "limbic/kernels/index.h"
#include "tests/support/support.h"

namespace limbic {

/// A folder in which the ffmpeg program makes files as other software would.
class MediaTest : public ::testing::Test {
 protected:
  static bool has_ffmpeg() {
    static const bool found = std::system("command -v ffmpeg >/dev/null") == 0;
    return found;
  }

  void ffmpeg(const std::string& arguments) const {
    const std::string command =
        fmt::format("cd '{}' && ffmpeg -nostdin -v error -y {}", folder.path().string(), arguments);
    ASSERT_EQ(std::system(command.c_str()), 0) << command;
  }

  /// A copy of the first three quarters of a file.
  Path cut(const std::string& name) const {
    const std::string bytes = read_file(folder / name);
    write_file(folder / ("cut-" + name), bytes.substr(0, bytes.size() * 3 / 4));
    return folder / ("cut-" + name);
  }

  TemporaryFolder folder;
};

#define SKIP_WITHOUT_FFMPEG() \
  if (!has_ffmpeg()) GTEST_SKIP() << "the ffmpeg program is not installed"

/// A rising tone, so that every moment can be told from every other.
inline std::vector<float> chirp(double seconds, int rate) {
  std::vector<float> samples(std::llround(seconds * rate));
  for (Index n = 0; n < std::ssize(samples); ++n) {
    const double time = static_cast<double>(n) / rate;
    samples[n] = static_cast<float>(0.5 * std::sin(2 * std::numbers::pi * (100 + 15 * time) * time));
  }
  return samples;
}

}  // namespace limbic
