"""launch.py COMMAND...: runs it, then prints its wall time in ms and its peak memory in KiB as a last line.

A child's peak memory starts at its parent's. So the benchmark, which holds large meshes, starts each command through
this small process. Its own size, a few megabytes, is the least that can be measured.
"""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\n{(time.perf_counter() - start) * 1000} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
