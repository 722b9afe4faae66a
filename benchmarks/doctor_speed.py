"""Time `lore doctor` on the public clones, and on made-up histories with renames.

python benchmarks/doctor_speed.py build/clones
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import data
from scratch import git, scratch, store_of

LORE = Path(sys.executable).with_name("lore")
FILES = 2000
MEMORIES = 200


def clone_public(label: dict, clone: Path, repository: Path) -> None:
    """Clone a public repository, and give it the label's store."""
    options = ["--shared", "--no-checkout"]
    git(repository.parent, "-c", "safe.directory=*", "clone", *options, clone, repository)
    data.unpack_store(label, clone, repository)


def generate_history(repository: Path, commits: int) -> None:
    """Create a repository with a long history, and a store that mentions its first paths.

    Each commit edits three files. Every tenth also moves five files and edits them.
    """
    seeded = random.Random(0)
    paths = [f"src/part{n % 20}/unit{n % 97}/file{n}.py" for n in range(FILES)]
    first_paths = list(paths)
    texts = ["".join(f"x = {seeded.random()}\n" for _ in range(60)) for _ in paths]
    stream = []
    for number in range(commits):
        stream.append(f"commit refs/heads/main\ncommitter a <a@example.com> {number} +0000\n")
        stream.append("data 0\n")
        edited = seeded.sample(range(FILES), 3)
        if number == 0:
            edited = list(range(FILES))
        elif number % 10 == 0:
            for n in seeded.sample(range(FILES), 5):
                stream.append(f"D {paths[n]}\n")
                paths[n] = f"src/part{n % 20}/moved/file{n}_{number}.py"
                edited.append(n)
        for n in edited:
            texts[n] += f"y = {number}\n"
            stream.append(f"M 644 inline {paths[n]}\ndata {len(texts[n])}\n{texts[n]}\n")
    git(repository.parent, "init", repository)
    git(repository, "fast-import", stdin="".join(stream).encode())
    git(repository, "repack", "-adf")
    store = store_of(repository)
    store.mkdir(parents=True)
    for n in range(MEMORIES):
        # A path that never existed makes the doctor read the whole history.
        body = f"See {first_paths[n]} and src/never/was{n}.py.\n"
        (store / f"memory{n}.md").write_text(body)
    (store / "MEMORY.md").write_text("".join(f"- [{n}](memory{n}.md)\n" for n in range(MEMORIES)))


def timed(repository: Path) -> tuple[float, dict]:
    """Run the doctor, and return the seconds that it took and its report."""
    started = time.perf_counter()
    command = [LORE, "doctor", "--format", "json"]
    done = subprocess.run(command, cwd=repository, capture_output=True, check=False)
    return time.perf_counter() - started, json.loads(done.stdout)


def measure(name: str, repository: Path, runs: int) -> None:
    # The doctor writes nothing, so it builds a temporary mirror until a command has saved one.
    first, report = timed(repository)
    subprocess.run([LORE, "memories"], cwd=repository, capture_output=True, check=True)
    seconds = [timed(repository)[0] for _ in range(runs)]
    commits = int(git(repository, "rev-list", "--count", "--first-parent", "HEAD"))
    memories = sum(store["count"] for store in report["stores"])
    kinds = Counter(finding["kind"] for finding in report["findings"])
    cut = any("not checked" in finding["problem"] for finding in report["findings"])
    print(
        f"{name:36}{commits:6} commits{memories:5} memories{statistics.median(seconds):6.2f} s",
        f"({first:.2f} s without a mirror)",
        f"cut: {cut}",
        dict(kinds),
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    clones = data.clone_all(arguments.clones)
    labels = {}
    for name in ("commits", "questions", "stores"):
        labels |= {one["repo"]: one for one in data.labels(name) if "store_at" in one}
    with scratch() as folder:
        for name, label in labels.items():
            repository = folder / name.replace("/", "+")
            clone_public(label, clones[name], repository)
            measure(name, repository, arguments.runs)
        for commits in (2000, 5000):
            repository = folder / f"made-up-{commits}"
            generate_history(repository, commits)
            measure("made up", repository, arguments.runs)


if __name__ == "__main__":
    main()
