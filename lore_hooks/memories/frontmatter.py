"""Read frontmatter as its author meant it, which is not always how YAML would read it.

Agents write plain values with `: ` and ` #` in them. So keys are found line by line, plain values
are taken whole, and only quoted, block and flow values go through PyYAML. The globs under `paths:`
never do, because YAML takes an unquoted `*.py` for an alias.
"""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

# Claude Code looks no further for the closing `---`.
MAX_LINES = 30
MAX_NESTING = 100
MAX_GLOBS = 50
MAX_GLOB_LENGTH = 256

# The keys that `path_globs` and `rule_values` read.
_LISTS = ("paths", "rules")

# Text copied from a web page may be indented with no-break spaces.
_INDENT = r"(?P<indent>[ \t\xa0]*)"
_QUOTED_NAME = r"""(?P<quote>["']?)(?P<name>[\w$@][\w .-]*?)(?P=quote)"""
# The colon in a URL does not end a key.
_COLON = r"[ \t]*:(?!//)"
_KEY = re.compile(_INDENT + _QUOTED_NAME + _COLON)
_BLOCK_HEADER = r"[|>][-+\d]*(\s+#.*)?"

_DOUBLE_QUOTED = r'"(?:[^"\\]|\\.)*"'
_SINGLE_QUOTED = r"'(?:[^']|'')*'"
_QUOTED = re.compile(f"{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}")
_FLOW_KEY = re.compile(r"""["']?paths["']?\s*:(.*)""", re.IGNORECASE)
_BARE_BLOCK_HEADER = re.compile(r"[|>][-+\d]*")
# More text than this cannot hold a further glob within the limits.
_MAX_TEXT = 4 * MAX_GLOBS * MAX_GLOB_LENGTH


class Entry(NamedTuple):
    """A key, in lower case, and the lines `start:end` that it takes up."""

    key: str
    indent: str
    start: int
    end: int


def bounds(lines: Sequence[str], limit: int = MAX_LINES) -> tuple[int, int] | None:
    """Return the line numbers of the opening and closing `---`, or None without frontmatter."""
    opening = next((at for at, line in enumerate(lines) if line.strip()), 0)
    if not lines or lines[opening].rstrip() != "---":
        return None
    for closing in range(opening + 1, min(len(lines), opening + limit)):
        if lines[closing].rstrip() == "---":
            inner = lines[opening + 1 : closing]
            # Prose between two rules is part of the body.
            if not entries(inner) and not all(map(is_blank_or_comment, inner)):
                return None
            return opening, closing
    return None


def entries(lines: Sequence[str]) -> list[Entry]:
    """Return the outermost keys, each with the lines that it takes up."""
    found: list[Entry] = []
    for at, line in enumerate(lines):
        match = _KEY.match(line[:200])
        if match and (not found or len(match["indent"]) <= len(found[0].indent)):
            found.append(Entry(match["name"].lower(), match["indent"], at, at + 1))
        elif found and line.strip() and not line.startswith((found[0].indent + "#", "#")):
            found[-1] = found[-1]._replace(end=at + 1)
    return found


def fields(lines: Sequence[str]) -> dict[str, str]:
    """Return the non-empty values by key. Those under `metadata` get keys like `metadata.type`."""
    found = {}
    for key, first, rest in _raw_values(lines):
        if key in _LISTS:
            continue
        if key != "metadata":
            found[key] = _scalar(first, rest)
        elif first.startswith("{"):
            for inner_key, value in _flow_mapping(first, rest).items():
                found[f"metadata.{inner_key}"] = value
        else:
            for inner_key, inner_first, inner_rest in _raw_values(rest):
                if inner_key not in _LISTS:
                    found[f"metadata.{inner_key}"] = _scalar(inner_first, inner_rest)
    return {key: value for key, value in found.items() if value}


def path_globs(lines: Sequence[str]) -> tuple[str, ...]:
    """Return the globs under `paths` and `metadata.paths`, in the file's order."""
    found = []
    for key, first, rest in _raw_values(lines):
        if key == "paths":
            found += _globs([first, *rest])
        elif key == "metadata":
            found += _globs_under_metadata(first, rest)
    usable = [glob for glob in found if 0 < len(glob) <= MAX_GLOB_LENGTH]
    return tuple(dict.fromkeys(usable))[:MAX_GLOBS]


