"""Add and remove lore's hooks in the text of `.pre-commit-config.yaml`.

PyYAML's nodes say where each entry is, and only that text changes, so comments and layout stay.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from lore_hooks.installers.git_hooks import STAGES
from lore_hooks.util.errors import LoreError

HOOK_IDS = [f"lore-{stage}" for stage in STAGES]
# A team adds this one by hand, so lore never removes it.
CHECK_ID = "lore-check"

_HOOK_TYPES = "default_install_hook_types"
_DEFAULT_STAGES = "default_stages"
# Marks the lines, and the list entries, that uninstalling may take away again.
_ADDED = "  # added by lore"

_MAX_VALUES_PER_CHARACTER = 10


class _Entry(NamedTuple):
    """A key and its value in a YAML mapping."""

    key: yaml.Node
    value: yaml.Node


def add(source: str, repo: str, rev: str, running: Sequence[str]) -> str:
    """Return the text with lore's hooks added.

    `running` are the stages at which the user's other hooks run today.
    """
    before = load(source)
    if not _child(_root(source), "repos"):
        source += f"repos:{_ADDED}\n"
    ids = missing_ids(source)
    if ids:
        source = _add_repo(source, repo, rev, ids)
    source = _add_defaults(source, before, running)
    if missing_ids(source) or hooks(load(source))[: len(hooks(before))] != hooks(before):
        raise LoreError("its layout is not one that lore can edit. Paste the README's block.")
    return source


def remove(source: str) -> str:
    """Return the text without what lore added, which is "" if lore wrote the whole file."""
    load(source)
    for repo in reversed(_list_items(_root(source), "repos")):
        for node in reversed(_our_items(repo)):
            try:
                source = _remove_item(source, node)
            except ValueError:
                raise LoreError(
                    "its layout is not one that lore can edit. Delete lore's entry."
                ) from None
    source = "\n".join(_without_added_stages(line) for line in source.split("\n"))
    if load(source).get("repos"):
        source = source.replace(f"repos:{_ADDED}\n", "repos:\n")
    source = re.sub(rf"(?m)^.*{_ADDED}\n", "", source)
    if "repos" in load(source) and load(source)["repos"] is None:
        source = re.sub(r"(?m)^repos:", "repos: []", source)
    return source


def load(source: str) -> dict[str, Any]:
    """Parse the configuration, or raise LoreError if it is not one."""
    try:
        config = _load_yaml(source) or {}
    except ValueError as error:
        raise LoreError(str(error)) from None
    if not isinstance(config, dict) or not all(
        isinstance(config.get(key) or [], list) for key in ("repos", _HOOK_TYPES, _DEFAULT_STAGES)
    ):
        raise LoreError("it is not a pre-commit configuration")
    return config


def hooks(config: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the hooks of every repository in the configuration."""
    found = []
    for repo in config.get("repos") or []:
        if isinstance(repo, dict) and isinstance(repo.get("hooks"), list):
            found += [hook for hook in repo["hooks"] if isinstance(hook, dict)]
    return found


def stages_in_use(config: dict[str, Any]) -> set[str]:
    """Return the stages at which some hook is meant to run."""
    default = config.get(_DEFAULT_STAGES) or config.get(_HOOK_TYPES) or []
    found: set[str] = set()
    for hook in hooks(config):
        stages = hook.get("stages") or default
        if isinstance(stages, list):
            found.update(map(str, stages))
    return found


def missing_ids(source: str) -> list[str]:
    """Return the ids of lore's hooks that the configuration does not list."""
    present = [hook.get("id") for hook in hooks(load(source))]
    return [hook_id for hook_id in HOOK_IDS if hook_id not in present]


def _add_repo(source: str, repo: str, rev: str, ids: Sequence[str]) -> str:
    """Return the text with an entry for lore's repository at the end of `repos`."""
    found = _child(_root(source), "repos")
    assert found
    key, repos = found
    if not repos.value or not isinstance(repos, yaml.SequenceNode):
        source = source[: key.end_mark.index + 1] + source[repos.end_mark.index :]
        dash = "  - "
        at = _line_end(source, key)
    elif repos.flow_style:
        raise LoreError("its `repos` is written as [...]. Paste the README's block.")
    else:
        dash = _item_prefix(source, repos)
        at = _line_end(source, repos)
        # Comments indented inside the last entry are its own.
        at = _after_indented_comments(source, at, len(dash))
    indent = " " * len(dash)
    lines = [
        f"{dash}repo: {_scalar(repo)}",
        f"{indent}rev: {_scalar(rev)}",
        f"{indent}hooks:",
    ]
    lines += [f"{indent}{dash}id: {hook_id}" for hook_id in ids]
    return source[:at] + "".join(line + "\n" for line in lines) + source[at:]


def _add_defaults(source: str, config: dict[str, Any], running: Sequence[str]) -> str:
    """Add the defaults that install lore's stages and keep other hooks out of them."""
    types = config.get(_HOOK_TYPES) or ["pre-commit"]
    lines = ""
    types_entry = _child(_root(source), _HOOK_TYPES)
    if types_entry:
        missing = [stage for stage in STAGES if stage not in types]
        source = _extend(source, types_entry.value, missing)
    else:
        lines += f"{_HOOK_TYPES}: [{', '.join([*types, *STAGES])}]{_ADDED}\n"
    if _DEFAULT_STAGES not in config:
        # Without it, a hook that names no stage runs at every stage that is installed.
        manual = stages_in_use(config) & {"manual"}
        stages = dict.fromkeys(["pre-commit", *map(str, types), *running, *manual])
        lines += f"{_DEFAULT_STAGES}: [{', '.join(stages)}]{_ADDED}\n"
    repos = _child(_root(source), "repos")
    assert repos
    at = _line_start(source, repos.key)
    return source[:at] + lines + source[at:]


