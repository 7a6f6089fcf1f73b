#include <sndfile.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "limbic/features/media/diagnosis.h"
#include "limbic/features/media/limits.h"
#include "limbic/features/media/sound_source.h"

namespace limbic {
namespace {

using SoundFile = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

class SndfileSource : public SoundSource {
 public:
  SndfileSource(SoundFile sound, const SF_INFO& info, Index position, bool cut)
      : sound_(std::move(sound)), info_(info), position_(position), cut_(cut), buffer_(block_frames * info.channels) {}

  Format format() const override {
    const int encoding = info_.format & SF_FORMAT_SUBMASK;
    return {.rate = info_.samplerate,
            .channels = info_.channels,
            .integer = encoding != SF_FORMAT_FLOAT && encoding != SF_FORMAT_DOUBLE,
            .duration = static_cast<double>(info_.frames) / info_.samplerate};
  }

  Block read() override {
    const Index frames = position_ < info_.frames ? sf_readf_float(sound_.get(), buffer_.data(), block_frames) : 0;
    finished_ = frames == 0;
    position_ += frames;
    return {position_ - frames, std::span(buffer_).first(frames * info_.channels)};
  }

  Warnings warnings() const override {
    if (!finished_ || (!cut_ && position_ >= info_.frames)) return {};
    return {fmt::format("is cut short: its sound ends at {:.2f} s, before its header says",
                        static_cast<double>(position_) / info_.samplerate)};
  }

 private:
  static constexpr Index block_frames = 8192;

  SoundFile sound_;
  SF_INFO info_;
  Index position_;
  bool cut_;
  bool finished_ = false;
  std::vector<float> buffer_;
};

}  // namespace

std::unique_ptr<SoundSource> open_with_sndfile(const Path& file, double start) {
  // Left to FFmpeg: MP3, whose decoder here prints to the terminal, and Ogg, which may hold a picture.
  const std::string signature = read_signature(file);
  const auto matches = [&](const char* magic) { return signature.starts_with(magic); };
  if (std::ranges::none_of(std::array{"RIFF", "RIFX", "RF64", "riff", "FORM", "fLaC", "caff", ".snd", "NIST"},
                           matches)) {
    return nullptr;
  }

  SF_INFO info{};
  SoundFile sound(nullptr, sf_close);
  {
    static std::mutex opening;  // sf_open writes its log and status to globals
    const std::scoped_lock lock(opening);
    sound.reset(sf_open(std::filesystem::absolute(file).c_str(), SFM_READ, &info));
  }
  // A streamed file may state no length. libsndfile then reads nothing, or cannot seek.
  if (sound == nullptr || info.frames <= 0 || info.frames == SF_COUNT_MAX) return nullptr;
  if ((info.format & SF_FORMAT_SUBMASK) == SF_FORMAT_MPEG_LAYER_III) return nullptr;
  check_sound_format(file, info.samplerate, info.channels);

  const Index position = std::min<Index>(static_cast<Index>(start * info.samplerate), info.frames);
  if (position > 0 && position < info.frames && sf_seek(sound.get(), position, SEEK_SET) < 0) return nullptr;
  return std::make_unique<SndfileSource>(std::move(sound), info, position, is_cut_short(file));
}

}  // namespace limbic
