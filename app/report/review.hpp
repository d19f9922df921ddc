// The meshes of a batch that need a look, so that their warnings do not scroll past unseen.
#pragma once

#include <string>
#include <vector>

#include "app/report/report.hpp"

namespace sdfbake {

class Review {
 public:
  void add(const std::string& name, const Report& report);

  // A heading, and a line for each trouble with the option that helps; nothing if all is well.
  std::vector<std::string> lines() const;
  bool has_only_failures() const { return !has_warnings_; }

 private:
  struct Group {
    std::string trouble;
    std::vector<std::string> first_names;
    size_t count;
  };
  void add_to(const std::string& trouble, const std::string& name);

  std::vector<Group> groups_;
  size_t meshes_ = 0;
  bool has_warnings_ = false;
};

}  // namespace sdfbake