def _extend(source: str, node: yaml.Node, stages: Sequence[str]) -> str:
    """Append the stages to a YAML list, marked so that uninstalling can remove them."""
    if not stages:
        return source
    if not isinstance(node, yaml.SequenceNode) or not node.value:
        raise LoreError(f"its {_HOOK_TYPES} is empty. Delete that key first.")
    if not node.flow_style:
        at = _line_end(source, node)
        dash = _item_prefix(source, node)
        return source[:at] + "".join(f"{dash}{stage}{_ADDED}\n" for stage in stages) + source[at:]
    at = node.value[-1].end_mark.index
    end = _line_end(source, node.value[-1]) - 1
    added = ", ".join(stages)
    return f"{source[:at]}, {added}{source[at:end]}{_ADDED}: {added}{source[end:]}"


def _without_added_stages(line: str) -> str:
    """Undo what `_extend` did to a list in brackets."""
    before, marker, added = line.rpartition(f"{_ADDED}: ")
    if not marker or added not in (*STAGES, ", ".join(STAGES)):
        return line
    head, found, tail = before.rpartition(f", {added}")
    return head + tail if found else line


def _our_items(repo: yaml.Node) -> list[yaml.Node]:
    """Return lore's hooks in a repository's entry, or the whole entry if it has no others."""
    listed = _list_items(repo, "hooks")
    ours = []
    for hook in listed:
        hook_id = _child(hook, "id")
        if hook_id and hook_id.value.value in HOOK_IDS:
            ours.append(hook)
    return [repo] if ours and ours == listed else ours


def _load_yaml(source: str) -> Any:
    """Parse YAML, or raise ValueError with the error's position but none of the text."""
    try:
        if not _has_runaway_aliases(source):
            return yaml.safe_load(source)
    except Exception as error:  # A value that does not fit its tag raises all kinds.
        raise ValueError(f"it is not valid YAML{_error_position(source, error)}") from None
    raise ValueError("its YAML aliases expand to too many values")


def _has_runaway_aliases(source: str) -> bool:
    """Return whether aliases expand too far. A few lines can stand for billions of values."""
    allowed = _MAX_VALUES_PER_CHARACTER * len(source)
    waiting = [yaml.compose(source, yaml.SafeLoader)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, yaml.SequenceNode):
            waiting += node.value
            allowed -= len(node.value)
        elif isinstance(node, yaml.MappingNode):
            for pair in node.value:
                waiting += pair
            allowed -= len(node.value)
        if allowed < 0:
            return True
    return False


def _error_position(source: str, error: Exception) -> str:
    """Return only an error's position: PyYAML's messages quote the file, secrets included."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        at = error.problem_mark.index
    elif isinstance(error, yaml.reader.ReaderError):
        at = error.position
    else:
        return ""
    line = source.count("\n", 0, at) + 1
    column = at - source.rfind("\n", 0, at)
    return f" (line {line}, column {column})"


def _root(source: str) -> yaml.Node | None:
    try:
        root: yaml.Node | None = yaml.compose(source)
    except yaml.YAMLError:  # It was valid before an edit.
        raise LoreError("its layout is not one that lore can edit. Edit it by hand.") from None
    return root


def _child(mapping: yaml.Node | None, key: str) -> _Entry | None:
    if isinstance(mapping, yaml.MappingNode):
        for name, value in mapping.value:
            if name.value == key:
                return _Entry(name, value)
    return None


def _list_items(mapping: yaml.Node | None, key: str) -> list[yaml.Node]:
    """Return the items of the list under `key`, or [] if there is no such list."""
    entry = _child(mapping, key)
    if entry and isinstance(entry.value, yaml.SequenceNode):
        return list(entry.value.value)
    return []


def _line_start(source: str, node: yaml.Node) -> int:
    return source.rfind("\n", 0, node.start_mark.index) + 1


def _line_end(source: str, node: yaml.Node) -> int:
    """Return the offset after the node's last line, not counting comments below it."""
    while isinstance(node, yaml.CollectionNode) and node.value and not node.flow_style:
        last = node.value[-1]
        # A mapping's items are pairs of a key and a value.
        node = last[1] if isinstance(node, yaml.MappingNode) else last
    return source.index("\n", node.end_mark.index - 1) + 1


def _item_prefix(source: str, node: yaml.Node) -> str:
    """Return the text that a block list's items begin with, such as `  - ` or `-   `."""
    return source[_line_start(source, node) : node.value[0].start_mark.index]


def _scalar(value: str) -> str:
    """Return a string as YAML, quoted if it needs to be."""
    return yaml.safe_dump(value, width=10_000).removesuffix("...\n").strip()


def _after_indented_comments(source: str, at: int, indent: int) -> int:
    """Return the end of the comment lines after `at` that are indented by at least `indent`."""
    comments = re.match(rf"(?:\n*[ ]{{{indent},}}#.*\n)*", source[at:])
    assert comments
    return at + comments.end()


def _remove_item(source: str, node: yaml.Node) -> str:
    """Delete an item's lines. Raises ValueError unless the item has its own dash and lines."""
    start = _line_start(source, node)
    if not re.fullmatch(r"\s*-\s+", source[start : node.start_mark.index]):
        raise ValueError("it is not an item of a block list")
    return source[:start] + source[_line_end(source, node) :]
