// Khronos's KTX 2.0, with one 3D image: a header, the level's place, a descriptor of the texel's
// format, and the samples, x fastest.
#include <fmt/core.h>

#include <bit>

#include "core/support/text.hpp"
#include "io/field/texture/texture.hpp"

namespace sdfbake {
namespace {

constexpr std::string_view kMagic = "\xabKTX 20\xbb\r\n\x1a\n";
constexpr TexelCodes kVkFormats = {100, 76, 71, 10};

struct Header {
  std::array<char, 12> magic;
  uint32_t vk_format, type_bytes;
  uint32_t width, height, depth;
  uint32_t layers, faces, levels;
  uint32_t supercompression;
  uint32_t descriptor_offset, descriptor_bytes;
  uint32_t keys_offset, keys_bytes;
  uint64_t global_offset, global_bytes;
  // The first entry of the index of levels. It is the largest level, which comes last in the file.
  uint64_t level_offset, level_bytes, level_unpacked_bytes;
};
static_assert(sizeof(Header) == 104);

// A basic data format descriptor for one linear channel, red, that is no colour.
struct Descriptor {
  uint32_t total_bytes = 44;
  uint32_t vendor_and_type = 0;
  uint16_t version = 2, block_bytes = 40;
  uint8_t model = 1, primaries = 0, transfer = 1, flags = 0;
  std::array<uint8_t, 4> texel_block = {};
  std::array<uint8_t, 8> plane_bytes = {};
  uint16_t bit_offset = 0;
  uint8_t bits_less_one = 0, channel = 0;
  std::array<uint8_t, 4> position = {};
  int32_t lower = 0, upper = 0;  // what stands for -1 and for 1
};
static_assert(sizeof(Descriptor) == 44);

Descriptor descriptor_of(Element element) {
  constexpr uint8_t kSigned = 0x40;
  constexpr uint8_t kFloat = 0x80;
  const int bits = 8 * static_cast<int>(bytes_of(element));
  Descriptor descriptor;
  descriptor.plane_bytes[0] = bits / 8;
  descriptor.bits_less_one = bits - 1;
  if (is_snorm(element)) {
    descriptor.channel = kSigned;
    descriptor.upper = (1 << (bits - 1)) - 1;
    descriptor.lower = -descriptor.upper;
  } else {
    descriptor.channel = kSigned | kFloat;
    descriptor.upper = std::bit_cast<int32_t>(1.0F);
    descriptor.lower = std::bit_cast<int32_t>(-1.0F);
  }
  return descriptor;
}

// Padded to four bytes, which also aligns the samples that follow.
std::string writer_key(const std::string& version) {
  const std::string pair = fmt::format("KTXwriter{0}sdfbake {1}{0}", '\0', version);
  return bytes_of_header(static_cast<uint32_t>(pair.size())) + pair +
         std::string(-pair.size() % 4, '\0');
}

void write_ktx2(const OutputFile& file, const WriteRequest& request) {
  const Element element = element_of(request);
  const auto dims = request.field.grid.dims().as<uint32_t>();
  const std::string keys = writer_key(request.record.provenance.version);
  Header header = {};
  kMagic.copy(header.magic.data(), header.magic.size());
  header.vk_format = code_of(element, kVkFormats);
  header.type_bytes = bytes_of(element);
  header.width = dims.x;
  header.height = dims.y;
  header.depth = dims.z;
  header.faces = header.levels = 1;
  header.descriptor_offset = sizeof(Header);
  header.descriptor_bytes = sizeof(Descriptor);
  header.keys_offset = header.descriptor_offset + header.descriptor_bytes;
  header.keys_bytes = keys.size();
  header.level_offset = header.keys_offset + header.keys_bytes;
  header.level_bytes = header.level_unpacked_bytes = bytes_of(element) * dims.x * dims.y * dims.z;
  write_dense(file, bytes_of_header(header) + bytes_of_header(descriptor_of(element)) + keys,
              request.field, element, kXFastest);
}

FileContent read_ktx2(const ReadRequest& request) {
  const InputFile& file = request.file;
  file.require_magic(kMagic, "a KTX2 texture");
  const auto header = FileCursor{file}.get<Header>();
  if (header.depth == 0 || header.layers > 1 || header.faces != 1) {
    file.fail("it is not one 3D image, but a picture, an array or a cube map",
              "name a volume texture");
  }
  const Element element = element_coded(header.vk_format, kVkFormats, "vkFormat", file);
  if (header.supercompression != 0) {
    file.fail("its samples are supercompressed", "save it again without Zstandard or ZLIB");
  }
  const Index3 dims = {header.width, header.height, header.depth};
  file.require(header.level_offset, header.level_bytes);
  file.require(header.descriptor_offset, header.descriptor_bytes);
  file.require(header.keys_offset, header.keys_bytes);
  if (header.type_bytes != bytes_of(element) || header.level_offset < sizeof header ||
      header.level_bytes != bytes_of(element) * header.width * header.height * header.depth) {
    file.fail(fmt::format("the file is damaged: its header does not describe {} samples",
                          dims_text(dims)));
  }
  return read_volume(request, {dims, element, header.level_offset});
}

}  // namespace

const FormatRow kKtx2Format = {.id = FieldFormat::kKtx2,
                               .name = "ktx2",
                               .is_dense = true,
                               .has_sidecar = true,
                               .has_half = true,
                               .faces = FacesIn::kNowhere,
                               .is_texture = true,
                               .signature = kMagic,
                               .check = check_volume,
                               .estimate_bytes = estimate_dense_bytes,
                               .write = write_ktx2,
                               .read_record = nullptr,
                               .read = read_ktx2};

}  // namespace sdfbake
