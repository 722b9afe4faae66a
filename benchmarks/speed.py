"""Time whole lore processes from an installed wheel, and compare the medians with the budget."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import first_index
import samples
import surroundings
from scratch import git, scratch, store_of

CHECKOUT = Path(__file__).resolve().parent.parent
QUERY = "why does the release cache break the worker"
SEARCH = f"lore|search|{QUERY}"
SWITCH = "lore-post-checkout|a|b|1"
FILE_CHECKOUT = "lore-post-checkout|a|b|0"
MESSAGE = "lore-prepare-commit-msg|.git/COMMIT_EDITMSG"
ROUTES = {
    "no hook": "git|status",
    "plain git": "lore|hooks|install",
    "prek": "prek|install|-t|post-checkout",
    "pre-commit": "pre-commit|install|-t|post-checkout",
}
WATCHED_FILE = "src/p0/m0/file7.py"
MEMORY_BODY = "Keep the retry count odd."
HOOKS_CONFIG = """\
repos:
- repo: local
  hooks:
  - {id: lore, name: lore, entry: lore-post-checkout, language: system, stages: [post-checkout],
     always_run: true, pass_filenames: false, verbose: true}
"""


@dataclass(frozen=True)
class Budget:
    """A limit of `multiple` times the case labelled `of`, or `multiple` seconds if that is None."""

    multiple: float
    of: str | None = None


PYTHON = "python -c pass"
PRE_COMMIT = "pre-commit --version"
IDLE = Budget(2.5, PYTHON)
WORK = Budget(1.3, PRE_COMMIT)
HUGE = Budget(0.5)


@dataclass(frozen=True)
class Case:
    label: str
    budget: Budget | None
    run: Callable[[], object]


def command_runner(folder: Path, command: str, shows: str = "") -> Callable[[], None]:
    """Return a function that runs `command`, whose words are separated by `|`.

    `shows` must be in the output, so that a run that skips its work is never timed.
    """

    def run() -> None:
        done = subprocess.run(command.split("|"), cwd=folder, capture_output=True, check=True)
        if shows.encode() not in done.stdout + done.stderr:
            raise SystemExit(f"{command} did not show {shows!r}: {done.stderr.decode()}")
        if b"only words were searched" in done.stderr:
            raise SystemExit(f"{command} needed the model, which is absent")

    return run


def reference_cases(folder: Path) -> list[Case]:
    """Return the cases that the budgets are multiples of."""
    return [
        Case(PYTHON, None, command_runner(folder, "python|-c|pass")),
        Case(PRE_COMMIT, None, command_runner(folder, "pre-commit|--version")),
    ]


def grep_case(label: str, store: Path) -> Case:
    """Return a plain search of a store's files for one word, to set beside lore's."""
    return Case(label, None, command_runner(store, "grep|-r|cache|.", "note-"))


def commit_hook(repo: Path) -> Callable[[], None]:
    """Return a function that runs the commit hook and checks that it showed a memory."""
    message = repo / ".git/COMMIT_EDITMSG"
    hook = command_runner(repo, f"lore-prepare-commit-msg|{message}")

    def run() -> None:
        message.write_text(samples.COMMIT_TEMPLATE)
        hook()
        if "|lore|" not in message.read_text():
            raise SystemExit("the commit hook showed nothing")

    return run


def agent_hook(repo: Path, tool: str, *, shows_memory: bool, **given: str) -> Callable[[], None]:
    """Return a function that runs the agent hook on one tool call and checks its output.

    Each run is a new conversation, because a memory is shown only once in each.
    """
    command = ["lore-agent-hook", "--for", "claude"]
    event = {
        "hook_event_name": "PostToolUse",
        "cwd": str(repo),
        "tool_name": tool,
        "tool_input": given,
    }

    def run() -> None:
        stdin = json.dumps(event | {"session_id": str(uuid.uuid4())}).encode()
        done = subprocess.run(command, cwd=repo, input=stdin, capture_output=True, check=True)
        # The hook exits 0 whatever happens, so only its output tells of a fault.
        if done.stderr or (MEMORY_BODY.encode() in done.stdout) != shows_memory:
            raise SystemExit(f"the agent hook went wrong on {tool}: {done.stdout + done.stderr}")

    return run


def guard_hook(repo: Path, command: str, *, refuses: bool = False) -> Callable[[], None]:
    """Return a function that runs the guard on one shell command, in a new conversation."""
    event = {
        "hook_event_name": "PreToolUse",
        "cwd": str(repo),
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }

    def run() -> None:
        stdin = json.dumps(event | {"session_id": str(uuid.uuid4())}).encode()
        hook = ["lore-agent-hook", "--for", "claude"]
        done = subprocess.run(hook, cwd=repo, input=stdin, capture_output=True, check=True)
        if done.stderr or (b'"deny"' in done.stdout) != refuses:
            raise SystemExit(f"the guard went wrong on {command}: {done.stdout + done.stderr}")

    return run


def agent_cases(folder: Path) -> list[Case]:
    repo = folder / "agent"
    ruled = folder / "ruled"
    path = str(repo / WATCHED_FILE)
    code = samples.sentence()
    read = agent_hook(repo, "Read", shows_memory=True, file_path=path)
    edit = agent_hook(repo, "Edit", shows_memory=True, file_path=path, new_string=code)
    other = agent_hook(repo, "WebSearch", shows_memory=False, query=QUERY)
    return [
        Case("agent hook: a read that shows a memory", WORK, read),
        Case("agent hook: an edit that shows a memory", WORK, edit),
        Case("agent hook: an event of no interest", IDLE, other),
        Case("guard: a project with no rules", IDLE, guard_hook(repo, "git push")),
        Case("guard: a command that breaks no rule", WORK, guard_hook(ruled, "git status")),
        Case("guard: a refusal", WORK, guard_hook(ruled, "git push", refuses=True)),
    ]


def worktree_cases(folder: Path) -> list[Case]:
    tree = folder / "usual-worktree"
    rebasing = folder / "rebasing-worktree"
    # Git sets GIT_DIR like this when it starts a hook in a linked worktree.
    in_rebase = f"env|GIT_DIR={folder}/rebasing/.git/worktrees/{rebasing.name}|{MESSAGE}|message"
    other = agent_hook(tree, "WebSearch", shows_memory=False, query=QUERY)
    return [
        Case("worktree: file checkout", IDLE, command_runner(tree, FILE_CHECKOUT)),
        Case("worktree: rebase step, commit hook", IDLE, command_runner(rebasing, in_rebase)),
        Case("worktree: agent hook, an event of no interest", IDLE, other),
    ]


def cases_without_memories(folder: Path) -> list[Case]:
    empty = folder / "empty"
    tree = folder / "empty-worktree"
    read = agent_hook(empty, "Read", shows_memory=False, file_path=str(empty / WATCHED_FILE))
    read_in_tree = agent_hook(tree, "Read", shows_memory=False, file_path=str(tree / WATCHED_FILE))
    return [
        *reference_cases(empty),
        Case("no memories: checkout hook", WORK, command_runner(empty, SWITCH)),
        Case("no memories: commit hook", WORK, command_runner(empty, MESSAGE)),
        Case("no memories: agent hook, a read", WORK, read),
        Case("no memories: agent hook, a read in a worktree", WORK, read_in_tree),
    ]


def mcp_searcher(server: subprocess.Popen, query: str = QUERY) -> Callable[[], None]:
    """Return a function that searches over raw JSON-RPC, so that no client library is timed."""

    def send(method: str, **message: object) -> None:
        server.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **message}) + "\n")
        server.stdin.flush()

    def search() -> None:
        call = {"name": "lore_search_memories", "arguments": {"query": query}}
        send("tools/call", id=1, params=call)
        if "snippet" not in server.stdout.readline():
            raise SystemExit("the search found nothing")

    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    send("initialize", id=0, params=hello | {"clientInfo": {"name": "bench", "version": "0"}})
    server.stdout.readline()
    send("notifications/initialized")
    return search


def cases(folder: Path, search: Callable[[], None]) -> list[Case]:
    usual = folder / "usual"
    rebasing = folder / "rebasing"
    no_change = command_runner(folder / "unchanged", SWITCH, "memories for")
    behind = command_runner(folder / "behind", SWITCH, "memories for")
    check = command_runner(folder / "ruled", "lore|check", "No rule is broken (2 checked)")
    brief = command_runner(folder / "checked-out", "lore|brief", "## This branch")
    return [
        *reference_cases(usual),
        Case("file checkout", IDLE, command_runner(usual, FILE_CHECKOUT)),
        Case("switch to a detached HEAD", WORK, command_runner(rebasing, SWITCH)),
        Case("rebase step: commit hook", IDLE, command_runner(rebasing, f"{MESSAGE}|message")),
        *worktree_cases(folder),
        Case("lore memories", WORK, command_runner(usual, "lore|memories", "Memories for")),
        Case("lore search", WORK, command_runner(usual, SEARCH, "[project]")),
        grep_case("grep -r of the store", store_of(usual)),
        Case("lore context", WORK, command_runner(usual, "lore|context", "- [")),
        Case("lore brief", WORK, brief),
        Case("lore check, three staged files", WORK, check),
        Case("summary of a branch with no change of its own", WORK, no_change),
        Case("the same, 50 commits behind the default branch", WORK, behind),
        Case("branch summary", WORK, command_runner(usual, SWITCH, "about this branch")),
        Case("commit hook, three staged files", WORK, commit_hook(usual)),
        Case("MCP search on a running server", WORK, search),
        *agent_cases(folder),
    ]


def large_cases(folder: Path) -> list[Case]:
    huge = folder / "huge"
    found = [
        Case(
            "lore search, 5,000 memories",
            None,
            command_runner(folder / "full", SEARCH, "[project]"),
        ),
        grep_case("grep -r of 5,000 memories", store_of(folder / "full")),
        Case(
            "huge repository: branch summary",
            HUGE,
            command_runner(huge, SWITCH, "about this branch"),
        ),
        Case("huge repository: commit hook", HUGE, commit_hook(huge)),
    ]
    for route in ROUTES:
        command = command_runner(
            folder / route, "git|switch|work", "" if route == "no hook" else "lore:"
        )
        found.append(Case(f"git switch, {route}", None, command))
    return found


def build(repo: Path, *, files: int = 10_000, commits: int = 200, memories: int = 100) -> None:
    samples.repository(repo, files=files, commits=commits, memories=memories)
    samples.switch_everything_on(repo)


def add_worktree(repo: Path, *options: str) -> Path:
    tree = repo.with_name(f"{repo.name}-worktree")
    git(repo, "worktree", "add", "--no-checkout", *options, tree)
    return tree


def build_agent_repository(repo: Path) -> None:
    """Create a repository with 100 memories, one of which has WATCHED_FILE in its `paths`."""
    build(repo, memories=99)
    git(repo, "checkout-index", WATCHED_FILE)
    head = f"name: retries\ndescription: Retries\npaths: [{WATCHED_FILE}]\n"
    (store_of(repo) / "retries.md").write_text(f"---\n{head}---\n\n{MEMORY_BODY}\n")
    command_runner(repo, "lore|memories")()


def build_ruled_repository(repo: Path) -> None:
    """Create a repository with 100 memories, one of which has two rules."""
    build(repo, memories=99)
    head = "name: ask-first\ndescription: Ask before pushing\n"
    head += "rules: [{command: git push}, {adds: breakpoint}]\n"
    (store_of(repo) / "ask-first.md").write_text(f"---\n{head}---\n")
    command_runner(repo, "lore|memories")()


def build_repositories(folder: Path) -> None:
    build(folder / "usual")
    add_worktree(folder / "usual")
    samples.link_globally(folder / "usual", folder / "linked")
    build_agent_repository(folder / "agent")
    build_ruled_repository(folder / "ruled")
    # The brief also reads the unstaged change, so its repository needs its files.
    build(folder / "checked-out")
    git(folder / "checked-out", "checkout-index", "--all", "--index")
    build(folder / "unchanged")
    git(folder / "unchanged", "update-ref", "refs/heads/work", "main")
    build(folder / "behind")
    git(folder / "behind", "update-ref", "refs/heads/work", f"main~{samples.BEHIND}")
    build(folder / "rebasing")
    git(folder / "rebasing", "update-ref", "--no-deref", "HEAD", "HEAD")
    (folder / "rebasing/.git/rebase-merge").mkdir()
    tree = add_worktree(folder / "rebasing", "--detach")
    (folder / "rebasing/.git/worktrees" / tree.name / "rebase-merge").mkdir()
    # From now on, every read also checks the mirror of all projects.
    command_runner(folder / "usual", "lore|search|--all|cache", "[project]")()


def build_large_repositories(folder: Path) -> None:
    build(folder / "full", memories=5000)
    build(folder / "huge", files=100_000, commits=50_000)
    for route, install in ROUTES.items():
        repo = folder / route
        build(repo)
        git(repo, "reset", "--hard")
        (repo / ".pre-commit-config.yaml").write_text(HOOKS_CONFIG)
        command_runner(repo, install)()


def time_in_turns(every: list[Case], runs: int) -> None:
    """Run the cases in turn, and print each median beside its budget. The first round warms up."""
    seconds = {case.label: [] for case in every}
    for _ in range(runs + 1):
        for case in every:
            started = time.perf_counter()
            case.run()
            seconds[case.label].append(time.perf_counter() - started)
    medians = {label: median(times[1:]) for label, times in seconds.items()}
    print(f"{'':48}{'ms':>7}{'multiple':>10}{'at most':>9}")
    for case in every:
        line = f"{case.label:48}{medians[case.label] * 1000:7.1f}"
        if budget := case.budget:
            multiple = medians[case.label] / (medians[budget.of] if budget.of else 1)
            line += f"{multiple:10.2f}{budget.multiple:9} x {budget.of or 'a second'}"
            line += "  MISSED" if multiple > budget.multiple else ""
        print(line)


def install_wheel(folder: Path) -> Path:
    """Build and install lore in a new virtual environment, and return its `bin` folder."""
    for command in (
        [sys.executable, "-m", "build", "--wheel", "--outdir", folder, CHECKOUT],
        [sys.executable, "-m", "venv", folder / "venv"],
    ):
        subprocess.run(command, check=True, capture_output=True)
    pip = [folder / "venv/bin/pip", "install", "prek", *folder.glob("*.whl")]
    subprocess.run(pip, check=True, capture_output=True)
    return folder / "venv/bin"


def measure_without_memories(runs: int) -> None:
    """Time a repository with no memories, in a separate home that has no global link."""
    with scratch() as folder:
        build(folder / "empty", memories=0)
        add_worktree(folder / "empty")
        time_in_turns(cases_without_memories(folder), runs)


def measure_with_memories(runs: int, *, quick: bool) -> None:
    with scratch() as folder:
        build_repositories(folder)
        large = []
        if not quick:
            build_large_repositories(folder)
            large = large_cases(folder)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["lore", "mcp", "serve"], cwd=folder / "usual", **pipes) as server:
            time_in_turns(cases(folder, mcp_searcher(server)) + large, runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument(
        "--quick",
        action="store_true",
        help="leave out the large cases, the hook managers and the first index",
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as installed:
        os.environ["PATH"] = f"{install_wheel(Path(installed))}{os.pathsep}{os.environ['PATH']}"
        measure_with_memories(arguments.runs, quick=arguments.quick)
        print()
        measure_without_memories(arguments.runs)
        if not arguments.quick:
            print()
            first_index.measure()
            print()
            surroundings.measure()


if __name__ == "__main__":
    main()
