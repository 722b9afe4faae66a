"""Time a warm search of 100 projects with 50 memories each."""

import os
import sys
import time
from pathlib import Path

import samples
from scratch import git, scratch, store_of
from speed import QUERY, Case, command_runner, time_in_turns

PROJECTS = 100
MEMORIES = 50
RUNS = 11


def main() -> None:
    with scratch() as folder:
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        for number in range(PROJECTS):
            repo = folder / f"project{number}"
            git(folder, "init", repo)
            samples.write_store(store_of(repo), MEMORIES, [])
        time.sleep(2)  # Until then, the files are too new for their times to be trusted.
        search = command_runner(folder, f"lore|search|--all|{QUERY}", "project")
        started = time.perf_counter()
        search()
        print(f"the first search: {time.perf_counter() - started:.1f} s")
        time_in_turns([Case("search --all", None, search)], RUNS)


if __name__ == "__main__":
    main()
