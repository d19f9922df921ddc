#include "core/os/output_file.hpp"

#include <sys/resource.h>

#include <csignal>

#include "tests/fields.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;
using Naming = OutputFile::Naming;

class Output : public FolderTest, public testing::WithParamInterface<Naming> {
 protected:
  Output() { overwrite(path_, "old"); }

  void write(const fs::path& path) const {
    OutputFile file(path, GetParam());
    file.write_at(0, "new");
    file.commit();
  }
  void expect_only(const std::string& content) const {
    EXPECT_EQ(contents_of(path_), content);
    EXPECT_EQ(listing(), Names{"a"});
  }
  void die_writing(bool discard) const {
    const OutputFile file(path_, GetParam());
    file.write_at(0, "ne");
    if (discard) discard_pending_outputs();
    std::raise(SIGKILL);
  }

  fs::path path_ = folder_ / "a";
};

INSTANTIATE_TEST_SUITE_P(Namings, Output, testing::Values(Naming::kNoneIfPossible, Naming::kHidden),
                         [](const auto& row) {
                           return row.param == Naming::kHidden ? "Hidden" : "Nameless";
                         });

TEST_P(Output, ReplacesTheOldFileAndKeepsItsPermissions) {
  fs::permissions(path_, fs::perms(0640));
  write(path_);
  expect_only("new");
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms(0640));
}

TEST_P(Output, ChangesNothingUnlessCommitted) {
  OutputFile(path_, GetParam()).write_at(0, "new");
  expect_only("old");
}

TEST_P(Output, TakesTheLongestNameInNewFolders) {
  const fs::path path = folder_ / "b" / "c" / std::string(255, 'n');
  write(path);
  EXPECT_EQ(contents_of(path), "new");
}

TEST_P(Output, WritesThroughALink) {
  fs::create_symlink("a", folder_ / "link");
  write(folder_ / "link");
  EXPECT_TRUE(fs::is_symlink(folder_ / "link"));
  EXPECT_EQ(contents_of(path_), "new");
}

TEST_P(Output, RefusesAFolderAndAPathThroughAFile) {
  EXPECT_HOLDS(failure_of([&] { write(folder_); }), "it is a folder");
  EXPECT_HOLDS(failure_of([&] { write(path_ / "b"); }), "4: " + (path_ / "b").string());
  expect_only("old");
}

TEST_P(Output, OfAKilledRunIsRemovedByTheNext) {
  EXPECT_EXIT(die_writing(false), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(contents_of(path_), "old");
  write(path_);
  expect_only("new");
}

TEST_P(Output, IsDiscardedOnInterrupt) {
  EXPECT_EXIT(die_writing(true), testing::KilledBySignal(SIGKILL), "");
  expect_only("old");
}

TEST_P(Output, OfALiveRunIsLeftAlone) {
  OutputFile file(path_, GetParam());
  file.write_at(0, "new");
  remove_abandoned_outputs(folder_ / ".");  // spelt anew, so that it is looked at again
  file.commit();
  expect_only("new");
}

TEST_P(Output, IsTakenBackIfAnotherCannotBeCommitted) {
  overwrite(folder_ / "sidecar", "about old");
  {
    OutputFile first(path_, GetParam());
    OutputFile second(folder_ / "gone" / "b", Naming::kHidden);
    first.write_at(0, "new");
    fs::remove_all(folder_ / "gone");
    const std::vector<OutputFile*> files = {&first, &second};
    const std::vector<fs::path> withdrawn = {folder_ / "sidecar"};
    EXPECT_HOLDS(failure_of([&] { OutputFile::commit_together(files, withdrawn); }), "4: ");
  }
  EXPECT_EQ(contents_of(path_), "old");
  EXPECT_EQ(listing(), (Names{"a", "sidecar"}));
}

using FullDisk = FolderTest;

TEST_F(FullDisk, LeavesEveryEarlierFileWhole) {
  const SparseField later = balls(layout_for({{-70, -60, -50}, {80, 60, 70}}, 0.1));
  for (const char* name : {"a.vdb", "a.nvdb", "a.raw", "a.sdf"}) {
    const fs::path path = store(name, balls(small_layout()));
    const Names before = listing();
    rlimit usual = {};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small = {300'000, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    const std::string failure = failure_of([&] { store(name, later); });
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);

    EXPECT_HOLDS(failure, "4: " + path.string() + ": cannot write");
    EXPECT_EQ(listing(), before);
    EXPECT_EQ(hash_of(load_field(path).field), hash_of(balls(small_layout())));
  }
}

}  // namespace
}  // namespace sdfbake
