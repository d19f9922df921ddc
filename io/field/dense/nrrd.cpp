// NRRD with an attached header: lines of "field: value" and "key:=value", a blank line, samples.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "core/support/text.hpp"
#include "io/field/dense/dense_read.hpp"
#include "io/field/dense/dense_write.hpp"
#include "io/field/lattice.hpp"

namespace sdfbake {
namespace {

constexpr std::string_view kMagic = "NRRD000";
constexpr std::string_view kRecordKey = "sdfbake:=";

// NRRD escapes the backslashes in a key's value.
std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

double estimate_nrrd_bytes(const Plan& plan, const Storage& /*storage*/) {
  return estimate_dense_bytes(plan, {});
}

void write_nrrd(const OutputFile& file, const WriteRequest& request) {
  const bool faces = request.channel == Channel::kFaces;
  const Grid& grid = request.field.grid;
  const Index3 dims = grid.dims();
  const Vec3d origin = grid.position(grid.box.low);
  const std::string header = fmt::format(
      "NRRD0004\ntype: {0}\ndimension: 3\nspace dimension: 3\nsizes: {1} {2} {3}\n"
      "space directions: ({4},0,0) (0,{4},0) (0,0,{4})\nspace origin: ({5},{6},{7})\n"
      "kinds: space space space\ncenterings: node node node\nendian: little\nencoding: raw\n"
      "{8}{9}\n\n",
      faces ? "int32" : "float", dims.x, dims.y, dims.z, grid.voxel_size, origin.x, origin.y,
      origin.z, kRecordKey, replace_all(record_text(request.record), "\\", "\\\\"));
  write_dense(file, header, request.field, faces ? Element::kInt32 : Element::kFloat32, kXFastest);
}

class Header {
 public:
  explicit Header(const InputFile& file) : file_(file) {
    file.require_magic(kMagic, "a NRRD file");
    // Only a record with a large scene's references outgrows the usual size.
    constexpr uint64_t kUsualHeader = 1 << 16;
    constexpr uint64_t kLongestHeader = 64 << 20;
    std::string text = file.start(kUsualHeader);
    if (text.find("\n\n") == std::string::npos && text.find("\n\r\n") == std::string::npos) {
      text = file.start(text.find(kRecordKey) == std::string::npos ? 1 << 20 : kLongestHeader);
    }
    while (true) {
      const size_t end = text.find('\n', offset_);
      if (end == std::string::npos) {
        refuse_detached();
        file.fail("the file is truncated: its header has no end");
      }
      std::string line = text.substr(offset_, end - offset_);
      offset_ = end + 1;
      ++lines_;
      line.erase(line.find_last_not_of(" \t\r") + 1);
      if (line.empty()) break;
      add(line);
    }
    refuse_detached();
  }

  DenseArray array() const {
    if (at("dimension") != "3") {
      file_.fail("its dimension is " + excerpt(at("dimension")), "give a volume of scalars");
    }
    const Vec3d sizes = triples("sizes", 1)[0];
    for (int axis = 0; axis < 3; ++axis) {
      if (!(sizes[axis] >= 1 && sizes[axis] < 0x1p40)) file_.fail("its sizes are out of range");
    }
    const Element element = choice<Element>("type", {{"float", Element::kFloat32},
                                                     {"double", Element::kFloat64},
                                                     {"int", Element::kInt32},
                                                     {"int32", Element::kInt32}});
    const Encoding encoding = choice<Encoding>("encoding", {{"raw", Encoding::kBinary},
                                                            {"gzip", Encoding::kGzip},
                                                            {"gz", Encoding::kGzip},
                                                            {"ascii", Encoding::kText},
                                                            {"text", Encoding::kText},
                                                            {"txt", Encoding::kText}});
    const bool big_endian = has("endian") && at("endian") == "big";
    return {sizes.as<int64_t>(), element, offset_, kXFastest, encoding, big_endian, lines_ + 1};
  }

  Grid grid() const {
    AffineMap map = {};
    if (has("spacedirections")) {
      std::ranges::copy(triples("spacedirections", 3), map.steps.begin());
    } else {
      const Vec3d spacings = has("spacings") ? triples("spacings", 1)[0] : Vec3d{1, 1, 1};
      for (int axis = 0; axis < 3; ++axis) map.steps[axis][axis] = spacings[axis];
    }
    if (has("spaceorigin")) {
      map.origin_world = triples("spaceorigin", 1)[0];
    } else if (has("axismins")) {
      // An axis of cells, which is the default, starts half a voxel before its first sample.
      const bool nodes = (has("centers") && at("centers").starts_with("node")) ||
                         (has("centerings") && at("centerings").starts_with("node"));
      map.origin_world = triples("axismins", 1)[0] + (nodes ? 0 : map.steps[0].x / 2);
    }
    Grid grid = lattice_of(map, file_);
    grid.box = {{0, 0, 0}, array().dims - 1};
    return grid;
  }

