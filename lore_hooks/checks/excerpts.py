"""Read a whole change for the judge, masked, as excerpts that can be ordered and shared out."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.checks import versions
from lore_hooks.git import commands
from lore_hooks.git.commands import Comparison
from lore_hooks.memories.memory import rfc3339
from lore_hooks.project import Project
from lore_hooks.recall import Relevant
from lore_hooks.search import change as search_change
from lore_hooks.search import globs, terms
from lore_hooks.search.change import Change, Edit
from lore_hooks.util import text

MAX_COMMITS = 500
# An excerpt ends once it has this many characters.
EXCERPT_LENGTH = 5000
# A longer line is shown as several with the same number.
MAX_LINE_LENGTH = 1500
# What an excerpt's score gains for holding the path or word that made a memory a candidate.
EVIDENCE_WEIGHT = 0.1
ADDED, REMOVED, MESSAGE = "+", "-", "m"

# When a key is replaced, the BEGIN line that would give it away is not among the changed lines.
_KEY_BODY = re.compile(
    r"(?m)^(?:[ \t]*(?![0-9a-f]+$)[A-Za-z0-9+/]{60,}={0,2}(?:\n|\Z))+"
    r"(?:[ \t]*[A-Za-z0-9+/]+={0,2}$)?"
)


class Line(NamedTuple):
    # ADDED, REMOVED or MESSAGE.
    sign: str
    # A removed line has its number in the old file.
    number: int
    content: str

    def __str__(self) -> str:
        return f"{self.sign}{self.number}| {self.content}"


class Excerpt(NamedTuple):
    """Some of a file's changed lines, or of a commit's message."""

    # None for a message.
    path: str | None
    commit: str | None
    # Further facts for the reader, such as a date or an old name.
    details: dict[str, str]
    lines: list[Line]

    def __str__(self) -> str:
        about = {"file": self.path} if self.path else {"commit": (self.commit or "")[:12]}
        return "\n".join([text.to_json(about | self.details), *map(str, self.lines)])


class Reading(NamedTuple):
    messages: list[Excerpt]
    files: list[Excerpt]
    # What could not be read, and why.
    gaps: list[str]


def read(project: Project, changes: Sequence[Change]) -> Reading:
    """Return all the messages and changed lines. A change without a comparison must be whole."""
    reading = Reading([], [], [])
    for change in changes:
        if change.commits:
            _add_messages(project, change.commits, reading)
        if change.comparison:
            change = _read_whole(project, change.comparison)
        reading.gaps.extend(change.cuts)
        for edit in change.edits:
            old = change.renames.get(edit.path)
            details = {"renamed_from": _shown_path(old)} if old else {}
            for lines in _in_groups(_changed_lines(edit)):
                reading.files.append(Excerpt(_shown_path(edit.path), None, details, lines))
    return reading


def best_first(excerpts: Sequence[Excerpt], candidates: Sequence[Relevant]) -> list[Excerpt]:
    """Sort the excerpts by how much they have in common with the memory that is nearest to each."""
    shown = [str(one) for one in excerpts]
    words = [_words(one) for one in shown]
    spread = Counter(word for own in words for word in own)
    rarity = {word: math.log(1 + len(excerpts) / count) for word, count in spread.items()}
    memories = [
        (_words(f"{one.memory.description} {one.memory.content}"), one) for one in candidates
    ]

    def score(at: int) -> float:
        scores = [0.0]
        for known, candidate in memories:
            shared = math.fsum(rarity[word] for word in words[at] & known)
            value = shared / math.sqrt((len(words[at]) + 1) * (len(known) + 1))
            evidence = candidate.evidence
            if evidence and (
                evidence in shown[at] or globs.matching(evidence, [excerpts[at].path or ""])
            ):
                value += EVIDENCE_WEIGHT
            scores.append(value)
        return max(scores)

    return [excerpts[at] for at in sorted(range(len(excerpts)), key=score, reverse=True)]


def split_lines(content: str) -> Iterator[tuple[int, str]]:
    """Yield each line's index and its printable text, a long line in several pieces."""
    for at, line in enumerate(content.split("\n")):
        line = text.encodable(text.printable(line.removesuffix("\r")))
        for start in range(0, len(line) or 1, MAX_LINE_LENGTH):
            yield at, line[start : start + MAX_LINE_LENGTH]


