#include "app/warm_up.hpp"

#include "core/os/cores.hpp"
#include "core/os/machine.hpp"
#include "core/support/buffer.hpp"
#include "core/support/parallel.hpp"
#include "core/support/spare_pages.hpp"

namespace sdfbake {

void warm_up(const ContextOptions& options) {
  if (options.max_memory_bytes || free_address_space_bytes() != UINT64_MAX) return;
  if ((options.threads ? *options.threads : default_thread_count()) == 1) return;
  start_on_another_core([] {
    constexpr int kPagesOfASmallBake = 4;
    start_scheduler();
    if (free_memory_bytes() >= kAmpleBytes) add_spare_pages(kPagesOfASmallBake);
  });
}

}  // namespace sdfbake
