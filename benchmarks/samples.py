"""Generate repeatable sample repositories and stores for the speed benchmarks."""

import json
import random
import subprocess
from itertools import accumulate
from pathlib import Path

from scratch import git, store_of

COMMIT_TEMPLATE = """
# Please enter the commit message for your changes. Lines starting
# with '#' will be ignored, and an empty message aborts the commit.
"""
BRANCH_COMMITS = 5
# How far the default branch has moved on since the branch left it.
BEHIND = 50
# How many memories of a store get cues.
MAX_CUES = 100

_COMMON = """the a to of and is in it for on not with test build run file when never — release
cache worker break deploy config token retry queue schema version branch"""
_SYLLABLES = [consonant + vowel for consonant in "bcdfgklmnprstv" for vowel in "aeiou"]
_seeded = random.Random(0)
_WORDS = _COMMON.split() + ["".join(_seeded.choices(_SYLLABLES, k=3)) for _ in range(20_000)]
# Word frequencies fall off as they do in real text.
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def _words(count: int) -> list[str]:
    return _seeded.choices(_WORDS, cum_weights=_WEIGHTS, k=count)


def sentence() -> str:
    return " ".join(_words(14))


def _path(number: int) -> str:
    return f"src/p{number // 1000}/m{number // 50 % 20}/file{number}.py"


def _code(lines: int) -> str:
    return "".join("{}_{} = {}({}, {})\n".format(*_words(5)) for _ in range(lines))


def _data(text: str) -> str:
    """Return the text as a `data` command for `git fast-import`."""
    return f"data {len(text.encode())}\n{text}\n"


def _commit(branch: str, number: int, files: dict[str, str], parent: str = "") -> str:
    """Return a `commit` command for `git fast-import`."""
    head = f"commit refs/heads/{branch}\nmark :{number + 1}\n"
    head += f"committer lore <lore@example.com> {1_600_000_000 + 60 * number} +0000\n{_data('x')}"
    return head + parent + "".join(f"M 644 inline {p}\n{_data(t)}" for p, t in files.items())


def repository(repo: Path, *, files: int, commits: int, memories: int) -> None:
    """Create a repository and its store.

    It is on the branch `work`, with three files staged and their tree written, as during a commit.
    """
    git(repo.parent, "init", repo)
    stream = [_commit("main", 0, {_path(number): f"{number}\n" for number in range(files)})]
    for number in range(1, commits):
        stream.append(_commit("main", number, {_path(number % files): f"x = {number}\n"}))
    committed, staged = ([_code(40) for _ in range(count)] for count in (BRANCH_COMMITS, 3))
    for number, code in enumerate(committed):
        parent = "" if number else f"from :{max(1, commits - BEHIND)}\n"
        stream.append(_commit("work", commits + number, {_path(number * 199): code}, parent))
    git(repo, "fast-import", stdin="".join(stream).encode())
    git(repo, "symbolic-ref", "HEAD", "refs/heads/work")
    git(repo, "read-tree", "HEAD")
    for number, code in zip((1, 301, 601), staged, strict=True):
        blob = git(repo, "hash-object", "-w", "--stdin", stdin=code.encode()).decode().strip()
        git(repo, "update-index", "--cacheinfo", f"644,{blob},{_path(number)}")
    git(repo, "write-tree")
    (repo / ".git/COMMIT_EDITMSG").write_text(COMMIT_TEMPLATE)
    if memories:
        write_store(store_of(repo), memories, [committed[0], staged[0]])


def _lore(repo: Path, *arguments: str | Path, stdin: str = "") -> None:
    command = ["lore", *arguments]
    subprocess.run(command, cwd=repo, input=stdin.encode(), check=True, capture_output=True)


def link_globally(repo: Path, folder: Path) -> None:
    """Link a folder with one memory to all projects, so that no repository is without memories."""
    folder.mkdir()
    (folder / "tabs.md").write_text("---\nname: tabs\ndescription: Use tabs\n---\n\nTabs.\n")
    _lore(repo, "link", "--global", folder)


def switch_everything_on(repo: Path) -> None:
    """Add cues, a mute and both settings files. No model is installed, as no case needs one."""
    _lore(repo, "config", "set", "--global", "semantic.model", Path.home() / "model")
    _lore(repo, "config", "set", "sync.url", Path.home() / "remote.git")
    memories = len(list(store_of(repo).glob("note-*.md")))
    if not memories:
        return
    rows = []
    for number in range(min(memories, MAX_CUES)):
        cues = {"paths": [_path(number)], "words": _words(3), "tasks": [sentence()]}
        rows.append(json.dumps({"name": f"note-{number}", "scope": "specific", **cues}))
    _lore(repo, "cues", "import", "-", stdin="\n".join(rows))
    _lore(repo, "mute", "note-50")


def write_store(folder: Path, memories: int, quoted: list[str]) -> None:
    """Write a store whose memories have about 2,900 bytes each, the median of real ones.

    The first memories each quote one of the pieces of code in `quoted`.
    """
    folder.mkdir(parents=True)
    index = []
    for number in range(memories):
        name, description = f"note-{number}", " ".join(_words(18))
        lines = [sentence() for _ in range(30)]
        lines += [f"See {_path(number)}."] * 3 + [_code(3)]
        if number < len(quoted):
            lines[:10] = [quoted[number]]
        head = f"name: {name}\ndescription: {description}\nmetadata:\n  type: project\n"
        text = f"---\n{head}  originSessionId: s{number}\n---\n\n" + "\n".join(lines)
        (folder / f"{name}.md").write_text(text, encoding="utf-8")
        index.append(f"- [{name}]({name}.md) — {description}\n")
    (folder / "MEMORY.md").write_text("".join(index), encoding="utf-8")
