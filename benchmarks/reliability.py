"""Tries to lose a run. Rewrites the tables of docs/reliability.md.

python -m benchmarks.reliability [kills] [disks] [tenfold] [memory]

It needs Linux, 'footwork setup-stock' for the stand-in editors, and for `disks` the right to
mount a tmpfs. `memory` takes an hour. It exits with 1 if a floor is missed.
"""

import sys

from benchmarks.long_run import memory
from benchmarks.mishaps import disks, kills
from benchmarks.runs import run_benchmarks
from benchmarks.tenfold import tenfold

if __name__ == "__main__":
    sys.exit(run_benchmarks("reliability.md", [kills, disks, tenfold, memory], __doc__))
