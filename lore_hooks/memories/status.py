"""Find the passage of a memory that gives the status of the work, or the next steps.

It is seldom at the top: agents write what they did first, and what is left last. The labels are
those of the languages that public stores are most often written in.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lore_hooks.memories.parser import SENTENCE_END
from lore_hooks.util import text

# Only this much is searched at each end of a very long memory.
MAX_CHARACTERS = 50_000
# A passage is left out if it would be cut to fewer bytes than this.
MIN_PASSAGE_BYTES = 120
# How many characters of a line may come before a label's end.
MAX_LABEL_LENGTH = 80
GAP = "\n…\n"

# The kinds of passage, from the least telling to the most.
_PHRASE, _STATUS, _NEXT = 1, 2, 3

_NEXT_WORDS = (
    r"next|to[- ]?dos?|remaining|remains|left to do|still (?:open|to do)|outstanding|pending"
    r"|open (?:questions?|items?|issues?|work|tasks?|points?)|open(?=\W*$)|not (?:yet )?done|resume"
    r"|follow[- ]?ups?|blocked|blockers?|in progress|pick up|nächste[rns]?|offene?[rs]?|ausstehend"
    r"|pendientes?|pendentes?|pr[óo]ximos?|prochaines?|à faire"
)
_STATUS_WORDS = (
    r"status|(?:current|final|project|session) state|(?<!\w )state|progress|where we are|so far"
    r"|outcome|hand-? ?(?:off|over)|stand|estado|état"
)
# These scripts have no spaces that could delimit a word.
_NEXT_UNSPACED = "다음 (?:단계|작업|할)|남은|미해결|할 일|次の|残り|未完了|下一步|待办|剩余"
_STATUS_UNSPACED = "상태|진행|状態|進捗|现状|状态|进度"
_LABELS = {
    _NEXT: re.compile(rf"(?i)\b(?:{_NEXT_WORDS})\b(?!\.\w)|{_NEXT_UNSPACED}"),
    _STATUS: re.compile(rf"(?i)\b(?:{_STATUS_WORDS})\b(?![.-]\w)|{_STATUS_UNSPACED}"),
}
_PHRASES = re.compile(
    r"(?i)\b(?:next (?:steps?|session|up|is)|not yet|still (?:open|needs?|to|missing|pending)"
    r"|in progress|blocked (?:on|by)|waiting (?:for|on)|remains? (?:open|to)|left to do|deferred"
    r"|todo|noch (?:nicht|offen)|als nächstes)\b"
)
_HEADING = re.compile(r"#{1,6}\s")
# The words before a colon or in bold, at the start of a line or list item.
_LEAD = re.compile(r"[\W\d_]{0,8}?(?:\*\*([^*]+)\*\*|(\w[^:：.]*)[:：])")
_MAX_LEAD_WORDS = 6
_UNCHECKED = re.compile(r"\s*[-*+] \[ \]")
# A line break in the middle of a sentence. A heading is matched so that it can be passed over.
_WRAP = re.compile(r"(?m)(^#.*\n)|(?<=[^\s:])\n {0,8}(?=[a-z`(])")
_DATE = re.compile(r"20\d\d-\d\d-\d\d")


class _Passage(NamedTuple):
    """The lines `start:end`. Passages sort from the least telling to the most."""

    kind: int
    # The date in its label or in the heading above, or "". A log has many passages of one kind.
    date: str
    start: int
    end: int


def is_status_title(title: str) -> bool:
    """Return whether a name or a heading announces a status or next steps."""
    return bool(_label_kind(re.sub(r"[-_#]", " ", title), is_heading=True))


def has_status(content: str) -> bool:
    """Return whether the text gives a status or next steps anywhere."""
    return any(_passages(_lines(content)))


def latest_date(content: str, until: str = "9999") -> str:
    """Return the latest date such as 2026-03-01 in the text, or "". Skip those after `until`."""
    return max((date for date in _DATE.findall(content) if date <= until), default="")


def passage(content: str, room: int) -> str:
    """Return the content if it fits in `room` bytes, or else its status and next steps.

    If it has neither, return its opening.
    """
    lines = _lines(content)
    found = sorted(_passages(lines), reverse=True)
    if not found or len(content.encode()) <= room:
        return text.clip_to_bytes(content, room)
    # The best of each kind goes first, so that a long list of next steps cannot hide the status.
    leaders = list({one.kind: one for one in reversed(found) if one.kind != _PHRASE}.values())
    share = room * 2 // 3 if len(leaders) > 1 else room
    pieces: dict[int, str] = {}
    for one in [*reversed(leaders), *found]:
        if room < MIN_PASSAGE_BYTES and pieces:
            break
        if one.start not in pieces:
            pieces[one.start] = text.clip_to_bytes(_text_of(one, lines), min(room, share))
            room -= len((pieces[one.start] + GAP).encode())
    return GAP.join(pieces[start] for start in sorted(pieces))


def _lines(content: str) -> list[str]:
    """Return the lines to search, with those of a wrapped sentence joined."""
    if len(content) > 2 * MAX_CHARACTERS:
        content = f"{content[:MAX_CHARACTERS]}\n\n{content[-MAX_CHARACTERS:]}"
    pieces = content.split("```")
    pieces[::2] = [_WRAP.sub(lambda match: match[1] or " ", prose) for prose in pieces[::2]]
    return "```".join(pieces).split("\n")


def _passages(lines: list[str]) -> Iterator[_Passage]:
    """Yield the passages in the file's order. They do not overlap."""
    date = ""
    in_code = False
    labelled_until = 0
    for at, line in enumerate(lines):
        if line.lstrip().startswith("```"):
            in_code = not in_code
        if in_code:
            continue
        is_heading = bool(_HEADING.match(line))
        if is_heading:
            date = latest_date(line) or date
        if at < labelled_until:
            continue
        kind = _label_kind(line, is_heading)
        if kind:
            labelled_until = _section_end(lines, at) if is_heading else _paragraph_end(lines, at)
            label_date = latest_date(line[:MAX_LABEL_LENGTH])
            yield _Passage(kind, label_date or date, at, labelled_until)
        elif _PHRASES.search(line):
            yield _Passage(_PHRASE, date, at, at + 1)


