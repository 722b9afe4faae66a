"""The difference between two texts, at a cost that grows only with their length."""

import difflib

# difflib may compare every line of one side with every line of the other, many times over.
MAX_LINES = 400
CONTEXT = 3


def unified(old: str, new: str, name: str) -> list[str]:
    before = old.split("\n")
    after = new.split("\n")
    if before == after:
        return []
    same_start = _common_prefix_length(before, after)
    same_end = _common_prefix_length(before[same_start:][::-1], after[same_start:][::-1])
    first = max(same_start - CONTEXT, 0)
    dropped = max(same_end - CONTEXT, 0)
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


def _common_prefix_length(before: list[str], after: list[str]) -> int:
    """How many lines the two begin with alike."""
    for position, (old, new) in enumerate(zip(before, after, strict=False)):
        if old != new:
            return position
    return min(len(before), len(after))


def _hunks(before: list[str], after: list[str]) -> list[list[tuple[str, int, int, int, int]]]:
    if min(len(before), len(after)) > MAX_LINES:
        return [[("replace", 0, len(before), 0, len(after))]]
    matcher = difflib.SequenceMatcher(None, before, after)
    return [list(hunk) for hunk in matcher.get_grouped_opcodes(CONTEXT)]
