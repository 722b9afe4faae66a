"""Check the contents of memories.

The checks find stale paths, conflict markers, secrets, duplicates and sync's conflict copies,
`[[references]]` that lead to no memory, and files that are not UTF-8.
"""

import heapq
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from lore_hooks import masking
from lore_hooks.doctor.finding import Finding
from lore_hooks.git import history
from lore_hooks.memories import pointers
from lore_hooks.memories.memory import HISTORY, INDEX, Memory
from lore_hooks.project import Project
from lore_hooks.recall import staleness
from lore_hooks.sync import merging
from lore_hooks.util import encoding, files, spelling
from lore_hooks.util.errors import LoreError

CONFLICT_MARKERS = "a file holds the markers of a merge that was not finished"
_MARKER = re.compile(r"(?:<{7,}|>{7,})(?: |$)")

# A phrase is three words in a row. Duplicates share this much of all the phrases in either.
_MIN_SIMILARITY = 0.6
# Shorter memories are alike by chance.
_MIN_PHRASES = 8
_MAX_CHARACTERS = 20_000
# To avoid comparing every pair, each memory goes in the buckets of a sample of its phrases, and is
# compared with the few memories that it meets there most often.
_SAMPLE_SIZE = 16
MAX_BUCKET_SIZE = 8
_MAX_COMPARED = 4

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|[{_UNSPACED}]")

_FENCED = r"(?ms)^[ \t>]*(`{3,}(?=[^`\n]*$)|~{3,}).*?(?:^[ \t>]*\1|\Z)"
_INDENTED = r"\n\n(?:(?: {4}|\t)(?![ \t]*[-*+] ).*\n?)+"
_INLINE = r"(?<!`)(`{1,3})(?!`)(?:[^\n]|\n(?!\n)){1,500}?\1"
# A name begins and ends with a letter or a digit, unlike `[[ -f x ]]` and `[[:alpha:]]`.
_REFERENCE = r"(?<![\w\]\\])\[\[(\w(?:[\w ./:-]{0,200}\w)?)(?:[|#][^\[\]\n]{0,200})?\]\]"


def find_stale_paths(project: Project, memories: Sequence[Memory]) -> Iterator[Finding]:
    """Yield a finding for each path in a memory that git shows was deleted or moved."""
    if not project.layout.common_dir:
        return
    mentions = {
        one: staleness.mentioned_paths(project, one)
        for one in memories
        if one.memory_type != HISTORY
    }
    mentioned = set().union(*mentions.values())
    # A memory's own file name is not a path in the repository.
    mentioned -= {spelling.to_path(f"{one.stem}.md") for one in memories}
    # A file that is still on disk is not stale, even if git no longer tracks it.
    absent = {path for path in mentioned if not os.path.lexists(project.top / path)}
    try:
        removed, cuts = history.find_removals(project.layout, absent)
    except LoreError as error:
        yield _incomplete_check_finding(project, str(error))
        return
    for cut in cuts:
        yield _incomplete_check_finding(project, cut)
    for one, paths in mentions.items():
        for path in sorted(paths & removed.keys()):
            removal = removed[path]
            if staleness.already_says_so(one, paths, path, removal):
                continue
            detail = f"{removal.path} was {_what_happened(removal)} in {removal.commit}"
            move = _replacement(path, removal)
            # A memory that was saved after the move may mean another file of that name.
            if move and one.modified > removal.time + staleness.SAME_MOMENT_SECONDS:
                detail += ", before the memory was saved"
                move = None
            yield Finding(
                "stale",
                "a memory names a path that git history shows was deleted or moved",
                "Update the memory, or delete it with `lore forget NAME`.",
                one.file_path,
                detail,
                move=move,
            )


def find_conflict_markers(paths: Iterable[str]) -> Iterator[Finding]:
    """Yield a finding for each file with markers. In a code block they may be an example."""
    for path in paths:
        in_code = False
        markers = []
        for number, line in enumerate(pointers.read_lines(path), 1):
            if line.lstrip().startswith(("```", "~~~")):
                in_code = not in_code
            elif _MARKER.match(line.rstrip()):
                markers.append((in_code, number))
        if markers:
            may_be_example, number = min(markers)
            yield Finding(
                "conflict",
                CONFLICT_MARKERS,
                "Keep the right side, and delete the other side and the markers.",
                path,
                f"line {number}, in a code block" if may_be_example else f"line {number}",
                needs_action=not may_be_example,
            )


def find_secrets(paths: Iterable[str]) -> Iterator[Finding]:
    """Yield a finding for each key or token in these files, with its line but not its text."""
    for path in paths:
        try:
            source = encoding.decode(files.read(path))
        except (OSError, ValueError):
            continue  # The refresh has reported it.
        line = 1
        counted_to = 0
        for secret in masking.find_secrets(source):
            line += source.count("\n", counted_to, secret.start)
            counted_to = secret.start
            yield Finding(
                "secret",
                "a memory holds something shaped like a key or token",
                "Take it out of the file, and revoke it if it is real.",
                path,
                f"line {line}: {secret.kind}",
            )


