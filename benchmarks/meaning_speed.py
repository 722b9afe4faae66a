"""Time a search by meaning."""

import os
import subprocess
import time

import model
import samples
from scratch import scratch
from speed import WORK, Case, command_runner, mcp_searcher, reference_cases, time_in_turns

# The query shares no word with the sample memories.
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
                *reference_cases(repo),
                Case(
                    "search that words answer", WORK, command_runner(repo, "lore|search|cache", "[")
                ),
                Case(
                    "search by meaning",
                    None,
                    command_runner(repo, f"lore|search|{QUERY}", "by meaning"),
                ),
                Case("MCP search by meaning", None, mcp_searcher(server, QUERY)),
            ]
            time_in_turns(cases, RUNS)
            server.stdin.close()


if __name__ == "__main__":
    main()
