"""How long a search by meaning takes."""

import os
import subprocess
import time

import model
import samples
from scratch import scratch
from speed import WORK, Case, process, searcher, time_in_turns, yardsticks

# It shares no word with the sample memories.
QUERY = "warum bricht der Zwischenspeicher nach einer Auslieferung"
RUNS = 21


def main() -> None:
    with scratch() as folder:
        os.environ["PATH"] = f"{model.LORE.parent}{os.pathsep}{os.environ['PATH']}"
        repo = folder / "usual"
        samples.repository(repo, files=10_000, commits=200, memories=100)
        model.enable(folder)
        started = time.perf_counter()
        model.enable(repo)
        print(f"embedding 100 memories: {time.perf_counter() - started:.1f} s")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["lore", "mcp", "serve"], cwd=repo, **pipes) as server:
            cases = [
                *yardsticks(repo),
                Case("search that words answer", WORK, process(repo, "lore|search|cache", "[")),
                Case(
                    "search by meaning", None, process(repo, f"lore|search|{QUERY}", "by meaning")
                ),
                Case("MCP search by meaning", None, searcher(server, QUERY)),
            ]
            time_in_turns(cases, RUNS)
            server.stdin.close()


if __name__ == "__main__":
    main()
