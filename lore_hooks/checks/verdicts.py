"""Read a model's verdicts, and hold what it quotes against what it was sent."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from lore_hooks import masking
from lore_hooks.checks import judge, patterns
from lore_hooks.checks.breaches import MAX_EVIDENCE, Finding
from lore_hooks.checks.excerpts import REMOVED, Excerpt, Line
from lore_hooks.checks.judge import BREAKS, KINDS, Request
from lore_hooks.memories import memory as memories
from lore_hooks.memories.memory import Memory
from lore_hooks.util import embedded_json, text

MAX_REASON = 400
# A shorter quotation must be a whole line, because a few letters can be found anywhere.
MIN_QUOTE = 6

_PREFIX = re.compile(r"[+m-]\d{1,9}\| ?|[+-]")
_ANSWER_OPENING = re.compile(r"\{\s*.verdicts")


class Answer(NamedTuple):
    findings: list[Finding]
    # How many `breaks` quoted what was not sent.
    dropped: int
    # How many items named no memory that was sent, no verdict or no reason.
    unreadable: int


def parse(request: Request, printed: str) -> Answer:
    """Return the verdicts in a command's output. Raise ValueError if it has no usable answer."""
    items = _find_items(request, printed)
    read = [one for item in items if (one := _read_item(request, item))]
    if items and not read:
        raise ValueError("no item has a memory that was sent, a verdict and a reason")
    kept = [finding for finding, is_proven in read if is_proven or finding.kind != BREAKS]
    return Answer(kept, len(read) - len(kept), len(items) - len(read))


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """Return each place that breaks a memory, and then one verdict for each other memory."""
    kept: dict[tuple[str, str], Finding] = {}
    judged = set()
    for one in sorted(findings, key=lambda one: KINDS.index(one.kind)):
        if one.kind == BREAKS or one.id not in judged:
            kept.setdefault((one.id, one.place), one)
            judged.add(one.id)
    return list(kept.values())


def _find_items(request: Request, printed: str) -> list[Any]:
    """Return the list in the last answer, since a model may think aloud before it."""
    # Some commands print the prompt first, and the data in it may look like an answer.
    printed = printed.rpartition(request.closing)[2].partition(judge.OPENING)[0]
    items = None
    cuts: list[str] = []
    for found in embedded_json.find(printed, ["verdicts"], cuts.append):
        if found.values:
            items = found.values["verdicts"]
        elif _ANSWER_OPENING.match(found.source):
            items = None
    if cuts or not isinstance(items, list):
        raise ValueError('it has no complete JSON object with a list of "verdicts"')
    return items


def _read_item(request: Request, item: object) -> tuple[Finding, bool] | None:
    """Return an item's finding and whether both its quotations are real, or None if it is none."""
    if not isinstance(item, dict):
        return None
    name, kind, reason, quote, sentence = (
        value.strip() if isinstance(value := item.get(key), str) else ""
        for key in ("memory", "verdict", "reason", "quote", "sentence")
    )
    named = memories.matching(request.memories, name)
    if len(named) != 1 or kind.lower() not in KINDS or not reason:
        return None
    memory = named[0]
    about = memory.id, memory.name, memory.description or "", kind.lower()
    reason = text.clip(text.one_line(masking.mask(reason)), MAX_REASON)
    finding = Finding(*about, None, None, "", False, reason=reason)
    # The model's own path and number only choose among the lines that have the quotation.
    places = sorted(
        _places(request, quote),
        key=lambda one: (one[0].path != item.get("file"), one[1].number != item.get("line")),
    )
    if not places:
        return finding, False
    excerpt, line = places[0]
    evidence = text.clip(text.one_line(line.content), MAX_EVIDENCE)
    finding = finding._replace(
        path=excerpt.path,
        line=line.number or None,
        commit=excerpt.commit,
        evidence=f"(removed) {evidence}" if line.sign == REMOVED else evidence,
    )
    return finding, _is_in_memory(sentence, memory)


def _places(request: Request, quote: str) -> Iterator[tuple[Excerpt, Line]]:
    """Yield the lines that have the quotation's first line. A path counts as its file's line 0."""
    first = quote.partition("\n")[0]
    prefix = _PREFIX.match(first)
    quoted = {text.one_line(first), text.one_line(first[prefix.end() :] if prefix else "")}
    spellings = {spelling for one in quoted if one for spelling in patterns.spellings(one)}
    for excerpt in request.excerpts:
        if excerpt.path and excerpt.path in spellings:
            yield excerpt, Line("", 0, excerpt.path)
        for line in excerpt.lines:
            content = text.one_line(line.content)
            if content in spellings or any(
                len(one) >= MIN_QUOTE and one in content for one in spellings
            ):
                yield excerpt, line


def _is_in_memory(sentence: str, memory: Memory) -> bool:
    parts = [_letters(part) for part in (memory.name, memory.description or "", memory.content)]
    return any(
        wanted in part if len(wanted) >= MIN_QUOTE else wanted == part
        for wanted in filter(None, map(_letters, patterns.spellings(sentence)))
        for part in parts
    )


def _letters(prose: str) -> str:
    """Return only the letters and digits, because a model copies Markdown and wrapping loosely."""
    return re.sub(r"[\W_]+", "", prose.casefold())