def rule_values(lines: Sequence[str]) -> list[object]:
    """Return the items under `rules` and `metadata.rules`, for `rules.parse` to validate."""
    found = []
    for key, first, rest in _raw_values(lines):
        if key == "rules":
            found += _as_list(_load_rules(first, rest))
        elif key == "metadata" and first.startswith("{") and "rules" in "".join([first, *rest]):
            mapping = _load_rules(first, rest)
            found += _as_list(mapping.get("rules") if isinstance(mapping, dict) else None)
        elif key == "metadata":
            for inner_key, inner_first, inner_rest in _raw_values(rest):
                if inner_key == "rules":
                    found += _as_list(_load_rules(inner_first, inner_rest))
    return found


def has_rules(lines: Sequence[str]) -> bool:
    """Return whether the lines open a frontmatter, and have the key `rules`."""
    first = next((line.rstrip() for line in lines if line.strip()), "")
    return first == "---" and any(line.lstrip().startswith("rules:") for line in lines)


def is_blank_or_comment(text: str) -> bool:
    return text.strip()[:1] in ("", "#")


def _raw_values(lines: Sequence[str]) -> list[tuple[str, str, Sequence[str]]]:
    """Return each key with the rest of its line and the lines that continue it."""
    found = []
    for entry in entries(lines):
        first = lines[entry.start].partition(":")[2].strip()
        found.append((entry.key, first, lines[entry.start + 1 : entry.end]))
    return found


def _scalar(first: str, rest: Sequence[str]) -> str:
    """Return a value as text, given the rest of its key's line and the lines that continue it."""
    parts = [line.strip() for line in (first, *rest)]
    plain = " ".join(part for part in parts if part)
    _refuse_deep_nesting(plain)
    if plain in ("~", "null"):
        return ""
    if not plain.startswith(("'", '"')) and not re.fullmatch(_BLOCK_HEADER, first):
        return plain
    value = _load_yaml(first, rest)
    if isinstance(value, str):
        return _repair_surrogates(value)
    if first.startswith(("|", ">")):
        return plain.removeprefix(first).strip()
    return _without_outer_quotes(plain)


def _without_outer_quotes(value: str) -> str:
    """Unquote text that is invalid YAML because of a stray quote or backslash in it."""
    quoted = re.fullmatch(r"""(["'])(.*)\1""", value)
    if not quoted:
        return value
    quote, inside = quoted.groups()
    # In `"a" or "b"`, the first and the last quote are not a pair.
    if re.match(rf"[^{quote}]*\S{quote}\s", inside):
        return value
    return inside


def _flow_mapping(first: str, rest: Sequence[str]) -> dict[str, str]:
    """Return the string values of a mapping written as `{key: value}`."""
    _refuse_deep_nesting("".join([first, *rest]))
    mapping = _load_yaml(first, rest)
    if not isinstance(mapping, dict):
        return {}
    items = mapping.items()
    return {
        key.lower(): _repair_surrogates(value) for key, value in items if isinstance(value, str)
    }


def _load_yaml(first: str, rest: Sequence[str]) -> object:
    """Return a value as PyYAML reads it, or None if it is invalid or has an alias."""
    import yaml

    source = "\n".join([f"value: {first}", *rest, ""])
    try:
        # An alias lets a few lines stand for a value of any size.
        if "*" in source and any(isinstance(one, yaml.AliasToken) for one in yaml.scan(source)):
            return None
        # BaseLoader keeps every scalar as text, so `no` and `2026-01-05` stay what they are.
        document = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError):
        return None
    except RecursionError:
        raise ValueError("frontmatter is nested too deeply") from None
    return document.get("value") if len(document) == 1 else None


def _repair_surrogates(value: str) -> str:
    # Escapes can spell an emoji as two surrogates, or leave half of one.
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()


def _refuse_deep_nesting(value: str) -> None:
    if re.match(rf"(?:[-?]\s+){{{MAX_NESTING}}}", value.lstrip()):
        raise ValueError("frontmatter is nested too deeply")
    if value.lstrip().startswith(("[", "{")):
        depth = 0
        for bracket in re.findall(r"[\[\]{}]", value):
            depth += 1 if bracket in "[{" else -1
            if depth > MAX_NESTING:
                raise ValueError("frontmatter is nested too deeply")


