#include <string>

#include "limbic/features/media/limits.h"
#include "limbic/features/media/pcm.h"
#include "limbic/features/media/sound.h"

namespace limbic {

void write_wav(const Path& file, std::span<const float> samples, int rate) {
  check_sound_format(file, rate, 1);
  const Index data_size = 2 * std::ssize(samples);
  if (data_size + 36 > UINT32_MAX) throw FileError(file, "{} samples are more than WAV can hold", samples.size());

  std::string bytes = "RIFF";
  const auto put = [&](Index value, int size) {
    for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * i);
  };
  put(data_size + 36, 4);
  bytes += "WAVEfmt ";
  put(16, 4);  // size of this chunk
  put(1, 2);   // integer samples
  put(1, 2);   // channels
  put(rate, 4);
  put(2 * rate, 4);  // bytes a second
  put(2, 2);         // bytes a frame
  put(16, 2);        // bits a sample
  bytes += "data";
  put(data_size, 4);
  for (const float sample : samples) put(to_pcm16(sample), 2);
  write_file(file, bytes);
}

}  // namespace limbic