def find_duplicates(memories: Sequence[Memory]) -> Iterator[Finding]:
    """Yield a finding for each conflict copy, and each near duplicate of an older memory."""
    by_id = {one.id: one for one in memories}
    stores: dict[str, list[Memory]] = {}
    for one in sorted(memories, key=lambda one: (one.modified, one.id)):
        original = merging.original_of(one.id)
        if original:
            yield _conflict_copy_finding(one, by_id.get(original))
        elif one.memory_type not in (HISTORY, INDEX):
            stores.setdefault(one.id.partition(":")[0], []).append(one)
    for in_store in stores.values():
        for one, older, shared in _similar_pairs(in_store):
            yield Finding(
                "duplicate",
                "a memory says nearly the same as another",
                "Merge the two, and delete one with `lore forget NAME`.",
                one.file_path,
                f"{shared:.0%} the same as {older.masked().key}.md",
                needs_action=False,
            )


def find_dead_references(memories: Sequence[Memory]) -> Iterator[Finding]:
    """Yield a finding for each `[[reference]]` that leads to no memory."""
    known: set[str] = set()
    for one in memories:
        known.update(map(_normalize_name, (one.id, one.key, one.stem, one.name)))
    for one in memories:
        # An index's references are checked by `visibility`.
        if "[[" not in one.content or one.memory_type in (HISTORY, INDEX):
            continue
        for name in _referenced_names(one.content):
            if _normalize_name(name) not in known:
                yield Finding(
                    "link",
                    "a reference leads to no memory, perhaps to one that is yet to be written",
                    "",
                    one.file_path,
                    masking.mask(f"[[{name}]]"),
                    needs_action=False,
                )


def find_non_utf8_files(paths: Iterable[str]) -> Iterator[Finding]:
    """Yield a finding for each of the files that is text, but not UTF-8."""
    for path in paths:
        try:
            codec = encoding.detect_codec(files.read(path))
        except (OSError, ValueError):
            continue  # The refresh has reported it.
        if codec != encoding.UTF_8:
            yield Finding(
                "encoding",
                "a file is not UTF-8, so agents and lore may misread some of its characters",
                "Open it in an editor, correct any garbled characters, and save it as UTF-8.",
                path,
                f"read as {codec}",
                needs_action=False,
            )


def _replacement(mention: str, removal: history.Removal) -> tuple[str, str] | None:
    """Return the mentioned path and the path to write instead, or None if it was not moved.

    If the mention leaves out the first folders and the file stayed in them, so does the new path.
    """
    if not removal.moved_to:
        return None
    left_out = removal.path.removesuffix(mention)
    new = removal.moved_to.removeprefix(left_out)
    if "/" not in new:
        new = removal.moved_to
    return spelling.to_text(mention), spelling.to_text(new)


def _what_happened(removal: history.Removal) -> str:
    if removal.moved_to:
        return f"moved to {removal.moved_to}"
    if removal.may_have_moved:
        return "deleted or moved"
    return "deleted"


def _incomplete_check_finding(project: Project, why: str) -> Finding:
    problem = "the history was not checked in full"
    return Finding("stale", problem, "", project.layout.root, why, needs_action=False)


def _conflict_copy_finding(copy: Memory, original: Memory | None) -> Finding:
    if original:
        detail = f"a conflicting version of {original.masked().key}.md"
        remedy = "Move what still holds into the original, then `lore forget` the copy."
    else:
        detail = "the memory that it was in conflict with is gone"
        remedy = "Rename the copy's file to keep it, or `lore forget` it."
    problem = "a sync kept two versions of a memory that was changed on two machines"
    return Finding("conflict", problem, remedy, copy.file_path, detail)


def _similar_pairs(memories: list[Memory]) -> Iterator[tuple[Memory, Memory, float]]:
    """Yield each memory that is like an earlier one, with that one and their similarity."""
    phrases = [_phrases(one.content) for one in memories]
    buckets: dict[int, list[int]] = {}
    for at, own in enumerate(phrases):
        if len(own) < _MIN_PHRASES:
            continue
        votes: Counter[int] = Counter()
        # The smallest hashes are a sample in which similar memories overlap (MinHash).
        for phrase in heapq.nsmallest(_SAMPLE_SIZE, own):
            others = buckets.setdefault(phrase, [])
            votes.update(others)
            if len(others) < MAX_BUCKET_SIZE:
                others.append(at)
        for other, _ in votes.most_common(_MAX_COMPARED):
            both = len(own & phrases[other])
            shared = both / (len(own) + len(phrases[other]) - both)
            if shared >= _MIN_SIMILARITY:
                yield memories[at], memories[other], shared
                break


def _phrases(content: str) -> set[int]:
    """Return the hashes of the text's three-word phrases."""
    words = _WORD.findall(content[:_MAX_CHARACTERS].casefold())
    # Python's hash of a text differs from run to run, and its hash of numbers does not.
    numbers = list(map(zlib.crc32, map(str.encode, words)))
    return set(map(hash, zip(numbers, numbers[1:], numbers[2:], strict=False)))


def _normalize_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", name.strip().casefold()).removesuffix(".md")


def _referenced_names(content: str) -> list[str]:
    """Return the names in the text's `[[references]]`, skipping code."""
    for code in (_FENCED, _INDENTED, _INLINE):
        content = re.sub(code, " ", content)
    return list(dict.fromkeys(re.findall(_REFERENCE, content)))