def _load_rules(first: str, rest: Sequence[str]) -> object:
    """Return a value that holds rules, or text if it is unreadable, since that is no valid rule."""
    source = "\n".join([first, *rest])
    if len(source) > _MAX_TEXT:
        return "unreadable"
    _refuse_deep_nesting(source)
    value = _load_yaml(first, rest)
    return "unreadable" if value is None else value


def _as_list(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    return [] if value in (None, "", "~", "null") else [value]


def _globs_under_metadata(first: str, rest: Sequence[str]) -> list[str]:
    found = []
    if first.startswith("{"):
        mapping = " ".join(_without_comments([first, *rest]))
        for item in _split_at_commas(mapping[1:].removesuffix("}")):
            match = _FLOW_KEY.match(item)
            if match:
                found += _globs([match[1]])
        return found
    for key, inner_first, inner_rest in _raw_values(rest):
        if key == "paths":
            found += _globs([inner_first, *inner_rest])
    return found


def _globs(lines: Sequence[str]) -> list[str]:
    """Return the globs in a value, which may be a YAML list or comma-separated text."""
    lines = _without_comments(lines)
    if lines and _BARE_BLOCK_HEADER.fullmatch(lines[0]):
        lines = lines[1:]
    joined = ",".join(lines)
    if joined in ("~", "null"):
        return []
    if _is_flow_list(joined):
        return [_unquoted(item) for item in _split_at_commas(joined[1:-1])]
    found = []
    for line in lines:
        if line == "-" or line.startswith(("- ", "-\t")):
            found.append(_unquoted(line[1:].strip()))
        elif _QUOTED.fullmatch(line):
            found += _split_at_commas(_unquoted(line))
        else:
            found += [_unquoted(item) for item in _split_at_commas(line)]
    return found


def _is_flow_list(value: str) -> bool:
    """Return whether the value is a `[a, b]` list rather than a glob such as `[ab]/*.[ch]`."""
    if not (value.startswith("[") and value.endswith("]")):
        return False
    depth = 0
    for _, character in _outside_quotes(value[:-1]):
        if character == "[":
            depth += 1
        elif character == "]":
            depth -= 1
        if depth == 0:
            return False
    return True


def _without_comments(lines: Sequence[str]) -> list[str]:
    """Return the stripped lines without their comments, leaving out those that become empty."""
    kept = []
    for line in "\n".join(lines)[:_MAX_TEXT].split("\n"):
        for at, character in _outside_quotes(line):
            if character == "#" and (at == 0 or line[at - 1].isspace()):
                line = line[:at]
                break
        if line.strip():
            kept.append(line.strip())
    return kept


def _split_at_commas(value: str) -> list[str]:
    """Split at the commas that are outside quotes and brackets."""
    items = []
    start = 0
    depth = 0
    for at, character in _outside_quotes(value):
        if character in "[{":
            depth += 1
        elif character in "]}":
            depth = max(0, depth - 1)
        elif character == "," and depth == 0:
            items.append(value[start:at].strip())
            start = at + 1
    return [*items, value[start:].strip()]


def _outside_quotes(value: str) -> list[tuple[int, str]]:
    """Return the position and character of everything outside quoted strings."""
    found = []
    quote = ""
    is_escaped = False
    previous = " "
    for at, character in enumerate(value):
        if is_escaped:
            is_escaped = False
        elif quote:
            is_escaped = quote == '"' and character == "\\"
            if character == quote:
                quote = ""
        elif character in "\"'" and previous in " \t,[{:'":
            # A quote opens only at the start of a value, so not the apostrophe in `it's.md`.
            quote = character
        else:
            found.append((at, character))
        previous = character
    return found


def _unquoted(item: str) -> str:
    if not _QUOTED.fullmatch(item):
        return item
    if item.startswith("'"):
        return item[1:-1].replace("''", "'")
    try:
        return _repair_surrogates(json.loads(item))
    except ValueError:
        return item[1:-1]
