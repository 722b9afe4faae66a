"""Merge two edits of `MEMORY.md` as text, then reconcile the pointers to each file.

An index has no conflict copy: where both sides changed the same text, both versions stay.
`git merge-file --union` would do that too, but it brings back the old text of neighbouring edits,
and lets two added code blocks share one fence. So git only finds each side's edits.

The merge works on blocks. A block is a whole code block, a pointer with its wrapped rest, an
underlined heading, or else one line.
"""

import os
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lore_hooks.memories import pointers
from lore_hooks.sync import line_merge
from lore_hooks.util.errors import LoreError

# A bold line, or a label such as `Tooling:`, is a heading below the six levels of Markdown.
_LABEL_LEVEL = 7
_NO_HEADING = 8
_HUNK = re.compile(rb"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class _Block(NamedTuple):
    text: str
    level: int = _NO_HEADING
    # For a pointer, the memory that it points to.
    target: str | None = None

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    @property
    def is_heading(self) -> bool:
        return self.level != _NO_HEADING


_Blocks = list[_Block]


class _Edit(NamedTuple):
    """The base's blocks `start:end` become `blocks`."""

    start: int
    end: int
    is_ours: bool
    blocks: _Blocks


class _Section(NamedTuple):
    """The blocks below the one that opens a part, and the blank lines above that one."""

    blanks_above: _Blocks
    body: _Blocks


def merge(
    base: list[str], ours: list[str], theirs: list[str], copies: Mapping[str, str]
) -> list[str]:
    """Return the merged lines. `copies` names the file that our side of each conflict went to."""
    old, own, other = _parse(base), _parse(ours), _parse(theirs)
    if all(block.is_blank for block in old):
        merged = _join_sections(other, own, _interleave)
    else:
        merged = _merge_text(old, own, other)
    return _as_lines(_reconcile_pointers(merged, old, own, other, copies))


def _parse(index: list[str]) -> _Blocks:
    """Split the lines of an index into blocks."""
    by_start = {pointer.start: pointer for pointer in pointers.find_pointers(index)}
    blocks = []
    at = 0
    while at < len(index):
        line, level, target, end = index[at], _NO_HEADING, None, at + 1
        below = index[end] if end < len(index) else ""
        if fence := re.match(r"\s*(`{3,}(?!.*`)|~{3,})", line):
            closing = re.compile(rf"\s*{fence[1]}+\s*")
            while end < len(index) and not closing.fullmatch(index[end]):
                end += 1
            end += 1
        elif at in by_start:
            target, end = by_start[at].key, by_start[at].end
        elif hashes := re.match(r" {0,3}(#{1,6})(\s|$)", line):
            level = len(hashes[1])
        elif re.match(r"\w", line) and re.fullmatch(r"(={3,}|-{3,})\s*", below):
            level, end = (1 if "=" in below else 2), end + 1
        elif re.fullmatch(r"\*\*[^*]+\*\*:?|[^\W\d].*:", line.rstrip()):
            level = _LABEL_LEVEL
        blocks.append(_Block("\n".join(index[at:end]), level, target))
        at = end
    return blocks


def _as_lines(blocks: _Blocks) -> list[str]:
    return [line for block in blocks for line in block.text.split("\n")]


def _merge_text(base: _Blocks, ours: _Blocks, theirs: _Blocks) -> _Blocks:
    """Apply both sides' edits to the base, resolving each group of edits that overlap."""
    own, other = _edits(base, ours, is_ours=True), _edits(base, theirs, is_ours=False)
    edits = _not_made_by(other, own) + _not_made_by(own, other)
    pieces = [piece for edit in edits for piece in _pieces(base, edit)]
    groups: list[list[_Edit]] = []
    end = 0
    for edit in sorted(pieces, key=lambda one: (one.start, one.end, one.is_ours)):
        if groups and (edit.start < end or _meet(base, groups[-1][-1], edit)):
            groups[-1].append(edit)
        else:
            groups.append([edit])
        end = max(end, edit.end)
    merged = []
    done = 0
    for group in groups:
        merged += base[done : group[0].start] + _resolve(base, group)
        done = max(edit.end for edit in group)
    return merged + base[done:]


def _meet(base: _Blocks, above: _Edit, below: _Edit) -> bool:
    """Return whether `below` adds at the same place as `above`, or to a section that it deletes."""
    if not above.end == below.start == below.end:
        return False
    if above.start == above.end:
        return True
    return not above.blocks and above.is_ours != below.is_ours and _ends_section(base, above.end)


def _ends_section(base: _Blocks, end: int) -> bool:
    """Return whether the next non-blank block from `end` is a heading, or there is none."""
    following = (base[at] for at in range(end, len(base)) if not base[at].is_blank)
    return all(block.is_heading for block in islice(following, 1))


def _has_heading(blocks: _Blocks) -> bool:
    return any(block.is_heading for block in blocks)


def _edits(base: _Blocks, changed: _Blocks, *, is_ours: bool) -> list[_Edit]:
    """Return one side's edits. A reworded pointer is matched with its old wording."""
    old_keys, new_keys = ([block.target or block for block in side] for side in (base, changed))
    ends = (slice(len(base), len(base)), slice(len(changed), len(changed)))
    found = []
    done = 0
    for old, new in [*_diff(old_keys, new_keys), ends]:
        matched = changed[new.start - (old.start - done) : new.start]
        for at, block in enumerate(matched, done):
            if block != base[at]:
                found.append(_Edit(at, at + 1, is_ours, [block]))
        if base[old] or changed[new]:
            found.append(_Edit(old.start, old.stop, is_ours, changed[new]))
        done = old.stop
    return found


def _pieces(base: _Blocks, edit: _Edit) -> Iterator[_Edit]:
    """Split an edit, so that less of it overlaps with the other side's."""
    start, end, is_ours, blocks = edit
    if start < end and _has_heading(blocks) and not _has_heading(base[start:end]):
        # A new section goes below the other side's additions to the section above it.
        heading = next(at for at, block in enumerate(blocks) if block.is_heading)
        blocks, _ = _split_trailing_blanks(blocks[:heading])
        yield _Edit(end, end, is_ours, edit.blocks[len(blocks) :])
    if end - start == len(blocks) and not _has_heading(base[start:end]):
        yield from (_Edit(at, at + 1, is_ours, [new]) for at, new in enumerate(blocks, start))
    else:
        yield _Edit(start, end, is_ours, blocks)


def _diff(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[slice, slice]]:
    """Return each range of `old` that was changed, with the range of `new` that replaces it.

    difflib takes quadratic time on a long index, and misplaces edits among repeated lines.
    """
    # Git compares a number for each block, so no memory's text goes to the temporary folder.
    numbers = {block: b"%d\n" % at for at, block in enumerate([*old, *new])}
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    options = ["--no-index", "--patience", "--no-indent-heuristic", "--unified=0", "--text"]
    options += ["--inter-hunk-context=0", "--no-color", "--no-ext-diff", "--no-textconv"]
    with tempfile.TemporaryDirectory() as folder:
        for name, blocks in (("old", old), ("new", new)):
            Path(folder, name).write_bytes(b"".join(numbers[block] for block in blocks))
        command = ["git", "diff", *options, "old", "new"]
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, check=False
        )
    hunks = _HUNK.findall(done.stdout)
    if not hunks and old != new:
        stderr = done.stderr.decode(errors="replace").strip()
        raise LoreError(f"git could not compare two versions of {pointers.INDEX_FILE}: {stderr}")
    return [(_hunk_range(*hunk[:2]), _hunk_range(*hunk[2:])) for hunk in hunks]


