"""Read frontmatter as its author meant it, which is not always what YAML would make of it.

Agents write plain values with `: ` and ` #` in them. So keys are found line by line, plain
values are taken whole, and only quoted, block and flow values go through PyYAML.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

# Claude Code looks no further for the closing `---`.
MAX_LINES = 30
MAX_NESTING = 100

_KEY = re.compile(r"""([ \t]*)(["']?)([\w$@][\w .-]*?)\2[ \t]*:(?!//)""")


class Entry(NamedTuple):
    """A key, in lower case, and the lines `start:end` that it takes up."""

    key: str
    indent: str
    start: int
    end: int


def bounds(lines: Sequence[str], limit: int = MAX_LINES) -> tuple[int, int] | None:
    """The positions of the opening and the closing `---`."""
    opening = next((at for at, line in enumerate(lines) if line.strip()), 0)
    if not lines or lines[opening].rstrip() != "---":
        return None
    for closing in range(opening + 1, min(len(lines), opening + limit)):
        if lines[closing].rstrip() == "---":
            inner = lines[opening + 1 : closing]
            # Prose between two rules is part of the body.
            is_prose = not entries(inner) and any(line.strip()[:1] not in "#" for line in inner)
            return None if is_prose else (opening, closing)
    return None


def entries(lines: Sequence[str]) -> list[Entry]:
    """The outermost keys."""
    found: list[Entry] = []
    for at, line in enumerate(lines):
        match = _KEY.match(line[:200])
        if match and (not found or len(match[1]) <= len(found[0].indent)):
            found.append(Entry(match[3].lower(), match[1], at, at + 1))
        elif found and line.strip() and not line.startswith((found[0].indent + "#", "#")):
            found[-1] = Entry(found[-1].key, found[-1].indent, found[-1].start, at + 1)
    return found


def fields(lines: Sequence[str]) -> dict[str, str]:
    """The values that are not empty. Those under `metadata` have keys like `metadata.type`."""
    found = {}
    for key, first, rest in _values(lines):
        if key != "metadata":
            found[key] = _scalar(first, rest)
        elif first.startswith("{"):
            found |= {f"metadata.{inner}": value for inner, value in _flow(first, rest).items()}
        else:
            found |= {f"metadata.{inner}": _scalar(a, b) for inner, a, b in _values(rest)}
    return {key: value for key, value in found.items() if value}


def _values(lines: Sequence[str]) -> list[tuple[str, str, Sequence[str]]]:
    """Each key, the rest of its line, and the lines that continue it."""
    return [
        (entry.key, lines[entry.start].split(":", 1)[1].strip(), lines[entry.start + 1 : entry.end])
        for entry in entries(lines)
    ]


def _scalar(first: str, rest: Sequence[str]) -> str:
    plain = " ".join(part for line in (first, *rest) if (part := line.strip()))
    _refuse_deep_nesting(plain)
    if plain in ("~", "null"):
        return ""
    if plain.startswith(("'", '"')) or re.fullmatch(r"[|>][-+\d]*(\s+#.*)?", first):
        if isinstance(value := _load(first, rest), str):
            return _tidy(value)
        if first.startswith(("|", ">")):
            return plain.removeprefix(first).strip()
        # Quotes around text with a stray quote or backslash in it, but not `"a" or "b"`.
        if (quoted := re.fullmatch(r"""(["'])(.*)\1""", plain)) and not re.match(
            rf"[^{quoted[1]}]*\S{quoted[1]}\s", quoted[2]
        ):
            return quoted[2]
    return plain


def _flow(first: str, rest: Sequence[str]) -> dict[str, str]:
    _refuse_deep_nesting("".join([first, *rest]))
    mapping = _load(first, rest)
    items = mapping.items() if isinstance(mapping, dict) else ()
    return {key.lower(): _tidy(value) for key, value in items if isinstance(value, str)}


def _load(first: str, rest: Sequence[str]) -> object:
    import yaml

    try:
        # BaseLoader keeps every scalar as text, so `no` and `2026-01-05` stay what they are.
        document = yaml.load("\n".join([f"value: {first}", *rest, ""]), yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError):
        return None
    except RecursionError:
        raise ValueError("frontmatter is nested too deeply") from None
    return document.get("value") if len(document) == 1 else None


def _tidy(value: str) -> str:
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
