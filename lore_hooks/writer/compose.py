"""Compose the text of a memory file: a new one in Claude Code's format, or an edit of one.

The globs that a user gives for the frontmatter's `paths` are normalized here too.
"""

import os
import re
import time
from collections.abc import Sequence

from lore_hooks.memories import frontmatter, rules
from lore_hooks.memories.frontmatter import MAX_GLOB_LENGTH, MAX_GLOBS
from lore_hooks.memories.rules import Rule
from lore_hooks.project import Project
from lore_hooks.util import spelling, system, text
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError

_YAML_KEYWORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_SESSION_KEY = "originsessionid"
_LIST_ITEM = r"\s*(?:[-*+]|\d+[.)]) "


def yaml_scalar(value: str) -> str:
    """Return one line of YAML that every parser reads back as this text."""
    if re.fullmatch(r"[A-Za-z][\w-]*", value, re.ASCII) and value.lower() not in _YAML_KEYWORDS:
        return value
    return re.sub("[\ufeff\ufffe\uffff]", lambda m: f"\\u{ord(m[0]):04x}", text.to_json(value))


def memory_file(
    old: bytes,
    name: str,
    description: str | None,
    kind: str | None,
    body: str | None,
    globs: Sequence[str] | None = None,
    *,
    append: bool = False,
) -> bytes:
    """Return `old` with the values that are not None put in, and every other line kept."""
    document = Document.from_bytes(old)
    lines = document.lines
    bounds = frontmatter.bounds(lines)
    if bounds:
        opening, closing = bounds
        head = lines[opening + 1 : closing]
        rest = lines[closing + 1 :]
    else:
        head = [f"name: {yaml_scalar(name)}"]
        rest = ["", *lines]
    if description is not None:
        head = _with_key(head, "description", yaml_scalar(description))
    if not bounds:
        head += ["metadata:", "  node_type: memory"]
    head = _with_metadata(head, kind)
    if globs is not None:
        head = _with_paths(head, globs)
    if len(head) + 2 > frontmatter.MAX_LINES:
        raise LoreError(f"the frontmatter would pass {frontmatter.MAX_LINES} lines. Shorten it.")
    if body is not None and append:
        rest = _appended(rest, body)
    elif body is not None:
        rest = ["", body]
    return document.with_text("\n".join(["---", *head, "---", *rest, ""]))


def with_name_suffix(old: bytes, ending: str) -> bytes:
    """Return the file with `ending` added to its name, so that a copy has a name of its own."""
    document = Document.from_bytes(old)
    lines = document.lines
    opening, closing = frontmatter.bounds(lines) or (0, 0)
    head = lines[opening + 1 : closing]
    try:
        name = frontmatter.fields(head).get("name")
    except ValueError:
        return old
    if not name:
        return old
    lines[opening + 1 : closing] = _with_key(head, "name", yaml_scalar(name + ending))
    return document.with_text("\n".join([*lines, ""]))


def without_session(old: bytes) -> bytes:
    """Return the file without the id of the session that wrote it, which is of no use to others."""
    document = Document.from_bytes(old)
    lines = document.lines
    bounds = frontmatter.bounds(lines)
    if not bounds:
        return old
    opening, closing = bounds
    head = _without_key_at_either_level(lines[opening + 1 : closing], _SESSION_KEY)
    return document.with_text("\n".join([*lines[: opening + 1], *head, *lines[closing:], ""]))