def _hunk_range(first: bytes, count: bytes) -> slice:
    """Return a range of a hunk's header. An empty one is numbered after the line above it."""
    length = int(count or 1)
    start = int(first) - 1 if length else int(first)
    return slice(start, start + length)


def _not_made_by(others: list[_Edit], edits: list[_Edit]) -> list[_Edit]:
    """Return the edits without those additions that a neighbouring replacement holds already."""
    beside = {at: one.blocks for one in others if one.start < one.end for at in one[:2]}
    return [
        edit
        for edit in edits
        if edit.start < edit.end
        or not line_merge.is_supersequence(beside.get(edit.start, []), edit.blocks)
    ]


def _resolve(base: _Blocks, group: list[_Edit]) -> _Blocks:
    """Return what a group of overlapping edits makes of the blocks that it covers."""
    if len(group) == 1:
        return group[0].blocks
    start, end = group[0].start, max(edit.end for edit in group)
    theirs, their_changes = _apply(base, start, end, [one for one in group if not one.is_ours])
    ours, our_changes = _apply(base, start, end, [one for one in group if one.is_ours])
    versions = (base[start:end], ours, theirs)
    if all(any("\n" in block.text for block in version) for version in versions):
        # They may have changed different lines of one block.
        merged = line_merge.merge_lines(*map(_as_lines, versions))
        if merged is not None:
            return _parse(merged)
    if _has_heading(base[start:end]) and not _ends_section(base, end):
        # The rest of the section follows, so it must not end up under a heading that was replaced.
        sides = [
            [block for one in group if one.is_ours == is_ours for block in one.blocks]
            for is_ours in (False, True)
        ]
        return _append(*sorted(sides, key=_has_heading, reverse=True))
    if their_changes and our_changes and their_changes[-1].is_blank and our_changes[-1].is_blank:
        # The blank line that ends each addition is also needed between the two.
        blank = their_changes.pop()
        joined = _join_sections([blank, *their_changes], [blank, *our_changes[:-1]], _append)
        return [*joined[1:], blank]
    return _join_sections(their_changes, our_changes, _append)


