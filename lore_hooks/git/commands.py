"""Ask the installed git about changes and history.

Lore runs these in any clone, and in hooks. So git may not use the network, take a lock, or run
another program, and the user's diff settings may not change an answer. That is why they are
plumbing commands: `git diff` rewrites the index even with `--no-optional-locks`.
"""

import io
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Collection, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import accumulate, pairwise
from pathlib import Path
from typing import IO, NamedTuple

from lore_hooks import masking
from lore_hooks.git.layout import Layout
from lore_hooks.util import deadline, system, text
from lore_hooks.util.errors import LoreError

MAX_SECONDS = 30
# The share of a hook's remaining time that one command may take.
HOOK_TIME_SHARE = 0.75
_MAX_ERROR_LENGTH = 300
MAX_PATCH_BYTES = 32 * 1024 * 1024
MAX_LOG_BYTES = 2 * 1024 * 1024
MAX_DIFFED_FILE_BYTES = 2 * 1024 * 1024
# Git looks for edited renames only while deleted times added files stay under this number squared.
RENAME_LIMIT = 400
PATCH_HEADER = b"diff --git "

_CHUNK_BYTES = 64 * 1024
_OPTIONS = ["--no-optional-locks", "-c", "core.fsmonitor=false"]
# The only GIT_ variables that are passed on. Others, such as GIT_DIR, would point git at the
# repository whose hook or alias started lore.
_INHERITED_VARIABLES = ("GIT_CONFIG_", "GIT_EXEC_PATH")
# A partial clone fetches missing objects by itself. Older git knows only the second variable.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
# Looking for edits inside a submodule would run git there, under another config.
_DIFF_OPTIONS = ["--ita-invisible-in-index", "--ignore-submodules=dirty"]
_DRIVER_OFF = {"filter": ["clean=", "process=", "required=false"], "diff": ["binary=auto"]}
_RENAME_OPTIONS = ["--find-renames=60%", f"-l{RENAME_LIMIT}"]
_PATCH_OPTIONS = [
    *["--patch", "--unified=0", "--no-ext-diff", "--no-textconv", "--no-color"],
    *["--diff-algorithm=myers", "--indent-heuristic", "--submodule=short"],
]


class GitError(LoreError):
    """Git is missing, failed or ran out of time."""


class Comparison(NamedTuple):
    """Two states of the repository, as a git command and its arguments."""

    command: str
    arguments: Sequence[str]
    index_file: str | None = None


class Patch(NamedTuple):
    """The output of a diff, which may be incomplete."""

    data: bytes
    # Why the data ends early, if it does.
    problem: str | None


class TreeChange(NamedTuple):
    """A file that a commit added, deleted, modified or renamed."""

    # Git's letter: A, D, M or R.
    status: str
    old_path: str
    new_path: str
    old_blob: str
    new_blob: str


class Commit(NamedTuple):
    """A commit, and what it did to its parent's files."""

    id: str
    # When it was written, in seconds since 1970. A rebase does not change that.
    time: int
    changes: list[TreeChange]


def require_repository(layout: Layout) -> None:
    """Raise GitError if the folder is not in a git repository."""
    if not layout.git_dir:
        raise GitError(f"{layout.start} is not a git repository, nor inside one")


def compare_index(layout: Layout, index_file: str | None = None) -> Comparison:
    """Return the comparison of HEAD with the staging area."""
    head = resolve(layout, "HEAD") or get_empty_tree(layout)
    return Comparison("diff-index", ["--cached", head, "--"], index_file)


def compare_working_tree(*pathspecs: str) -> Comparison:
    """Return the comparison of the staging area with the tracked files on disk."""
    return Comparison("diff-files", ["--ours", "--", *pathspecs])


def compare_uncommitted(layout: Layout) -> Comparison:
    """Return the comparison of HEAD with the tracked files on disk."""
    return Comparison("diff-index", [resolve(layout, "HEAD") or get_empty_tree(layout), "--"])


