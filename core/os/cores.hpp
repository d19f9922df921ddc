// Linux often starts a thread on its creator's core, and leaves the two there for ten milliseconds
// while other cores idle. That is half of a small bake.
#pragma once

namespace sdfbake {

// Notes the calling thread's core as taken.
void take_core();

// The same, but if that core is taken the thread first moves to one that is not. Its affinity mask
// is then as it was, so the kernel may move it again.
void take_free_core();

// Starts optional work that nobody waits for, on any core but the caller's. It is left undone if
// there is no other core or no thread to be had, and ends silently if it throws.
void start_on_another_core(void (*work)());

}  // namespace sdfbake
