"""Make a unified diff of two texts, at a cost that grows only with their length."""

import difflib

from lore_hooks.util.text import common_prefix_length

# difflib may compare every line of one side with every line of the other, many times over.
MAX_LINES = 400
_CONTEXT_LINES = 3


def unified(old: str, new: str, name: str) -> list[str]:
    """Return the lines of a unified diff of the file `name`, or none if the texts are equal."""
    before = old.split("\n")
    after = new.split("\n")
    if before == after:
        return []
    # Drop the lines that both begin and end with, so that difflib sees only the changed part.
    same_start = common_prefix_length(before, after)
    same_end = common_prefix_length(before[same_start:][::-1], after[same_start:][::-1])
    first = max(same_start - _CONTEXT_LINES, 0)
    dropped = max(same_end - _CONTEXT_LINES, 0)
    before = before[first : len(before) - dropped]
    after = after[first : len(after) - dropped]
    lines = [f"--- {name}", f"+++ {name}"]
    for hunk in _hunks(before, after):
        _, old_start, _, new_start, _ = hunk[0]
        _, _, old_end, _, new_end = hunk[-1]
        old_range = f"{first + old_start + 1},{old_end - old_start}"
        new_range = f"{first + new_start + 1},{new_end - new_start}"
        lines.append(f"@@ -{old_range} +{new_range} @@")
        for action, old_start, old_end, new_start, new_end in hunk:
            if action == "equal":
                lines += [" " + line for line in before[old_start:old_end]]
            else:
                lines += ["-" + line for line in before[old_start:old_end]]
                lines += ["+" + line for line in after[new_start:new_end]]
    return lines


def _hunks(before: list[str], after: list[str]) -> list[list[tuple[str, int, int, int, int]]]:
    """Return difflib's opcodes grouped by hunk, or one replacement if both sides are too long."""
    if min(len(before), len(after)) > MAX_LINES:
        return [[("replace", 0, len(before), 0, len(after))]]
    matcher = difflib.SequenceMatcher(None, before, after)
    return [list(hunk) for hunk in matcher.get_grouped_opcodes(_CONTEXT_LINES)]
