#include "limbic/tensor/safetensors.h"

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "limbic/tensor/operands.h"

// The format: the header's length in 8 bytes; the header, a JSON object that gives each tensor's dtype, shape and range
// of bytes; then those bytes.

namespace limbic {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

using Json = nlohmann::json;

constexpr const char* checksum_key = "limbic.checksum";
constexpr const char* metadata_key = "__metadata__";
constexpr std::uint64_t header_limit = 16 << 20;

const char* format_name(DType dtype) { return dtype == DType::float32 ? "F32" : dtype == DType::int32 ? "I32" : "U8"; }

std::string_view bytes_of(const Tensor& tensor) {
  return {static_cast<const char*>(tensor.raw_data()),
          static_cast<std::size_t>(tensor.count() * size_of(tensor.dtype()))};
}

/// Of the contents and not of the file's bytes, so it still holds after another library has copied the file.
std::string checksum(const TensorFile& contents) {
  std::uint64_t hash = 0;
  const auto add = [&](std::string_view bytes) { hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash); };
  for (const auto& [key, value] : contents.metadata) {
    add(key);
    add(value);
  }
  for (const auto& [name, tensor] : contents.tensors) {
    add(fmt::format("{} {} {}", name, format_name(tensor.dtype()), tensor.shape()));
    add(bytes_of(tensor));
  }
  return fmt::format("xxh3:{:016x}", hash);
}

/// PyTorch keeps its counters as int64.
Tensor narrowed(const std::string& name, const Shape& shape, std::string_view bytes) {
  std::vector<std::int32_t> values;
  for (std::int64_t value = 0; bytes.size() >= sizeof value; bytes.remove_prefix(sizeof value)) {
    std::memcpy(&value, bytes.data(), sizeof value);
    if (!std::in_range<std::int32_t>(value)) throw Error("tensor \"{}\" holds {}, which is beyond int32", name, value);
    values.push_back(static_cast<std::int32_t>(value));
  }
  return Tensor::from(shape, values);
}

Tensor read_tensor(const std::string& name, const Json& entry, std::string_view data) {
  const Shape shape(entry.at("shape").get<std::vector<Index>>());
  const auto [begin, end] = entry.at("data_offsets").get<std::array<std::uint64_t, 2>>();
  if (begin > end || end > data.size()) throw Error("it is cut short: tensor \"{}\" is not all there", name);
  if (entry.at("dtype") == "I64") return narrowed(name, shape, data.substr(begin, end - begin));
  for (const DType dtype : {DType::float32, DType::int32, DType::uint8}) {
    if (entry.at("dtype") != format_name(dtype)) continue;
    return Tensor::from_bytes(shape, dtype, std::as_bytes(std::span(data.substr(begin, end - begin))));
  }
  throw Error("tensor \"{}\" holds {}; only F32, I64, I32 and U8 can be read", name,
              entry.at("dtype").get<std::string>());
}

TensorFile parse(std::string_view bytes) {
  if (bytes.empty()) throw Error("the file is empty");
  std::uint64_t header_size = 0;
  if (bytes.size() <= sizeof header_size || bytes[sizeof header_size] != '{') throw Error("not a safetensors file");
  std::memcpy(&header_size, bytes.data(), sizeof header_size);
  bytes.remove_prefix(sizeof header_size);
  if (header_size > header_limit) throw Error("damaged, or its header is over the limit of {} MiB", header_limit >> 20);
  if (header_size > bytes.size()) throw Error("it is cut short inside its header");

  const auto refuse_deep_nesting = [](int depth, Json::parse_event_t, Json&) {
    return depth <= 3 ? true : throw Error("its header is damaged");
  };
  const Json header = Json::parse(bytes.substr(0, header_size), refuse_deep_nesting);
  const std::string_view data = bytes.substr(header_size);
  TensorFile contents;
  std::size_t bytes_read = 0;
  for (const auto& [name, entry] : header.items()) {
    if (name == metadata_key) {
      entry.get_to(contents.metadata);
      continue;
    }
    bytes_read += bytes_of(contents.tensors[name] = read_tensor(name, entry, data)).size();
    if (bytes_read > data.size()) throw Error("its header is damaged: tensors overlap");
  }
  const auto stored = contents.metadata.extract(checksum_key);
  if (stored && stored.mapped() != checksum(contents)) throw Error("damaged: its contents do not match its checksum");
  return contents;
}

}  // namespace

void save_safetensors(const Path& file, const TensorFile& contents, Durability durability) {
  TensorFile on_host{.metadata = contents.metadata};
  on_host.metadata.erase(checksum_key);
  for (const auto& [name, tensor] : contents.tensors) {
    if (name == metadata_key) throw FileError(file, "a tensor cannot be named {}", name);
    on_host.tensors[name] = contiguous(tensor.to(Device::cpu));
  }

  Json header{{metadata_key, on_host.metadata}};
  header[metadata_key][checksum_key] = checksum(on_host);
  std::vector<std::string_view> data;
  std::size_t offset = 0;
  for (const Index element_size : {4, 1}) {  // wide types first, which keeps every tensor aligned
    for (const auto& [name, tensor] : on_host.tensors) {
      if (size_of(tensor.dtype()) != element_size) continue;
      data.push_back(bytes_of(tensor));
      header[name] = {{"dtype", format_name(tensor.dtype())},
                      {"shape", std::vector(tensor.shape().begin(), tensor.shape().end())},
                      {"data_offsets", {offset, offset + data.back().size()}}};
      offset += data.back().size();
    }
  }
  std::string text;
  try {
    text = header.dump();
  } catch (const Json::type_error&) {
    throw FileError(file, "cannot write it: a name or the metadata is not UTF-8");
  }
  text.resize(round_up(std::ssize(text), 8), ' ');
  if (text.size() > header_limit) throw FileError(file, "its header would be over {} MiB", header_limit >> 20);

  AtomicFile output(file, durability);
  const auto size = std::bit_cast<std::array<char, 8>>(std::uint64_t{text.size()});
  output.write({size.data(), size.size()});
  output.write(text);
  for (const std::string_view bytes : data) output.write(bytes);
  output.commit();
}

TensorFile load_safetensors(const Path& file) {
  const MappedFile mapped(file);
  try {
    return parse(mapped.bytes());
  } catch (const Json::exception&) {
    throw FileError(file, "its header is damaged");
  } catch (const Error& error) {
    throw FileError(file, "{}", error.what());
  }
}

}  // namespace limbic
