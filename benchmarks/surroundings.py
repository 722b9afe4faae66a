"""Measure the time and peak RAM of small jobs in large surroundings, such as 200,000 refs."""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import samples
from scratch import git, scratch, store_of

HOOK_SECONDS = 2
SET_UP_SECONDS = 3
SWITCH = ["lore-post-checkout", "a", "b", "1"]
SUMMARY = "about this branch"
MESSAGE = ".git/COMMIT_EDITMSG"
# How many hook runs a large memory may take to be listed.
MAX_HOOK_RUNS = 20

# Commands run under a fresh parent, because a child's peak RAM starts from its parent's.
_TIMER = """\
import json, resource, subprocess, sys, time
started = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
seconds = time.perf_counter() - started
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps([seconds, peak, done.returncode, done.stdout.decode(errors="replace")]))
"""
# This sends the given number of searches to a new server at once, and prints how many had results.
_CALLER = """\
import json, subprocess, sys
server = subprocess.Popen(["lore", "mcp", "serve"], stdin=-1, stdout=-1, text=True)
def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
send(id=0, method="initialize", params=hello | {"clientInfo": {"name": "bench", "version": "0"}})
server.stdout.readline()
send(method="notifications/initialized")
calls = range(1, int(sys.argv[1]) + 1)
search = {"name": "lore_search_memories", "arguments": {"query": "release cache"}}
for number in calls:
    send(id=number, method="tools/call", params=search)
print(sum("snippet" in server.stdout.readline() for _ in calls), "answered")
server.communicate()
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def timed(repo: Path, command: list[str]) -> Run:
    """Run a command, and return its time, peak RAM and output. Exit if it fails."""
    answer = subprocess.check_output([sys.executable, "-c", _TIMER, *command], cwd=repo)
    seconds, peak, status, output = json.loads(answer)
    if status:
        raise SystemExit(f"{command} failed: {output}")
    if sys.platform == "darwin":
        peak /= 1024  # macOS counts bytes, where Linux counts kilobytes.
    return Run(seconds, peak / 1024, output)


class Table:
    """Prints a row for each measurement, and remembers whether any failed."""

    def __init__(self, runs: int) -> None:
        self.runs = runs
        self.complete = True
        print(f"{'':56}{'s':>7}{'MB':>7}{'at most':>9}")

    def measure(
        self,
        label: str,
        repo: Path,
        command: list[str],
        shows: str,
        goal: int | None = None,
        prepare: Callable[[], object] = lambda: None,
    ) -> None:
        """Time a command and print its row, calling `prepare` before each run.

        `shows` must be in the output, so that a run that skips its work is never timed.
        """
        runs = []
        for _ in range(self.runs):
            prepare()
            run = timed(repo, command)
            if shows not in run.output:
                self.fail(label, f"did not show {shows!r}: {run.output[-200:]!r}")
                return
            runs.append(run)
        self.row(label, runs, goal)

    def row(self, label: str, runs: list[Run], goal: int | None) -> None:
        seconds = median(run.seconds for run in runs)
        megabytes = max(run.megabytes for run in runs)
        line = f"{label:56}{seconds:7.2f}{megabytes:7.0f}{goal or '':>9}"
        if goal and seconds > goal:
            line += "  MISSED"
        print(line.rstrip(), flush=True)

    def fail(self, label: str, reason: str) -> None:
        self.complete = False
        print(f"{label:56}FAILED: {reason}", flush=True)


def _repository(folder: Path, memories: int = 20) -> Path:
    repo = folder / "widget"
    samples.repository(repo, files=1000, commits=2, memories=memories)
    timed(repo, ["lore", "memories", "--brief"])
    return repo


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _claude_json(repo: Path, megabytes: int) -> None:
    """Write a `~/.claude.json` that is mostly other projects' prompts, as after long use."""
    history = [{"display": samples.sentence(), "pastedContents": {}} for _ in range(115)]
    project = {"history": history, "hasTrustDialogAccepted": True}
    size = len(json.dumps({"projects": {"": project}}, indent=2))
    projects = {f"/home/u/p{number}": project for number in range(megabytes * 10**6 // size)}
    projects[str(repo)] = {"hasTrustDialogAccepted": True}
    _write(Path.home() / ".claude.json", json.dumps({"projects": projects}, indent=2))


def many_worktrees(table: Table, folder: Path) -> None:
    repo = _repository(folder)
    for agent in "abcde":
        _write(repo / f".claude/agent-memory/{agent}/fact-{agent}.md", samples.sentence())
    git(repo, "add", ".claude")
    git(repo, "commit", "-m", "memories")
    for number in range(19):
        git(repo, "worktree", "add", folder / f"tree{number}")
    _claude_json(repo, 5)
    label = "5 MB ~/.claude.json, 20 worktrees"
    table.measure(f"{label}: memories", repo, ["lore", "memories", "--brief"], "fact-a")
    table.measure(f"{label}: hook", repo, SWITCH, SUMMARY, HOOK_SECONDS)


def many_refs(table: Table, folder: Path) -> None:
    repo = _repository(folder)
    git(repo, "pack-refs", "--all")
    head = git(repo, "rev-parse", "HEAD").decode().strip()
    with open(repo / ".git/packed-refs", "a") as file:
        file.writelines(f"{head} refs/tags/build-{number:07}\n" for number in range(200_000))
    table.measure("200,000 packed refs: hook", repo, SWITCH, SUMMARY, HOOK_SECONDS)


def large_blob(table: Table, folder: Path) -> None:
    repo = _repository(folder)
    with open(repo / "data.bin", "wb") as file:
        file.truncate(300 * 2**20)
    git(repo, "-c", "core.bigFileThreshold=1m", "add", "data.bin")
    git(repo, "commit", "-m", "data")
    table.measure("300 MB packed blob: hook", repo, SWITCH, SUMMARY, HOOK_SECONDS)


def many_codex_folders(table: Table, folder: Path) -> None:
    repo = _repository(folder)
    summaries = Path.home() / ".codex/memories_v2/rollout_summaries"
    for number in range(3000):
        head = f"thread_id: t{number}\nupdated_at: 2026-01-01T00:00:00+00:00\n"
        head += f"cwd: /home/u/.codex/worktrees/{number % 1500}/other\ngit_branch: main\n"
        body = "\n".join(samples.sentence() for _ in range(25))
        _write(summaries / f"s{number}.md", f"{head}\n# Task {number}\n{body}")
    removed = {f"{repo}/.claude/worktrees/w{number}": "" for number in range(500)}
    _write(repo / ".git/lore/checkouts.json", json.dumps({str(repo): ""} | removed))
    timed(repo, ["lore", "memories", "--brief"])
    label = "1,500 Codex folders, 500 removed worktrees"
    table.measure(f"{label}: memories", repo, ["lore", "memories", "--brief"], "note-0")
    table.measure(f"{label}: hook", repo, SWITCH, SUMMARY, HOOK_SECONDS)


def cold_mirror(table: Table, folder: Path) -> None:
    repo = _repository(folder, memories=300)

    def empty_cache() -> None:
        shutil.rmtree(Path.home() / ".cache/lore")

    for label, calls in (("one MCP call", 1), ("four MCP calls at once", 4)):
        command = [sys.executable, "-c", _CALLER, str(calls)]
        label = f"new server, cold mirror: {label}"
        table.measure(label, repo, command, f"{calls} answered", prepare=empty_cache)


def large_claude_json(table: Table, folder: Path) -> None:
    repo = _repository(folder)
    _claude_json(repo, 50)
    label = "50 MB ~/.claude.json"
    connect = ["lore", "connect", "claude"]
    remove = [*connect, "--remove"]

    def connected() -> None:
        timed(repo, connect)

    def disconnected() -> None:
        timed(repo, remove)

    table.measure(f"{label}: connect", repo, connect, ".claude.json", SET_UP_SECONDS, disconnected)
    table.measure(f"{label}: doctor", repo, ["lore", "doctor"], "connected", SET_UP_SECONDS)
    table.measure(f"{label}: disconnect", repo, remove, ".claude.json", SET_UP_SECONDS, connected)


def verbose_commit(table: Table, folder: Path) -> None:
    repo = _repository(folder)
    scissors = "# ------------------------ >8 ------------------------\n"
    diff = "".join(f"+{number}\n" for number in range(4_000_000))

    def as_git_leaves_it() -> None:
        _write(repo / MESSAGE, samples.COMMIT_TEMPLATE + scissors + diff)

    command = ["sh", "-c", f"lore-prepare-commit-msg {MESSAGE} && head -c 9999 {MESSAGE}"]
    label = "34 MB message of commit -v: hook"
    table.measure(label, repo, command, "|lore|", HOOK_SECONDS, as_git_leaves_it)


def large_memory(table: Table, folder: Path) -> None:
    repo = _repository(folder)
    seeded = random.Random(1)
    lines = []
    for number in range(27_000):
        job = uuid.UUID(int=seeded.getrandbits(128))
        lines.append(f"- {job} src/mod{seeded.randrange(9999)}/file_{number}.py failed\n")
    _write(store_of(repo) / "log.md", "".join(lines))
    label = "new 1.9 MB memory"
    runs = []
    for _ in range(MAX_HOOK_RUNS):
        runs.append(timed(repo, SWITCH))
        if "21 memories" in runs[-1].output:
            slowest = max(runs, key=lambda run: run.seconds)
            table.row(f"{label}: slowest of {len(runs)} hooks to list it", [slowest], HOOK_SECONDS)
            return
    table.fail(label, f"{MAX_HOOK_RUNS} hook runs did not list it")


def held_lock(table: Table, folder: Path) -> None:
    import fcntl

    repo = _repository(folder)
    timed(repo, ["lore", "hooks", "install"])

    def stage_again() -> None:
        git(repo, "reset", "--soft", "HEAD~")

    git(repo, "-c", "core.hooksPath=/dev/null", "commit", "-m", "change")
    # Hold the lock as another lore process would if it were stopped with Ctrl-Z.
    descriptor = os.open(repo / ".git/lore", os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        command = ["git", "commit", "-m", "change"]
        label = "another lore holds the lock: git commit"
        table.measure(label, repo, command, "lore:", HOOK_SECONDS, stage_again)
    finally:
        os.close(descriptor)


CASES = [
    many_worktrees,
    many_refs,
    large_blob,
    many_codex_folders,
    cold_mirror,
    large_claude_json,
    verbose_commit,
    large_memory,
    held_lock,
]


def measure(runs: int = 3, only: str = "") -> None:
    """Run the cases whose names contain `only`, with the `lore` that is first on PATH."""
    table = Table(runs)
    for case in CASES:
        if only in case.__name__:
            with scratch() as folder:
                case(table, folder)
    if not table.complete:
        raise SystemExit("some cases did not do their work")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="a part of a case's name, such as refs")
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    measure(arguments.runs, arguments.only)


if __name__ == "__main__":
    main()