def compare_trees(old: str, new: str) -> Comparison:
    """Return the comparison of two commits or trees."""
    return Comparison("diff-tree", ["-r", old, new, "--"])


def get_patch(layout: Layout, comparison: Comparison, max_files: int) -> Patch:
    """Return the diff without context lines, or as much of it as git gave within the limits."""
    options = [*_PATCH_OPTIONS, *_RENAME_OPTIONS]
    data = bytearray()
    file_count = 0
    with closing(_diff(layout, comparison, options)) as chunks:
        try:
            for chunk in chunks:
                data += chunk
                file_count += chunk.count(b"\n" + PATCH_HEADER)
                if file_count > max_files or len(data) > MAX_PATCH_BYTES:
                    return Patch(bytes(data), "the change is too large")
        except GitError as error:
            return Patch(bytes(data), str(error))
    return Patch(bytes(data), None)


def get_changed_paths(layout: Layout, comparison: Comparison) -> list[str]:
    """Return the changed paths without reading any file, so a file that was only touched counts."""
    output = _diff(layout, comparison, ["--name-only", "--no-renames", "-z"])
    return _split_fields(b"".join(output))


def get_changed_files(layout: Layout, comparison: Comparison) -> list[TreeChange]:
    """Return the changed files with the ids of their contents, without submodules and links."""
    output = _diff(layout, comparison, ["--raw", "-z", "--no-abbrev", *_RENAME_OPTIONS])
    fields = iter(_split_fields(b"".join(output)))
    found = []
    for header in fields:
        change = _parse_change(header, fields)
        old_mode, new_mode = header[1:].split()[:2]
        if (old_mode if change.status == "D" else new_mode).startswith("100"):
            found.append(change)
    return found


def get_blobs(
    layout: Layout, ids: Collection[str], max_each: int, max_total: int
) -> dict[str, bytes]:
    """Return the contents of the blobs that the clone has, smallest first, within the limits."""
    request = "".join(f"{blob}\n" for blob in ids).encode()
    listed = _run(layout, "cat-file", "--batch-check", stdin=request).decode().splitlines()
    sizes = sorted((int(one[2]), one[0]) for one in map(str.split, listed) if one[1] == "blob")
    totals = accumulate(size for size, _ in sizes)
    sizes = [
        one
        for one, total in zip(sizes, totals, strict=True)
        if one[0] <= max_each and total <= max_total
    ]
    request = "".join(f"{blob}\n" for _, blob in sizes).encode()
    output = io.BytesIO(_run(layout, "cat-file", "--batch", stdin=request))
    found = {}
    for size, blob in sizes:
        output.readline()
        found[blob] = output.read(size + 1)[:-1]
    return found


def get_messages(layout: Layout, revisions: Sequence[str], limit: int) -> dict[str, str]:
    """Return the message of each commit that the revisions select, newest first."""
    options = ["-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %B", f"-n{limit}"]
    fields = _run(layout, "log", *options, *revisions, "--").decode(errors="replace").split("\0")
    return {field.partition(" ")[0]: field.partition(" ")[2] for field in fields if field}


def resolve(layout: Layout, name: str) -> str | None:
    """Return the object id that a ref or revision names, or None if there is none."""
    return _single_line(_run(layout, "rev-parse", "--quiet", "--verify", name, may_fail=True))


def get_symbolic_ref(layout: Layout, name: str) -> str | None:
    """Return the ref that `name` points to, or None if it is not a symbolic ref."""
    return _single_line(_run(layout, "symbolic-ref", "--quiet", name, may_fail=True))


def expand_revisions(layout: Layout, revisions: Sequence[str]) -> list[str]:
    """Return the object ids in a range. Those that it excludes start with `^`."""
    for revision in revisions:
        if revision.startswith("-") or "\0" in revision:
            raise GitError(f"{revision!r} is not a revision")
    return _run(layout, "rev-parse", "--revs-only", *revisions, "--").decode().split()


