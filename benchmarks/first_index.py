"""Measure the time and RAM of a first search, which has to index every memory."""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import samples
from scratch import scratch, store_of

CHECKOUT = Path(__file__).resolve().parent.parent
RUNS = 3
PRE_COMMIT = Path(sys.executable).with_name("pre-commit")
# The search runs under a fresh parent, because a child's peak RAM starts from its parent's.
TIMER = """\
import resource, subprocess, sys, time
started = time.perf_counter()
command = [sys.executable, "-m", "lore_hooks", "search", "cache"]
subprocess.run(command, capture_output=True, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def search_from_nothing(repo: Path) -> tuple[float, float]:
    """Search with no mirror or history, and return the seconds and the peak megabytes of RAM."""
    for folder in (".cache/lore", ".local/state/lore"):
        shutil.rmtree(Path.home() / folder, ignore_errors=True)
    command = ["env", f"PYTHONPATH={CHECKOUT}", sys.executable, "-c", TIMER]
    seconds, peak = map(float, subprocess.check_output(command, cwd=repo).split())
    # macOS counts bytes, where Linux counts kilobytes.
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def milliseconds(*command: str | Path) -> float:
    """Return the median time of another program, to set beside lore's."""
    durations = []
    for _ in range(RUNS):
        started = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        durations.append(time.perf_counter() - started)
    return median(durations) * 1000


def measure_store(folder: Path, memories: int) -> float:
    """Print the figures for a store of this size, and return the median seconds."""
    repo = folder / str(memories)
    samples.repository(repo, files=1000, commits=2, memories=memories)
    durations = []
    for _ in range(RUNS):
        seconds, peak = search_from_nothing(repo)
        durations.append(seconds)
    disk = sum(path.stat().st_size for path in Path.home().glob(".cache/lore/*")) / 2**20
    sizes = f"{peak:.0f} MB in RAM, {disk:.0f} MB on disk"
    print(f"first index of {memories}: {median(durations):.2f} s, {sizes}")
    print(f"  grep -r of the store: {milliseconds('grep', '-r', 'cache', store_of(repo)):.0f} ms")
    print(f"  pre-commit --version: {milliseconds(PRE_COMMIT, '--version'):.0f} ms")
    return median(durations)


def measure() -> None:
    with scratch() as folder:
        small = measure_store(folder, 500)
        large = measure_store(folder, 5000)
    print(f"ten times the memories took {large / small:.1f} times as long (at most 12)")


if __name__ == "__main__":
    measure()
