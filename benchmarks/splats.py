"""Times `footwork scene` on three million splats in each format. Rewrites docs/scenes.md's table.

    python -m benchmarks.splats

It exits with 1 if a floor is missed.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scipy.spatial.transform import Rotation

from benchmarks.runs import ROOT, Rows, run_benchmarks
from tests import made_splats as made

SPLATS, TILT_DEG = 3_000_000, 15.0
MOST_SECONDS, MOST_GB, MOST_ERROR_DEG = 30.0, 3.0, 0.2
FORMATS = {
    "`.ply`, with all harmonics": ("yard.ply", lambda splats: made.ply(splats, harmonics=45)),
    "Compressed `.ply`": ("yard.ply", made.compressed_ply),
    "`.splat`": ("yard.splat", made.dot_splat),
    "`.spz` 3": ("yard.spz", made.spz),
    "`.spz` 4": ("yard.spz", lambda splats: made.spz(splats, 4)),
    "`.sog`": ("yard.sog", made.WRITERS["v2.sog"]),
}
# The command, and then its own peak. On Linux, `ru_maxrss` would include this process's.
_MEASURED = """
import json, pathlib, sys, time, psutil
from trainer.cli.main import main
code = main(sys.argv[1:])
if sys.platform == "linux":
    peak = 1024 * int(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
elif sys.platform == "win32":
    peak = psutil.Process().memory_info().peak_wset
else:
    import resource
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps([peak, time.process_time()]), file=sys.stderr)
sys.exit(code)
"""


def loading() -> Rows:
    tilted = Rotation.from_euler("y", TILT_DEG, degrees=True).apply(made.yard(SPLATS))
    splats = made.splats_at(made.y_down(tilted))
    for title, (name, write) in FORMATS.items():
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / name
            file_bytes = file.write_bytes(write(splats))
            command = [sys.executable, "-c", _MEASURED, "scene", str(file), "--json"]
            command += ["--collision", "heightfield", "-o", str(file.with_suffix(".scene"))]
            began = time.perf_counter()
            done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
            seconds = time.perf_counter() - began
        peak_bytes, cpu_seconds = json.loads(done.stderr.splitlines()[-1])
        error_deg = abs(json.loads(done.stdout)["tilt_deg"] - TILT_DEG)
        row = {
            "Format": title,
            "File, MB": f"{file_bytes / 1e6:.0f}",
            "Seconds": f"{seconds:.1f}",
            "CPU seconds": f"{cpu_seconds:.1f}",
            "Peak memory, GB": f"{peak_bytes / 1e9:.2f}",
            "Error of the tilt": f"{error_deg:.3f}°",
        }
        is_light = seconds < MOST_SECONDS and peak_bytes < 1e9 * MOST_GB
        yield row, is_light and error_deg < MOST_ERROR_DEG


if __name__ == "__main__":
    sys.exit(run_benchmarks("scenes.md", [loading], __doc__))