def with_rules(old: bytes, wanted: Sequence[Rule]) -> bytes:
    """Return the file with these rules in its frontmatter, or raise ValueError with the reason."""
    document = Document.from_bytes(old)
    lines = document.lines
    opening, closing = frontmatter.bounds(lines) or (0, 0)
    head = lines[opening + 1 : closing]
    if set(wanted) <= set(_rules_in(head)):
        return old
    if len(wanted) > rules.MAX_RULES:
        raise ValueError(f"frontmatter holds at most {rules.MAX_RULES} rules")
    head = _without_key_at_either_level(head, "rules")
    # Agents leave `: ` unquoted here, and a strict parser would then not get to the rules.
    if description := frontmatter.fields(head).get("description"):
        head = _with_key(head, "description", yaml_scalar(description))
    indent = "".join(entry.indent for entry in frontmatter.entries(head)[:1])
    items = [_flow_mapping(rule) for rule in wanted]
    room = frontmatter.MAX_LINES - 2 - len(head)
    if len(items) < room:
        head += [f"{indent}rules:", *(f"{indent}  - {item}" for item in items)]
    elif room > 0:
        head.append(f"{indent}rules: [{', '.join(items)}]")
    if not closing or _rules_in(head) != list(wanted):
        raise ValueError(f"they do not fit in the frontmatter's {frontmatter.MAX_LINES} lines")
    return document.with_text("\n".join([*lines[: opening + 1], *head, *lines[closing:], ""]))


def normalize_globs(project: Project, given: Sequence[str]) -> tuple[str, ...]:
    """Return the globs relative to the repository's root, without blanks or duplicates."""
    found = [_normalize_glob(project, glob.strip()) for glob in given if glob.strip()]
    globs = tuple(dict.fromkeys(found))
    if len(globs) > MAX_GLOBS:
        raise LoreError(f"a memory takes at most {MAX_GLOBS} paths. Use wider globs.")
    return globs


def _appended(lines: list[str], body: str) -> list[str]:
    """Return the lines with `body` as a new paragraph, or as the next item if both are lists."""
    kept = list(lines)
    while kept and not kept[-1].strip():
        kept.pop()
    if kept and re.match(_LIST_ITEM, kept[-1]) and re.match(_LIST_ITEM, body):
        return [*kept, body]
    return [*kept, "", body]


def _with_key(lines: list[str], key: str, value: str) -> list[str]:
    """Return the lines with the key's last entry replaced, or with an entry added."""
    entries = frontmatter.entries(lines)
    indent = entries[0].indent if entries else ""
    line = f"{indent}{key}: {value}"
    for entry in reversed(entries):
        if entry.key == key:
            return [*lines[: entry.start], line, *lines[entry.end :]]
    return [*lines, line]


def _with_metadata(head: list[str], kind: str | None) -> list[str]:
    """Set the type where the file has it, and the time if the file has a `metadata` block."""
    entries = {entry.key: entry for entry in frontmatter.entries(head)}
    if kind and ("type" in entries or "metadata" not in entries):
        head = _with_key(head, "type", yaml_scalar(kind))
        entries = {entry.key: entry for entry in frontmatter.entries(head)}
    block = entries.get("metadata")
    if not block:
        return head
    inner = head[block.start + 1 : block.end]
    after_colon = head[block.start].partition(":")[2]
    if not frontmatter.is_blank_or_comment(after_colon):
        if not kind:
            return head
        inner = _as_block(head[block.start : block.end])
    if not inner:
        inner = [f"{block.indent}  node_type: memory"]
    if kind:
        inner = _with_key(inner, "type", yaml_scalar(kind))
    inner = _with_key(inner, "modified", _timestamp())
    return [*head[: block.start], f"{block.indent}metadata:", *inner, *head[block.end :]]


def _with_paths(head: list[str], globs: Sequence[str]) -> list[str]:
    """Set `paths` where the file has it, or else under `metadata`. Remove it if it is empty."""
    value = "[" + ", ".join(yaml_scalar(glob) for glob in globs) + "]"
    if globs and _last_entry(head, "paths"):
        return _with_key(_with_inner_paths(head, None), "paths", value)
    if globs:
        return _with_inner_paths(head, value)
    return _with_inner_paths(_without_key(head, "paths"), None)


