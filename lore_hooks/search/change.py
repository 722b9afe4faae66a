"""Define `Change`, the ranker's input, and build one from a unified diff.

The files of a diff share a fixed amount of text, so that a huge change is still ranked quickly.
"""

import codecs
import os
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from lore_hooks.git.commands import PATCH_HEADER, Comparison
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

# The maximum length of `Change.about`.
MAX_ABOUT = 2000
# The ranker weighs the paths of this many files. The rest only match a memory's own `paths`.
MAX_RANKED_PATHS = 500
MAX_FILES = 5500
MAX_TEXT = 96 * 1024
MAX_TEXT_PER_FILE = 16 * 1024
# With thousands of files, each still gets the start of a line.
MIN_TEXT_PER_FILE = 40

_GIT_HEADER = re.compile(
    r"(?m)^diff --git (?P<names>.*)\n"
    r"(?P<details>(?:(?:old|new|deleted|copy|rename|(?:dis)?similarity|index|Binary) .*\n)*)"
    r"(?P<plain>--- .*\n\+\+\+ .*\n)?"
)
_COLOURED_HEADER = re.compile(r"(?m)^\x1b\[[\d;]*m(?:diff|---) ")
# unidiff takes quadratic time to read such a line.
_LONG_BINARY_LINE = re.compile(r"(?m)^Binary file.{500,}\n")
# The usual prefixes, and those of `diff.mnemonicPrefix`.
_PREFIX = re.compile(r"^[abciow12]/")
# The line that `_plain_header` leaves in the diff to mark a rename.
_RENAMED = "renamed\n"
_SUBMODULE_LINE = re.compile(r"Subproject commit [0-9a-f]+")

NumberedLines = list[tuple[int, str]]


class Edit(NamedTuple):
    """The lines that one file gains and loses."""

    path: str
    added: str
    removed: str = ""
    # Each added line's number in the new file, and each removed line's in the old one. An
    # agent's tool call gives none.
    added_line_numbers: Sequence[int] = ()
    removed_line_numbers: Sequence[int] = ()


class Change(NamedTuple):
    """What memories are ranked against: paths, changed lines and a description."""

    # Relative to the top of the working tree.
    paths: Sequence[str] = ()
    # One for each file whose lines were read.
    edits: Sequence[Edit] = ()
    # What a limit left out, for the front end to report.
    cuts: Sequence[str] = ()
    # What the change is for: a commit message, or a request.
    about: str = ""
    # The paths that the user asked about by name.
    named: Sequence[str] = ()
    # Paths past the limit of `paths`. Only a memory's own `paths` are matched against them.
    further_paths: Sequence[str] = ()
    # Whether the lines are a shell command.
    is_command: bool = False
    # The old path of each renamed file, by its new path. Both are among the paths.
    renames: Mapping[str, str] = {}
    # The end of the command's output, if it failed. It must never be stored.
    error: str = ""
    # Where to read the whole change, if it is from git: its files, and its commits' revisions.
    comparison: Comparison | None = None
    commits: Sequence[str] = ()
    # The files for which a diff has no lines, because git took them for binary.
    binary_paths: Sequence[str] = ()

    @property
    def lines(self) -> str:
        """Return the added and removed lines of all files as one text."""
        return "\n".join(f"{edit.added}\n{edit.removed}" for edit in self.edits).strip()


def from_git(data: bytes, *, is_complete: bool, other_paths: Sequence[str] = ()) -> Change:
    """Return the change in git's own diff, to which `other_paths` are added without lines."""
    sections = (b"\n" + data).removesuffix(b"\n").split(b"\n" + PATCH_HEADER)[1:]
    if not is_complete:
        sections = sections[:-1]
    # Parsing all of a huge diff would take longer than a hook has.
    sections = sections[: MAX_FILES + 1]
    # Keeping more than a file's share lets `_to_change` make the exact cut, and report it.
    size = 2 * _fair_share([len(section.partition(b"\n@@ ")[2]) for section in sections])
    kept = b"".join(PATCH_HEADER + _shorten(section + b"\n", size) for section in sections)
    # With surrogateescape, a name that is not UTF-8 gets its bytes back in `_unquote`.
    files = _parse(kept.decode(errors="surrogateescape"))
    return _to_change(files, other_paths)