def _label_kind(line: str, is_heading: bool) -> int | None:
    if _UNCHECKED.match(line):
        return _NEXT
    label = line[:MAX_LABEL_LENGTH]
    if not is_heading:
        lead = _LEAD.match(label)
        label = (lead[1] or lead[2]) if lead else ""
        if len(label.split()) > _MAX_LEAD_WORDS:
            return None
    return next((kind for kind, words in _LABELS.items() if words.search(label)), None)


def _section_end(lines: list[str], start: int) -> int:
    """Return the line of the next heading that has text above it."""
    has_text = False
    for at in range(start + 1, len(lines)):
        if not _HEADING.match(lines[at]):
            has_text = has_text or bool(lines[at].strip())
        elif has_text:
            return at
    return len(lines)


def _paragraph_end(lines: list[str], start: int) -> int:
    """Return where the paragraph or list ends, or where another label interrupts it."""
    at = start + 1
    # A label may stand alone, above a blank line.
    if lines[start].rstrip("*_ ").endswith(":") and lines[at : at + 1] == [""]:
        at += 1
    while at < len(lines) and lines[at].strip() and not _HEADING.match(lines[at]):
        if _label_kind(lines[at], is_heading=False) and not _UNCHECKED.match(lines[at]):
            break
        at += 1
    return at


def _text_of(one: _Passage, lines: list[str]) -> str:
    """Return the passage's text. A phrase's starts with the sentence that holds the phrase."""
    whole = "\n".join(line for line in lines[one.start : one.end] if line.strip())
    phrase = _PHRASES.search(whole)
    if one.kind != _PHRASE or not phrase:
        return whole
    ends = [end.end() for end in re.finditer(SENTENCE_END, whole[: phrase.end()])]
    return whole[max(ends, default=0) :]