def _with_inner_paths(head: list[str], value: str | None) -> list[str]:
    """Set `paths` under `metadata`, or remove it if `value` is None."""
    block = _last_entry(head, "metadata")
    if not block:
        if not value:
            return head
        indent = "".join(entry.indent for entry in frontmatter.entries(head)[:1])
        return [*head, f"{indent}metadata:", f"{indent}  paths: {value}"]
    lines = head[block.start : block.end]
    if not value and not frontmatter.path_globs(lines):
        return head
    opening = lines[0]
    inner = lines[1:]
    if not frontmatter.is_blank_or_comment(opening.partition(":")[2]):
        opening = f"{block.indent}metadata:"
        inner = _as_block(lines)
    if not value:
        inner = _without_key(inner, "paths")
    elif frontmatter.entries(inner):
        inner = _with_key(inner, "paths", value)
    else:
        inner.append(f"{block.indent}  paths: {value}")
    return [*head[: block.start], opening, *inner, *head[block.end :]]


def _last_entry(lines: list[str], key: str) -> frontmatter.Entry | None:
    return {entry.key: entry for entry in frontmatter.entries(lines)}.get(key)


def _without_key(lines: list[str], key: str) -> list[str]:
    for entry in reversed(frontmatter.entries(lines)):
        if entry.key == key:
            lines = [*lines[: entry.start], *lines[entry.end :]]
    return lines


def _without_key_at_either_level(head: list[str], key: str) -> list[str]:
    """Return the lines without the key, whether it is at the top or under `metadata`."""
    head = list(_without_key(head, key))
    block = _last_entry(head, "metadata")
    if block and key in "".join(head[block.start : block.end]).lower():
        inner = head[block.start + 1 : block.end]
        if not frontmatter.is_blank_or_comment(head[block.start].partition(":")[2]):
            inner = _as_block(head[block.start : block.end])
        head[block.start : block.end] = [f"{block.indent}metadata:", *_without_key(inner, key)]
    return head


def _rules_in(head: list[str]) -> list[Rule]:
    return rules.parse(frontmatter.rule_values(head), lambda warning: None)


def _flow_mapping(rule: Rule) -> str:
    """Return a rule as one line of YAML."""
    entries = []
    for key, texts in rule.record().items():
        listed = ", ".join(map(yaml_scalar, texts))
        entries.append(f"{key}: {listed}" if len(texts) == 1 else f"{key}: [{listed}]")
    return "{" + ", ".join(entries) + "}"


def _timestamp() -> str:
    now = time.time()
    milliseconds = int(now % 1 * 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f".{milliseconds:03}Z"


def _as_block(lines: list[str]) -> list[str]:
    """Return the entries of a one-line `metadata: {...}`, each on a line of its own."""
    import yaml

    try:
        (mapping,) = yaml.safe_load("\n".join(lines)).values()
        dumped = yaml.safe_dump(dict(mapping or {}), allow_unicode=True, sort_keys=False)
    except (yaml.YAMLError, AttributeError, TypeError, ValueError):
        raise LoreError("its `metadata` is not a YAML mapping. Mend that by hand.") from None
    return [f"  {line}" for line in dumped.splitlines() if line != "{}"]


def _normalize_glob(project: Project, glob: str) -> str:
    if not glob.isprintable():
        raise LoreError(f"{glob!r} is not a path")
    relative = system.with_slashes(os.path.normpath(glob))
    if relative.startswith("/") or os.path.splitdrive(glob)[0]:
        relative = _relative_to_checkout(project, os.path.abspath(glob))
    if relative.split("/")[0] == "..":
        raise LoreError(f"{glob} is outside the repository. Give a glob from its root.")
    if relative == ".":
        return "**"
    if glob.endswith(("/", os.sep)):
        relative += "/"
    if len(relative) > MAX_GLOB_LENGTH:
        raise LoreError(f"a path is over {MAX_GLOB_LENGTH} characters. Use a shorter glob.")
    return relative


def _relative_to_checkout(project: Project, path: str) -> str:
    # The repository may have been reached through a symbolic link.
    for full in (path, os.path.realpath(path)):
        checkout = project.checkout_of(full)
        if checkout:
            return spelling.in_checkout(full, checkout)
    raise LoreError(f"{path} is outside the repository. Give a glob from its root.")