def from_text(source: str, *, whole: bool = False) -> Change:
    """Return the change in a diff from `git diff`, `git format-patch` or `diff -u`.

    With `whole`, its edits are not cut to the ranker's limits.
    """
    files = _parse(source.removesuffix("\n") + "\n")
    # Git does not colour the line about a binary file, so that alone would be read.
    if source.strip() and (not files or _COLOURED_HEADER.search(source)):
        raise LoreError("it is not a unified diff, as `git diff --no-color` prints one")
    change = _to_change(files)
    if whole:
        named = [(names[-1], file) for file in files if (names := _file_paths(file))]
        edits = [_make_edit(path, *_changed_lines(file), len(source)) for path, file in named]
        change = change._replace(edits=edits, cuts=[], binary_paths=_binary_paths(source))
    if "\n@@@ -" in source:
        cut = "the lines of a merge's combined diff were not read. Use --range"
        return change._replace(cuts=[*change.cuts, cut])
    return change


def within_limits(change: Change) -> Change:
    """Return a change whose edits are whole, cut to what the ranker can take."""
    edits = change.edits[:MAX_FILES]
    share = _fair_share([len(one.added) + len(one.removed) for one in edits])
    cut = [
        one._replace(added=one.added[:share], removed=one.removed[: max(share - len(one.added), 0)])
        for one in edits
    ]
    return change._replace(paths=change.paths[:MAX_RANKED_PATHS], edits=cut)


def _binary_paths(source: str) -> list[str]:
    """Return the added and changed files that a diff from git calls binary."""
    found = []
    for header in _GIT_HEADER.finditer(source):
        details = f"\n{header['details']}"
        is_binary = "\nBinary " in details or source.startswith("GIT binary patch", header.end())
        if is_binary and "\ndeleted " not in details:
            found += [path for file in _parse(header[0]) for path in _file_paths(file)[-1:]]
    return found


def _fair_share(sizes: Sequence[int]) -> int:
    """Return the most text that one file may keep. Small files pass on their unused share."""
    room = max(MAX_TEXT, MIN_TEXT_PER_FILE * len(sizes))
    share = MAX_TEXT_PER_FILE
    for served, size in enumerate(sorted(min(size, share) for size in sizes)):
        if size * (len(sizes) - served) > room:
            return room // (len(sizes) - served)
        room -= size
    return share


def _shorten(section: bytes, size: int) -> bytes:
    """Return one file's diff with at most `size` bytes of added lines, and of removed ones."""
    if len(section) <= size:
        return section
    header, *hunks = section.removesuffix(b"\n").split(b"\n@@ ")
    kept = [header]
    old_room = new_room = size
    for hunk in hunks:
        # Without context, a hunk is its removed lines followed by its added ones.
        ranges, newline, lines = hunk.partition(b"\n")
        old, plus, new = (newline + lines).partition(b"\n+")
        old = old[:old_room].removesuffix(b"\n").partition(b"\n\\")[0]
        new = (plus + new)[:new_room].removesuffix(b"\n").partition(b"\n\\")[0]
        if old or new:
            old_start, new_start = (side.partition(b",")[0] for side in ranges.split()[:2])
            counts = old_start, old.count(b"\n"), new_start, new.count(b"\n")
            kept.append(b"@@ %s,%d %s,%d @@" % counts + old + new)
        old_room -= len(old)
        new_room -= len(new)
    return b"\n".join(kept) + b"\n"


def _parse(source: str) -> list[PatchedFile]:
    try:
        return list(PatchSet(_LONG_BINARY_LINE.sub("", _GIT_HEADER.sub(_plain_header, source))))
    except (UnidiffParseError, ValueError) as error:
        raise LoreError(f"the diff is damaged ({text.clip(str(error).strip(), 80)})") from None