def _add_messages(project: Project, revisions: Sequence[str], reading: Reading) -> None:
    messages = commands.get_messages(project.layout, revisions, MAX_COMMITS + 1)
    if len(messages) > MAX_COMMITS:
        messages.popitem()
        reading.gaps.append(f"only the messages of the newest {MAX_COMMITS} commits were read")
    times = commands.get_commit_times(project.layout, messages) if messages else {}
    for commit, message in messages.items():
        lines = [
            Line(MESSAGE, at + 1, line) for at, line in split_lines(mask_lines(message.rstrip()))
        ]
        details = {"date": rfc3339(times[commit])[:10]}
        reading.messages.extend(Excerpt(None, commit, details, one) for one in _in_groups(lines))


def _read_whole(project: Project, comparison: Comparison) -> Change:
    """Return a comparison's change without the ranker's limits."""
    data, problem = commands.get_patch(project.layout, comparison, search_change.MAX_FILES)
    if problem:
        data = data.rpartition(b"\n" + commands.PATCH_HEADER)[0]
    change = search_change.from_text(data.decode(errors="surrogateescape"), whole=True)
    cuts = [f"some changed lines were not read: {problem}"] if problem else []
    # Git calls a text file binary if it is large, or if `.gitattributes` says so.
    if blank := {edit.path for edit in change.edits if not _changed_lines(edit)}:
        files, unread = versions.from_git(project.layout, comparison, blank.__contains__)
        cuts += unread
        if hidden := [one.path for one in files if any(one.before) or any(one.after)]:
            cuts.append(
                f"git shows no lines for {text.count(len(hidden), 'text file')}, such as "
                f"{hidden[0]}: too large, or marked as binary"
            )
    return change._replace(cuts=[*change.cuts, *cuts])


def _changed_lines(edit: Edit) -> list[Line]:
    """Return the lines in the order of a diff, in which the removed precede their replacements."""
    found = []
    for sign, content, numbers in (
        (REMOVED, edit.removed, edit.removed_line_numbers),
        (ADDED, edit.added, edit.added_line_numbers),
    ):
        for at, line in split_lines(mask_lines(content)) if numbers else ():
            unchanged_before = numbers[at] - at
            found.append((unchanged_before, Line(sign, numbers[at], line)))
    return [line for _, line in sorted(found, key=lambda pair: pair[0])]


def _in_groups(lines: Sequence[Line]) -> list[list[Line]]:
    groups: list[list[Line]] = [[]]
    length = 0
    for line in lines:
        if length >= EXCERPT_LENGTH:
            groups.append([])
            length = 0
        groups[-1].append(line)
        length += len(str(line)) + 1
    return groups


def mask_lines(content: str) -> str:
    """Return the text with its secrets masked, and with as many lines as before."""
    pieces = []
    position = 0
    for start, end, kind in masking.find_secrets(content):
        pieces += [content[position:start], _marker(kind, content[start:end])]
        position = end
    masked = "".join(pieces) + content[position:]
    return _KEY_BODY.sub(lambda match: _marker("encoded data", match[0]), masked)


def _marker(kind: str, secret: str) -> str:
    return f"{masking.MASK_OPENING} {kind}]" + "\n" * secret.count("\n")


def _shown_path(path: str) -> str:
    return masking.mask(text.from_file_name(path))


def _words(content: str) -> set[str]:
    return set(terms.word_weights(terms.count_words(Counter(terms.chunks(content)))))
