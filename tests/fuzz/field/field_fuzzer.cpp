// Any bytes, named SDFBAKE_FUZZ_FILE, give either a field that can be used or an input Error that
// names a file. An input that starts with a brace is a sidecar, a zero byte, and then the file.
#include <cstdlib>
#include <fstream>

#include "core/field/diff.hpp"
#include "io/field/field_file.hpp"
#include "tests/scopes.hpp"
#include "tests/scratch_folder.hpp"

namespace {

using namespace sdfbake;
namespace fs = std::filesystem;

// The same bytes serve as the companion.
void lay_out(const fs::path& path, std::string_view bytes) {
  const fs::path sidecar = fs::path(path) += ".json";
  const fs::path companion = fs::path(path).replace_extension(".face" + path.extension().string());
  for (const fs::path& file : {path, sidecar, companion}) fs::remove(file);
  if (const size_t zero = bytes.find('\0');
      bytes.starts_with('{') && zero != std::string_view::npos) {
    std::ofstream(sidecar, std::ios::binary) << bytes.substr(0, zero);
    bytes.remove_prefix(zero + 1);
  }
  std::ofstream(path, std::ios::binary) << bytes;
  fs::create_hard_link(path, companion);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const ScratchFolder scratch;
  const WithThreads alone(1);
  const fs::path path = scratch.path() / SDFBAKE_FUZZ_FILE;
  lay_out(path, {reinterpret_cast<const char*>(data), size});
  read_record(path);
  try {
    const SparseField field = load_field(path).field;
    if (field.bricks.size() > 500) return 0;  // large tiles, which take long and show nothing new
    const Difference difference = diff_fields(field, field, {});
    if (difference.samples.compared != count_active(field)) std::abort();
    if (difference.equal() != (difference.samples.not_finite == 0)) std::abort();
  } catch (const Error& error) {
    if (error.fault() != Fault::kInput || error.place().file.empty() || error.remedy().empty())
      std::abort();
  }
  return 0;
}
