// Stands in for features/media in the GPU bundle, which has no room for FFmpeg's libraries.

#include "limbic/features/media/image_file.h"
#include "limbic/features/media/probe.h"
#include "limbic/features/media/sound.h"
#include "limbic/features/media/video.h"
#include "limbic/kernels/error.h"

namespace limbic {
namespace {

[[noreturn]] void refuse(const Path& file) {
  throw FileError(file, "the GPU bundle's program cannot read or write media; it works from a filled feature cache");
}

}  // namespace

MediaInfo probe_media(const Path& file) { refuse(file); }

Sound read_sound(const Path& file, const SoundOptions&) { refuse(file); }
void write_wav(const Path& file, std::span<const float>, int) { refuse(file); }
void write_png(const Path& file, const Image&) { refuse(file); }

struct VideoReader::State {
  Path file;
};
VideoReader::VideoReader(const Path& file, const VideoOptions&) { refuse(file); }
VideoReader::~VideoReader() = default;
std::optional<Frame> VideoReader::next() { refuse(state_->file); }
const Warnings& VideoReader::warnings() const { refuse(state_->file); }
void write_video(const Path& file, std::span<const Image>, int, std::span<const float>, int) { refuse(file); }

}  // namespace limbic
