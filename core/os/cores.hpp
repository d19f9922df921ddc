// Linux often starts a thread on its creator's core, and leaves the two there for ten milliseconds
// while other cores idle. That is half of a small bake.
#pragma once

namespace sdfbake {

// Notes the calling thread's core as taken.
void take_core();

// The same, but if that core is taken the thread first moves to one that is not. Its affinity mask
// is then as it was, so the kernel may move it again.
void take_free_core();

}  // namespace sdfbake