def select_commits(layout: Layout, names: Sequence[str]) -> list[str]:
    """Return those of the names that git takes for a commit."""
    names = [name for name in names if name.isprintable()]
    request = os.fsencode("".join(f"{name}^{{commit}}\n" for name in names))
    answers = _run(layout, "cat-file", "--batch-check=%(objecttype)", stdin=request).splitlines()
    return [name for name, answer in zip(names, answers, strict=False) if answer == b"commit"]


def is_shallow(layout: Layout) -> bool:
    return _single_line(_run(layout, "rev-parse", "--is-shallow-repository")) == "true"


def is_config_false(layout: Layout, key: str) -> bool:
    """Return whether git's configuration sets this key to false."""
    # With `--type=bool`, a mistyped value would be an error, and could stop every commit.
    value = _single_line(_run(layout, "config", key, may_fail=True)) or ""
    return value.lower() in ("false", "no", "off", "0")


def get_empty_tree(layout: Layout) -> str:
    """Return the id of the empty tree, which depends on the repository's hash function."""
    return _run(layout, "hash-object", "-t", "tree", "--stdin").decode().strip()


def get_merge_base(layout: Layout, commit: str, others: Sequence[str]) -> str | None:
    """Return the best ancestor that `commit` shares with any of `others`."""
    return _single_line(_run(layout, "merge-base", commit, *others, may_fail=True))


def get_subjects(layout: Layout, commit: str, excluded: Sequence[str], limit: int) -> str:
    """Return the subjects of the commits that `excluded` do not reach, newest first, no merges."""
    options = ["--no-merges", "--no-show-signature", "--encoding=UTF-8", "--format=%s"]
    output = _run(layout, "log", *options, f"-n{limit}", commit, "--not", *excluded, "--")
    return output.decode(errors="ignore").strip()


def get_first_parents(layout: Layout, commit: str, limit: int) -> list[str]:
    """Return `commit` and its first-parent ancestors, newest first."""
    return _run(layout, "rev-list", "--first-parent", f"-n{limit}", commit, "--").decode().split()


def get_commit_times(layout: Layout, commits: Collection[str]) -> dict[str, int]:
    """Return when each commit was committed, in seconds since 1970."""
    request = "".join(f"{commit}\n" for commit in commits).encode()
    output = _run(layout, "rev-list", "--no-walk", "--timestamp", "--stdin", stdin=request)
    return {commit: int(when) for when, commit in map(str.split, output.decode().splitlines())}


def get_tree_changes(
    layout: Layout, commits: Sequence[str], *, find_renames: bool
) -> dict[str, list[TreeChange]]:
    """Return the files that each commit added, deleted and renamed.

    `commits` are newest first, and each is compared with the one after it in the list.
    """
    pairs = "".join(f"{commit} {parent}\n" for commit, parent in pairwise(commits))
    options = ["--stdin", "-r", "--raw", "-z", "--diff-filter=ADR", "--ignore-submodules=none"]
    options += _RENAME_OPTIONS if find_renames else ["--no-renames"]
    fields = iter(_split_fields(_run(layout, "diff-tree", *options, stdin=pairs.encode())))
    by_commit: dict[str, list[TreeChange]] = {}
    changes: list[TreeChange] = []
    for field in fields:
        if not field.startswith(":"):
            changes = by_commit[field] = []
            continue
        changes.append(_parse_change(field, fields))
    return by_commit


