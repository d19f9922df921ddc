"""launch.py SECONDS COMMAND...: runs it, then prints its wall time in ms and its peak memory in KiB as a last line.

The command is killed after SECONDS, unless that is 0.

A child's peak memory starts at its parent's. So the benchmark, which holds large meshes, starts each command through
this small process. Its own size, a few megabytes, is the least that can be measured.
"""

import os
import signal
import sys
import time

limit_s, *command = sys.argv[1:]
start = time.perf_counter()
child = os.posix_spawn(command[0], command, os.environ)
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
signal.setitimer(signal.ITIMER_REAL, float(limit_s))
_, status, usage = os.wait4(child, 0)
wall_ms = (time.perf_counter() - start) * 1000
signal.setitimer(signal.ITIMER_REAL, 0)
print(f"\n{wall_ms} {usage.ru_maxrss}")
code = os.waitstatus_to_exitcode(status)
sys.exit(code if code >= 0 else 128 - code)
