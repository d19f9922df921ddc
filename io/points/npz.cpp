// The ZIP around the arrays is written here. Systems ship three different libraries as minizip, and
// the bytes must not depend on which.
#include "io/points/npz.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/os/output_file.hpp"
#include "core/support/error.hpp"
#include "core/support/scope.hpp"
#include "io/file/input_file.hpp"
#include "io/file/npy_header.hpp"

namespace sdfbake {
namespace {

constexpr std::string_view kCommentStart = "sdfbake ";
constexpr size_t kStampSize = 32;
constexpr size_t kRunBytes = size_t{4} << 20;

// In a field of 32 bits, this says that the value is in a Zip64 record.
constexpr uint32_t kInZip64 = UINT32_MAX;

template <class... Numbers>
std::string packed(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return bytes;
}

// The records are those of PKWARE's APPNOTE.TXT, sections 4.3 and 4.5.3.
struct Member {
  std::string name;
  bool is_zip64;
  uint64_t offset, size;
  uint32_t crc = 0;

  std::string local_header() const {
    const std::string extra = is_zip64 ? packed(uint16_t{1}, uint16_t{16}, size, size) : "";
    return fmt::format("PK\3\4{}{}{}", description(extra), name, extra);
  }

  std::string central_header() const {
    const std::string extra = is_zip64 ? packed(uint16_t{1}, uint16_t{24}, size, size, offset) : "";
    const std::string no_comment_disk_or_attributes(10, '\0');
    return "PK\1\2" + packed(uint16_t{0}) + description(extra) + no_comment_disk_or_attributes +
           packed(narrow(offset)) + name + extra;
  }

  std::string description(std::string_view extra) const {
    constexpr uint16_t kNoFlags = 0, kStored = 0;
    constexpr uint32_t kStartOf1980 = 0x00210000;
    return packed(static_cast<uint16_t>(is_zip64 ? 45 : 20), kNoFlags, kStored, kStartOf1980, crc,
                  narrow(size), narrow(size), static_cast<uint16_t>(name.size()),
                  static_cast<uint16_t>(extra.size()));
  }

  uint32_t narrow(uint64_t value) const { return is_zip64 ? kInZip64 : value; }
};

// What follows a central directory that starts at `offset`.
std::string end_records(bool is_zip64, uint64_t members, uint64_t offset, uint64_t size,
                        const std::string& comment) {
  constexpr uint32_t kFirstDisk = 0;
  std::string records;
  if (is_zip64) {
    records = fmt::format("PK\6\6{}PK\6\7{}",
                          packed(uint64_t{44}, uint16_t{45}, uint16_t{45}, kFirstDisk, kFirstDisk,
                                 members, members, size, offset),
                          packed(kFirstDisk, offset + size, uint32_t{1}));
  }
  const auto count = static_cast<uint16_t>(members);
  return records + "PK\5\6" +
         packed(kFirstDisk, count, count, static_cast<uint32_t>(size),
                is_zip64 ? kInZip64 : static_cast<uint32_t>(offset),
                static_cast<uint16_t>(comment.size())) +
         comment;
}

std::string_view bytes_of(const NamedArray& array) {
  const size_t element_bytes = array.type[1] - '0';
  return {
      static_cast<const char*>(array.elements),
      std::accumulate(array.shape.begin(), array.shape.end(), element_bytes, std::multiplies())};
}

}  // namespace

void write_npz(const std::filesystem::path& path, std::span<const NamedArray> arrays,
               const std::string& stamp) {
  size_t total = 1;
  for (const NamedArray& array : arrays) total += bytes_of(array).size();
  ProgressCounter progress("writing", total);

  const bool is_zip64 = total >= INT32_MAX;
  OutputFile file(path);
  std::string directory;
  uint64_t end = 0;
  for (const NamedArray& array : arrays) {
    const std::string header = npy_header(array.type, array.shape);
    const std::string_view bytes = bytes_of(array);
    Member member = {array.name + ".npy", is_zip64, end, header.size() + bytes.size()};
    const auto write = [&](std::string_view run) {
      member.crc = crc32_z(member.crc, reinterpret_cast<const Bytef*>(run.data()), run.size());
      file.write_at(end, run);
      end += run.size();
    };
    end += member.local_header().size();
    write(header);
    for (size_t at = 0; at < bytes.size(); at += kRunBytes) {
      write(bytes.substr(at, kRunBytes));
      progress.add(std::min(kRunBytes, bytes.size() - at));
    }
    file.write_at(member.offset, member.local_header());
    directory += member.central_header();
  }
  const std::string comment = std::string(kCommentStart) + stamp;
  file.write_at(end,
                directory + end_records(is_zip64, arrays.size(), end, directory.size(), comment));
  file.commit();
}

// The comment is the last thing in an archive.
std::optional<std::string> read_npz_stamp(const std::filesystem::path& path) {
  constexpr size_t kSize = kCommentStart.size() + kStampSize;
  try {
    const InputFile file(path);
    if (file.size() < kSize) return {};
    const std::string comment = file.text_at(file.size() - kSize, kSize);
    if (!comment.starts_with(kCommentStart)) return {};
    return comment.substr(kCommentStart.size());
  } catch (const Error&) {
    return {};
  }
}

}  // namespace sdfbake
