#include "app/commands/devices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/backends.hpp"
#include "app/report/console.hpp"
#include "app/report/json.hpp"
#include "core/support/memory_budget.hpp"
#include "core/support/parallel.hpp"
#include "core/support/text.hpp"

namespace sdfbake {
namespace {

class DevicesCommand : public Command {
 public:
  void declare(Parser& /*parser*/) override {}

  Exit run(const Common& common) override {
    const std::vector<std::string> sets = cpu_instruction_sets();
    const GpuList list = list_gpus();
    if (common.json) {
      print_cpu_json(thread_count(), sets, memory_limit_bytes());
    } else {
      print_result(fmt::format("cpu: {} threads, {} free, instructions: {}", thread_count(),
                               size_text(memory_limit_bytes()), fmt::join(sets, " ")));
      if (list.gpus.empty()) print_result("cuda: no GPU: " + list.why_none);
    }
    for (const Gpu& gpu : list.gpus) {
      if (common.json) {
        print_gpu_json(gpu);
      } else {
        print_result(fmt::format("cuda {}: {}, sm_{}, {}", gpu.number, gpu.name,
                                 gpu.compute_capability, size_text(gpu.memory_bytes)));
      }
    }
    return Exit::kSuccess;
  }
};

}  // namespace

std::unique_ptr<Command> make_devices_command() { return std::make_unique<DevicesCommand>(); }

}  // namespace sdfbake
