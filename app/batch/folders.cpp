#include "app/batch/folders.hpp"

#include <algorithm>
#include <system_error>

#include "core/support/text.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;

struct Walk {
  const std::function<bool(const fs::path&)>& wanted;
  std::vector<fs::path> open_folders = {};  // from the root down, with links resolved
  FolderListing listing = {};

  // A link to an open folder, or to one above it, would lead back here.
  bool leads_back(const fs::path& resolved) const {
    return std::any_of(open_folders.begin(), open_folders.end(), [&](const fs::path& open) {
      return std::mismatch(resolved.begin(), resolved.end(), open.begin(), open.end()).first ==
             resolved.end();
    });
  }

  void visit(const fs::directory_entry& entry, const fs::path& relative) {
    std::error_code unknown;
    if (entry.is_directory(unknown)) {
      enter(entry.path(), relative);
    } else if (wanted(entry.path()) && !entry.is_other(unknown) &&
               !relative.filename().native().starts_with("._")) {
      listing.files.push_back(relative);
    }
  }

  void enter(const fs::path& folder, const fs::path& relative) {
    std::error_code error;
    const fs::path resolved = fs::canonical(folder, error);
    if (!error && leads_back(resolved)) return;
    open_folders.push_back(resolved);
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      visit(*entry, relative / entry->path().filename());
    }
    open_folders.pop_back();
    if (error) {
      listing.errors.emplace_back(Fault::kInput, Place{folder.string()},
                                  "cannot read the folder: " + errno_text(error.value()),
                                  "check its permissions");
    }
  }
};

}  // namespace

bool is_folder(const fs::path& path) {
  std::error_code unknown;
  return fs::is_directory(path, unknown);
}

FolderListing list_files(const fs::path& folder,
                         const std::function<bool(const fs::path&)>& wanted) {
  Walk walk{wanted};
  walk.enter(folder, {});
  FolderListing listing = std::move(walk.listing);
  std::sort(listing.files.begin(), listing.files.end(),
            [](const fs::path& a, const fs::path& b) { return a.native() < b.native(); });
  std::sort(listing.errors.begin(), listing.errors.end(),
            [](const Error& a, const Error& b) { return a.place().file < b.place().file; });
  return listing;
}

}  // namespace sdfbake