def _apply(base: _Blocks, start: int, end: int, edits: list[_Edit]) -> tuple[_Blocks, _Blocks]:
    """Return one side's version of `start:end`, and its new blocks with the headings above them."""
    version = []
    changes = []
    heading: _Blocks = []
    for edit in edits:
        unchanged = base[start : edit.start]
        version += unchanged + edit.blocks
        heading = [block for block in heading + unchanged if block.is_heading][-1:]
        added = [block for block in edit.blocks if not block.is_blank]
        if added:
            changes += [] if added[0].is_heading else heading
            heading = []
        changes += edit.blocks
        start = edit.end
    return version + base[start:end], changes


def _join_sections(
    theirs: _Blocks, ours: _Blocks, join_text: Callable[[_Blocks, _Blocks], _Blocks]
) -> _Blocks:
    """Return both texts, with each block under its own heading and a shared heading only once."""
    if not theirs or not ours:
        return theirs or ours
    theirs, their_blanks = _split_trailing_blanks(theirs)
    ours, our_blanks = _split_trailing_blanks(ours)
    level = min((block.level for block in theirs + ours), default=_NO_HEADING)
    if level == _NO_HEADING:
        joined = join_text(theirs, ours)
    else:
        joined = _join_parts(theirs, ours, lambda block: block.level == level, join_text)
    return joined + max(their_blanks, our_blanks, key=len)


def _append(theirs: _Blocks, ours: _Blocks) -> _Blocks:
    """Return their blocks followed by ours, or just one side if it contains the other."""
    return list(line_merge.join_additions(theirs, ours))


def _interleave(theirs: _Blocks, ours: _Blocks) -> _Blocks:
    """Return the blocks of both, with those that they share only once."""
    return _join_parts(theirs, ours, lambda block: not block.is_blank, _append)


def _join_parts(
    theirs: _Blocks,
    ours: _Blocks,
    opens_part: Callable[[_Block], bool],
    join_text: Callable[[_Blocks, _Blocks], _Blocks],
) -> _Blocks:
    """Split both texts at the blocks that open a part, and join the parts that open alike."""
    their_lead, other = _split(theirs, opens_part)
    our_lead, own = _split(ours, opens_part)
    # What only we have goes above the next part that both have, and so below their additions.
    added_above = {}
    waiting: _Blocks = []
    for key, section in own.items():
        if key in other:
            added_above[key], waiting = waiting, []
        else:
            waiting += [*section.blanks_above, key[0], *section.body]
    joined = _join_sections(their_lead, our_lead, join_text)
    for key, (blanks, body) in other.items():
        if key in own:
            blanks = blanks or (own[key].blanks_above if added_above[key] else [])
            body = _join_sections(body, own[key].body, join_text)
        joined += [*added_above.get(key, []), *blanks, key[0], *body]
    return joined + waiting


def _split(
    blocks: _Blocks, opens_part: Callable[[_Block], bool]
) -> tuple[_Blocks, dict[tuple[_Block, int], _Section]]:
    """Return the blocks before the first part, and the parts.

    A part's key is its opening block and how many times that block has occurred so far.
    """
    lead: _Blocks = []
    parts = {}
    seen: Counter[_Block] = Counter()
    body = lead
    for block in blocks:
        if opens_part(block):
            body[:], blanks = _split_trailing_blanks(body)
            body = []
            seen[block] += 1
            parts[block, seen[block]] = _Section(blanks, body)
        else:
            body.append(block)
    return lead, parts


def _split_trailing_blanks(blocks: _Blocks) -> tuple[_Blocks, _Blocks]:
    end = len(blocks)
    while end and blocks[end - 1].is_blank:
        end -= 1
    return blocks[:end], blocks[end:]


def _reconcile_pointers(
    merged: _Blocks, base: _Blocks, ours: _Blocks, theirs: _Blocks, copies: Mapping[str, str]
) -> _Blocks:
    """Settle the pointers that both sides added, moved, reworded or deleted in different places."""
    old, own, other = (Counter(b for b in side if b.target) for side in (base, ours, theirs))
    wanted = {one: _merge_count(old[one], own[one], other[one]) for one in old | own | other}
    reworded_by_them = {block.target for block in other if block not in old}
    seen: Counter[_Block] = Counter()
    result = []
    for block in merged:
        seen[block] += 1
        if block in wanted and seen[block] > wanted[block]:
            continue
        name = f"{block.target}.md"
        is_only_ours = block in own and block not in old and block not in other
        if name in copies and is_only_ours and block.target in reworded_by_them:
            block = block._replace(text=block.text.replace(name, copies[name]))
        result.append(block)
    # Each side may have deleted a different one of two equal pointers.
    return result + [block for block in own if block in other and not seen[block]]


def _merge_count(old: int, own: int, other: int) -> int:
    """Return how often a pointer occurs after the merge. A change made by both counts once."""
    return max(old, own, other) + min(old, own, other) - old
