#include "app/warm_up.hpp"

#include <algorithm>

#include "core/os/cores.hpp"
#include "core/os/machine.hpp"
#include "core/support/buffer.hpp"
#include "core/support/parallel.hpp"
#include "core/support/spare_pages.hpp"

namespace sdfbake {

void warm_up(std::span<const std::string> words) {
  const auto may_limit = [](const std::string& word) {
    return word.starts_with("--threads") || word.starts_with("--max-memory") ||
           word.starts_with("--config");
  };
  if (std::ranges::any_of(words, may_limit) || free_address_space_bytes() != UINT64_MAX) return;
  if (default_thread_count() == 1) return;
  start_on_another_core([] {
    constexpr int kPagesOfASmallBake = 4;
    start_scheduler();
    if (free_memory_bytes() >= kAmpleBytes) add_spare_pages(kPagesOfASmallBake);
  });
}

}  // namespace sdfbake
