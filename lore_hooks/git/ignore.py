"""Match a path against a `.gitignore`. dulwich's matcher takes hours on `*a*a*a*a*a*a*a*a*b`."""

import re
from fnmatch import fnmatchcase

# fnmatch does not backtrack, but its time to read a rule grows with the square of the length.
MAX_RULE_LENGTH = 512
_ESCAPE = re.compile(r"\\(.)")


def matches(rules: str, path: str) -> bool:
    """Whether git would ignore the file, by itself or through one of its folders."""
    parts = path.split("/")
    # The depths that are ignored: 1 is the path's first folder, and `len(parts)` is the file.
    ignored: set[int] = set()
    # For git, a return alone ends no line.
    for line in re.split(r"\r?(?:\n|\Z)", rules.removeprefix("\ufeff")):
        rule = line.rstrip(" ")
        if rule.endswith("\\") and rule != line:
            rule += " "
        if not rule or rule.startswith("#") or len(rule) > MAX_RULE_LENGTH:
            continue
        if rule.startswith("!"):
            ignored -= _depths(rule[1:], parts)
        else:
            ignored |= _depths(rule, parts)
    return bool(ignored)


def _depths(rule: str, parts: list[str]) -> set[int]:
    """Each depth N at which the rule matches the path's first N parts."""
    patterns = rule.removesuffix("/").split("/")
    if len(patterns) == 1:
        patterns.insert(0, "**")
    elif not patterns[0]:
        del patterns[0]
    if patterns[-1] == "**":
        patterns.append("*")  # What is in the folder, but not the folder.
    depths = {0}
    for pattern in patterns:
        if not depths:
            break
        if pattern == "**":
            depths = set(range(min(depths), len(parts)))
        else:
            glob = _ESCAPE.sub(_literal, pattern.replace("[^", "[!"))
            depths = {at + 1 for at in depths if at < len(parts) and fnmatchcase(parts[at], glob)}
    if rule.endswith("/"):
        depths.discard(len(parts))
    return depths


def _literal(escape: re.Match[str]) -> str:
    if escape[1] in "*?[":
        return f"[{escape[1]}]"
    return escape[1]