def _plain_header(header: re.Match[str]) -> str:
    """Return a `---` and a `+++` line in place of git's header, after `_RENAMED` for a rename.

    unidiff splits the `diff --git` line wrongly if a name holds a space, as in `plan b/x`.
    """
    moved = re.findall(r'(?m)^(?:rename|copy) (?:from|to) ("?)(.*)', header["details"])
    if len(moved) == 2:
        mark = _RENAMED if "\nrename to " in header["details"] else ""
        return mark + "--- {}a/{}\n+++ {}b/{}\n".format(*moved[0], *moved[1])
    if header["plain"]:
        # A copy from a terminal pads its lines. Git puts a tab after a name that has a space.
        return "\n".join(line.rstrip(" ") for line in header["plain"].split("\n"))
    # Both names are the same, so each is half of the line.
    names = header["names"]
    middle = len(names) // 2
    return f"--- {names[:middle]}\n+++ {names[middle + 1 :]}\n"


def _file_paths(file: PatchedFile) -> list[str]:
    """Return the file's path, after its old one if it was renamed."""
    names = [_unquote(name) for name in (file.source_file, file.target_file)]
    if names[0] != names[1]:
        names = [_PREFIX.sub("", name) for name in names]
    names = [name for name in names if name not in ("", "/dev/null")]
    return names if _RENAMED in (file.patch_info or []) else names[-1:]


def _unquote(name: str) -> str:
    """Undo the C-style quoting that git gives an unusual name."""
    data = name.encode(errors="surrogateescape")
    if re.fullmatch(rb'"(?:[^\\]|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*"', data):
        data = codecs.decode(data[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(data.replace(b"\0", b""))


def _to_change(files: Sequence[PatchedFile], other_paths: Sequence[str] = ()) -> Change:
    """Build a `Change` within the size limits, and list in `cuts` what they left out."""
    named = [(names, file) for file in files if (names := _file_paths(file))]
    paths = list(dict.fromkeys([*(name for names, _ in named for name in names), *other_paths]))
    named = named[:MAX_FILES]
    lines = [_changed_lines(file) for _, file in named]
    sizes = [sum(len(line) + 1 for _, line in added + removed) for added, removed in lines]
    share = _fair_share(sizes)
    edits = [
        _make_edit(names[-1], *own, share) for (names, _), own in zip(named, lines, strict=True)
    ]
    cuts = []
    if len(paths) > MAX_FILES:
        cuts.append(f"only the first {MAX_FILES:,} changed files count")
    if len(paths) > MAX_RANKED_PATHS:
        cuts.append(f"the names of only the first {MAX_RANKED_PATHS} changed files are ranked")
    if long := [edit.path for edit, size in zip(edits, sizes, strict=True) if size > share]:
        cuts.append(f"only {share:,} characters of a file's changed lines count, as in {long[0]}")
    return Change(
        paths[:MAX_RANKED_PATHS],
        edits,
        cuts,
        further_paths=paths[MAX_RANKED_PATHS:MAX_FILES],
        renames={names[1]: names[0] for names, _ in named if len(names) == 2},
    )


def _changed_lines(file: PatchedFile) -> tuple[NumberedLines, NumberedLines]:
    """Return the added and the removed lines."""
    added: NumberedLines = []
    removed: NumberedLines = []
    for line in chain.from_iterable(file):
        content = line.value.rstrip("\r\n").encode(errors="ignore").decode()
        if _SUBMODULE_LINE.fullmatch(content):
            continue
        if line.is_added:
            added.append((line.target_line_no or 0, content))
        elif line.is_removed:
            removed.append((line.source_line_no or 0, content))
    return added, removed


def _make_edit(path: str, added: NumberedLines, removed: NumberedLines, room: int) -> Edit:
    new_text, new_numbers = _take_lines(added, room)
    old_text, old_numbers = _take_lines(removed, room - len(new_text))
    return Edit(path, new_text, old_text, new_numbers, old_numbers)


def _take_lines(lines: NumberedLines, room: int) -> tuple[str, tuple[int, ...]]:
    """Return the lines cut to `room` characters, and the numbers of those that were kept."""
    if room <= 0:
        return "", ()
    kept = "\n".join(line for _, line in lines)[:room]
    return kept, tuple(number for number, _ in lines[: kept.count("\n") + 1])