def get_recent_commits(
    layout: Layout, since: float, limit: int, max_seconds: float
) -> list[Commit]:
    """Return HEAD's commits since a time, newest first and without merges.

    If git fails, runs out of time or says too much, return the commits that it gave until then.
    """
    options = ["--no-merges", f"--max-age={max(int(since), 0)}", f"-n{limit}", "--format=%H %at"]
    options += ["--raw", "-z", "--no-abbrev", "--diff-filter=ADMR", "--ignore-submodules=all"]
    options += ["--no-show-signature", "--no-color", "--encoding=UTF-8", *_RENAME_OPTIONS]
    if any(Path(f"{layout.common_dir}/objects/pack").glob("*.promisor")):
        # A partial clone may lack the contents that git would compare.
        options.append("--find-renames=100%")
    arguments = ["log", *options, "HEAD", "--"]
    data = bytearray()
    is_whole = False
    chunks = _stream(layout, arguments, settings=["log.showRoot=false"], max_seconds=max_seconds)
    with suppress(GitError), closing(chunks):
        for chunk in chunks:
            data += chunk
            if len(data) > MAX_LOG_BYTES:
                break
        else:
            is_whole = True
    fields = iter(_split_fields(bytes(data[: data.rfind(b"\0") + 1])))
    commits: list[Commit] = []
    for field in fields:
        if field.startswith((":", "\n:")):
            commits[-1].changes.append(_parse_change(field, fields))
        else:
            commit, _, when = field.partition(" ")
            # Git prints no time for a commit whose own is malformed.
            commits.append(Commit(commit, int(when) if when.isdecimal() else 0, []))
    return commits if is_whole else commits[:-1]


def get_committed_files(layout: Layout, commit: str, max_seconds: float = MAX_SECONDS) -> list[str]:
    arguments = ["ls-tree", "-r", "--name-only", "-z", commit]
    return _split_fields(b"".join(_stream(layout, arguments, max_seconds=max_seconds)))


def get_tracked_files(layout: Layout, *pathspecs: str) -> list[str]:
    return _split_fields(_run(layout, "ls-files", "-z", "--", *pathspecs))


def get_untracked_files(layout: Layout) -> list[str]:
    """Return the files that are neither tracked nor ignored."""
    return _split_fields(_run(layout, "ls-files", "-z", "--others", "--exclude-standard"))


def select_ignored(layout: Layout, paths: Collection[str]) -> set[str]:
    """Return those of the paths that an ignore rule covers, whether or not they are tracked."""
    # Git refuses the whole list if one path leads through a symbolic link.
    folders = {path: Path(layout.top, path).parent for path in paths}
    paths = [path for path, folder in folders.items() if Path(os.path.realpath(folder)) == folder]
    # Without "./", a leading colon would be pathspec magic.
    request = os.fsencode("".join(f"./{path}\0" for path in paths))
    output = _run(
        layout, "check-ignore", "--no-index", "-z", "--stdin", stdin=request, may_fail=True
    )
    return {path.removeprefix("./") for path in _split_fields(output)}


def _diff(
    layout: Layout, comparison: Comparison, options: list[str]
) -> Generator[bytes, None, None]:
    # The user's own attributes file could mark any file as binary.
    settings = [f"core.bigFileThreshold={MAX_DIFFED_FILE_BYTES}", "core.attributesFile="]
    settings += _disable_drivers(layout)
    arguments = [comparison.command, *_DIFF_OPTIONS, *options, *comparison.arguments]
    yield from _stream(layout, arguments, settings=settings, index_file=comparison.index_file)


def _disable_drivers(layout: Layout) -> list[str]:
    """Return settings that turn off the drivers which a tracked .gitattributes could pick."""
    pattern = r"^(filter\.|diff\..*\.binary$)"
    keys = _run(layout, "config", "-z", "--name-only", "--get-regexp", pattern, may_fail=True)
    settings = []
    for driver in sorted({key.rpartition(".")[0] for key in _split_fields(keys)}):
        if "=" in driver:
            raise GitError(f"git's {driver} cannot be turned off, because of the = in its name")
        settings += [f"{driver}.{value}" for value in _DRIVER_OFF[driver.partition(".")[0]]]
    return settings


