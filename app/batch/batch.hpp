// Runs items side by side within the memory budget, and reports them in their order.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/batch/items.hpp"
#include "app/commands/command.hpp"
#include "app/report/report.hpp"

namespace sdfbake {

// What an item gets from the batch.
struct BatchSlot {
  const BatchItem& item;
  size_t items_left;  // this one and those after it
  // Waits until the item may take this much memory. Call it once, before the large work.
  std::function<void(double bytes)> reserve;
};

struct BatchWork {
  // Fills in the report, or throws. It may be called again for an item that ran out of memory
  // beside others, and then runs alone.
  std::function<void(const BatchSlot&, Report&)> run;
  // Called for one item at a time, after its warnings and its error have been logged. `counter` is
  // such as "[2/7] ", or empty for a single item.
  std::function<void(const BatchItem&, const Report&, const std::string& counter)> print;
  std::string done;  // the summary's word for an item that went well; empty for no summary
  const char* things = "meshes";  // what the items are
};

// Shares the current scope's threads and memory among the items. Returns the highest of the items'
// exit codes.
Exit run_batch(const std::vector<BatchItem>& items, const BatchWork& work);

}  // namespace sdfbake