  // Other tools pass keys on when they crop or resample, so a record counts only if it still fits.
  std::optional<FieldRecord> record() const {
    if (record_.empty()) return {};
    FieldRecord record = parse_record(record_, file_).record;
    if (!same_samples(grid(), record.layout.grid)) return {};
    return record;
  }

 private:
  void add(std::string line) {
    if (line.starts_with(kRecordKey)) {
      record_ = replace_all(line.substr(kRecordKey.size()), "\\\\", "\\");
    }
    const size_t colon = line.find(':');
    if (line[0] == '#' || colon == std::string::npos || line[colon + 1] == '=') return;
    line = lower_case(line);
    const size_t value = std::min(line.find_first_not_of(' ', colon + 1), line.size());
    fields_[replace_all(line.substr(0, colon), " ", "")] = line.substr(value);
  }

  void refuse_detached() const {
    const auto skips = [&](const char* field) { return has(field) && at(field) != "0"; };
    if (has("datafile")) {
      file_.fail("it is a detached header: its samples are in another file",
                 "join the two, as `unu save -f nrrd -i x.nhdr -o x.nrrd` does");
    }
    if (skips("byteskip") || skips("lineskip")) {
      file_.fail("its samples do not follow its header", kSaveRemedy);
    }
  }

  bool has(const char* field) const { return fields_.contains(field); }
  const std::string& at(const char* field) const {
    if (!has(field)) file_.fail(fmt::format("its header has no \"{}\"", field));
    return fields_.at(field);
  }

  template <class T>
  T choice(const char* field, const std::map<std::string, T>& known) const {
    if (!known.contains(at(field))) {
      file_.fail(fmt::format("its {} is {}", field, excerpt(at(field))), kSaveRemedy);
    }
    return known.at(at(field));
  }

  std::vector<Vec3d> triples(const char* field, size_t count) const {
    const std::string& text = at(field);
    std::vector<double> numbers;
    for (size_t at = 0; (at = text.find_first_not_of(" \t(),+", at)) != std::string::npos;) {
      const auto parsed =
          std::from_chars(&text[at], text.data() + text.size(), numbers.emplace_back());
      if (parsed.ec != std::errc()) {
        numbers.clear();
        break;
      }
      at = parsed.ptr - text.data();
    }
    if (numbers.size() != 3 * count) {
      file_.fail(fmt::format("its \"{}\" should be {} numbers, and is {}", field, 3 * count,
                             excerpt(text)));
    }
    std::vector<Vec3d> result(count);
    for (size_t i = 0; i < numbers.size(); ++i) result[i / 3][static_cast<int>(i % 3)] = numbers[i];
    return result;
  }

  static constexpr const char* kSaveRemedy =
      "save it as floats with an attached header, in raw, gzip or text encoding";

  const InputFile& file_;
  std::map<std::string, std::string> fields_;  // in lower case, without blanks in the names
  std::string record_;
  uint64_t offset_ = 0;
  uint64_t lines_ = 0;
};

std::optional<FieldRecord> read_nrrd_record(const InputFile& file) {
  const Header header(file);
  const DenseArray array = header.array();
  const auto held = static_cast<double>(file.size() - array.offset);
  if (array.encoding != Encoding::kBinary || held != 4 * sample_count(header.grid())) return {};
  return header.record();
}

FileContent read_nrrd(const ReadRequest& request) {
  const Header header(request.file);
  const FieldRecord record = header.record().value_or(foreign_record(header.grid()));
  return read_dense(request.file, record, [&](const InputFile& file, Channel channel) {
    if (channel == Channel::kValues) return header.array();
    const Header faces(file);
    if (const auto theirs = faces.record(); theirs && theirs->hash != record.hash) {
      file.fail("it holds the closest faces of another field",
                "move and rename a field's files together, or bake it again");
    }
    return faces.array();
  });
}

}  // namespace

const FormatRow kNrrdFormat = {.id = FieldFormat::kNrrd,
                               .name = "nrrd",
                               .is_dense = true,
                               .has_sidecar = false,
                               .has_half = false,
                               .faces = FacesIn::kCompanion,
                               .signature = kMagic,
                               .check = nullptr,
                               .estimate_bytes = estimate_nrrd_bytes,
                               .write = write_nrrd,
                               .read_record = read_nrrd_record,
                               .read = read_nrrd};

}  // namespace sdfbake