def _parse_change(header: str, fields: Iterator[str]) -> TreeChange:
    """Return one change of `--raw -z` output, taking its paths from `fields`."""
    *_, old_blob, new_blob, status = header.split()
    old_path = next(fields, "")
    new_path = next(fields, "") if status.startswith("R") else old_path
    return TreeChange(status[0], old_path, new_path, old_blob, new_blob)


def _split_fields(output: bytes) -> list[str]:
    """Return the fields of NUL-separated output."""
    return [os.fsdecode(field) for field in output.split(b"\0") if field]


def _single_line(output: bytes) -> str | None:
    return os.fsdecode(output).strip() or None


def _run(layout: Layout, *arguments: str, stdin: bytes = b"", may_fail: bool = False) -> bytes:
    """Return git's output. With `may_fail`, a silent exit with status 1 is not an error."""
    return b"".join(_stream(layout, arguments, stdin=stdin, may_fail=may_fail))


def _stream(
    layout: Layout,
    arguments: Sequence[str],
    *,
    settings: Sequence[str] = (),
    index_file: str | None = None,
    stdin: bytes = b"",
    may_fail: bool = False,
    max_seconds: float = MAX_SECONDS,
) -> Generator[bytes, None, None]:
    """Yield git's output as it comes. Git is killed when time runs out or the reader stops."""
    seconds = min(MAX_SECONDS, max_seconds, deadline.remaining() * HOOK_TIME_SHARE)
    with _start(layout, arguments, settings, index_file) as process, ThreadPoolExecutor() as pool:
        assert process.stdin and process.stdout and process.stderr
        pool.submit(_feed, process.stdin, stdin)
        errors = pool.submit(process.stderr.read)
        timer = threading.Timer(seconds, _kill, [process])
        started = time.monotonic()
        timer.start()
        try:
            while chunk := process.stdout.read(_CHUNK_BYTES):
                yield chunk
            process.wait()
        finally:
            timer.cancel()
            _kill(process)
    if process.returncode and time.monotonic() - started >= seconds:
        raise GitError(f"git {arguments[0]} ran out of time")
    is_no_answer = may_fail and process.returncode == 1 and not errors.result()
    if process.returncode and not is_no_answer:
        message = text.one_line(masking.mask(errors.result().decode(errors="replace")))
        cause = (
            text.clip(message, _MAX_ERROR_LENGTH).rstrip(".") or f"exit status {process.returncode}"
        )
        raise GitError(f"git {arguments[0]} failed: {cause}")


def _start(
    layout: Layout, arguments: Sequence[str], settings: Sequence[str], index_file: str | None
) -> subprocess.Popen[bytes]:
    """Start git offline in the working tree, with `settings` passed as `-c` options."""
    require_repository(layout)
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_INHERITED_VARIABLES)
    }
    environment |= _OFFLINE
    # Git finds the repository by itself, because `--git-dir` would skip its check of the owner.
    # If the `.git` is damaged, it must not settle on a bare repository or one further up.
    environment["GIT_CEILING_DIRECTORIES"] = os.path.dirname(layout.top)
    if layout.has_git:
        settings = [*settings, "safe.bareRepository=explicit"]
    if index_file:
        environment["GIT_INDEX_FILE"] = index_file
    options = [word for setting in settings for word in ("-c", setting)]
    try:
        return subprocess.Popen(
            [_find_git(), *_OPTIONS, *options, *arguments],
            cwd=layout.top,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise GitError(f"git could not be started: {error.strerror}") from None


def _find_git() -> str:
    # A relative folder on PATH could pick a program called git out of the clone.
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if found := shutil.which(os.path.join(folder, "git" + system.PROGRAM_SUFFIX)):
            return found
    raise GitError("git is not on PATH")


def _feed(pipe: IO[bytes], data: bytes) -> None:
    # Git may exit before it has read everything, and its status then says why.
    with suppress(OSError), pipe:
        pipe.write(data)


def _kill(process: subprocess.Popen[bytes]) -> None:
    """Kill git, with its children in case `git` is a wrapper script."""
    if process.returncode is not None:
        return
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
