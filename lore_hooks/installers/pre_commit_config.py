"""Edit `.pre-commit-config.yaml` as text, guided by the parser, so comments and layout stay."""

import re
from collections.abc import Sequence
from typing import Any

import yaml

from lore_hooks.installers.git_hooks import STAGES
from lore_hooks.util.errors import LoreError

HOOK_IDS = [f"lore-{stage}" for stage in STAGES]

_TYPES, _DEFAULT_STAGES = "default_install_hook_types", "default_stages"
# Marks the lines, and the list entries, that uninstalling may take away again.
_ADDED = "  # added by lore"
_MAX_VALUES_PER_CHARACTER = 10


def _place(source: str, error: Exception) -> str:
    """Only where the fault is: PyYAML's messages quote the file, which may hold a secret."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        at = error.problem_mark.index
    elif isinstance(error, yaml.reader.ReaderError):
        at = error.position
    else:
        return ""
    line = source.count("\n", 0, at) + 1
    column = at - source.rfind("\n", 0, at)
    return f" (line {line}, column {column})"


def _refuse_runaway_aliases(source: str) -> None:
    """A few lines of aliases to aliases can stand for billions of values."""
    allowed = _MAX_VALUES_PER_CHARACTER * len(source)
    waiting = [yaml.compose(source, yaml.SafeLoader)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, yaml.SequenceNode):
            waiting += node.value
            allowed -= len(node.value)
        elif isinstance(node, yaml.MappingNode):
            waiting += [part for pair in node.value for part in pair]
            allowed -= len(node.value)
        if allowed < 0:
            raise LoreError("its aliases stand for too many values")


def load(source: str) -> dict[str, Any]:
    try:
        _refuse_runaway_aliases(source)
        config = yaml.safe_load(source) or {}
    except LoreError:
        raise
    except Exception as error:  # A value that does not fit its tag raises all kinds.
        raise LoreError(f"it is not valid YAML{_place(source, error)}") from None
    if not isinstance(config, dict) or not all(
        isinstance(config.get(key) or [], list) for key in ("repos", _TYPES, _DEFAULT_STAGES)
    ):
        raise LoreError("it is not a pre-commit configuration")
    return config


def hooks(config: dict[str, Any]) -> list[dict[str, Any]]:
    repos = [repo for repo in config.get("repos") or [] if isinstance(repo, dict)]
    lists = [repo["hooks"] for repo in repos if isinstance(repo.get("hooks"), list)]
    return [hook for entries in lists for hook in entries if isinstance(hook, dict)]


def stages_in_use(config: dict[str, Any]) -> set[str]:
    """The stages that some hook is meant to run at."""
    default = config.get(_DEFAULT_STAGES) or config.get(_TYPES) or []
    lists = [hook.get("stages") or default for hook in hooks(config)]
    return {str(stage) for stages in lists if isinstance(stages, list) for stage in stages}


def missing_ids(source: str) -> list[str]:
    present = [hook.get("id") for hook in hooks(load(source))]
    return [hook_id for hook_id in HOOK_IDS if hook_id not in present]


def _root(source: str) -> yaml.Node | None:
    try:
        root: yaml.Node | None = yaml.compose(source)
    except yaml.YAMLError:  # It was valid before an edit.
        raise LoreError("its layout is not one that lore can edit. Edit it by hand.") from None
    return root


def _child(mapping: yaml.Node | None, key: str) -> tuple[yaml.Node, yaml.Node] | None:
    pairs = mapping.value if isinstance(mapping, yaml.MappingNode) else []
    return next(((name, value) for name, value in pairs if name.value == key), None)


def _line_start(source: str, node: yaml.Node) -> int:
    return source.rfind("\n", 0, node.start_mark.index) + 1


def _line_end(source: str, node: yaml.Node) -> int:
    """The end of the last line that holds part of the node. Comments below it are not its own."""
    while isinstance(node, yaml.CollectionNode) and node.value and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return source.index("\n", node.end_mark.index - 1) + 1


def _dash(source: str, node: yaml.Node) -> str:
    """What a block list's entries begin with here, such as `  - ` or `-   `."""
    return source[_line_start(source, node) : node.value[0].start_mark.index]


def add(source: str, repo: str, rev: str, running: Sequence[str]) -> str:
    """`running` are the stages at which the user's other hooks run today."""
    before = load(source)
    if not _child(_root(source), "repos"):
        source += f"repos:{_ADDED}\n"
    if ids := missing_ids(source):
        source = _add_repo(source, repo, rev, ids)
    source = _add_defaults(source, before, running)
    if missing_ids(source) or hooks(load(source))[: len(hooks(before))] != hooks(before):
        raise LoreError("its layout is not one that lore can edit. Paste the README's block.")
    return source


def _add_repo(source: str, repo: str, rev: str, ids: Sequence[str]) -> str:
    found = _child(_root(source), "repos")
    assert found
    key, repos = found
    if not repos.value or not isinstance(repos, yaml.SequenceNode):
        source = source[: key.end_mark.index + 1] + source[repos.end_mark.index :]
        dash, at = "  - ", _line_end(source, key)
    elif repos.flow_style:
        raise LoreError("its `repos` is written as [...]. Paste the README's block.")
    else:
        dash, at = _dash(source, repos), _line_end(source, repos)
        # Comments indented inside the last entry are its own.
        inner = re.match(rf"(?:\n*[ ]{{{len(dash)},}}#.*\n)*", source[at:])
        at += inner.end() if inner else 0
    indent = " " * len(dash)
    lines = [f"{dash}repo: {_scalar(repo)}", f"{indent}rev: {_scalar(rev)}", f"{indent}hooks:"]
    lines += [f"{indent}{dash}id: {hook_id}" for hook_id in ids]
    return source[:at] + "".join(line + "\n" for line in lines) + source[at:]


def _scalar(value: str) -> str:
    return yaml.safe_dump(value, width=10_000).removesuffix("...\n").strip()


def _add_defaults(source: str, config: dict[str, Any], running: Sequence[str]) -> str:
    types = config.get(_TYPES) or ["pre-commit"]
    lines = ""
    if types_entry := _child(_root(source), _TYPES):
        source = _extend(source, types_entry[1], [stage for stage in STAGES if stage not in types])
    else:
        lines += f"{_TYPES}: [{', '.join([*types, *STAGES])}]{_ADDED}\n"
    if _DEFAULT_STAGES not in config:
        # Without it, a hook that names no stage runs at every stage that is installed.
        manual = stages_in_use(config) & {"manual"}
        stages = dict.fromkeys(["pre-commit", *map(str, types), *running, *manual])
        lines += f"{_DEFAULT_STAGES}: [{', '.join(stages)}]{_ADDED}\n"
    repos = _child(_root(source), "repos")
    assert repos
    at = _line_start(source, repos[0])
    return source[:at] + lines + source[at:]


def _extend(source: str, node: yaml.Node, stages: Sequence[str]) -> str:
    if not stages:
        return source
    if not isinstance(node, yaml.SequenceNode) or not node.value:
        raise LoreError(f"its {_TYPES} is empty. Delete that key first.")
    if not node.flow_style:
        at, dash = _line_end(source, node), _dash(source, node)
        return source[:at] + "".join(f"{dash}{stage}{_ADDED}\n" for stage in stages) + source[at:]
    at, end = node.value[-1].end_mark.index, _line_end(source, node.value[-1]) - 1
    added = ", ".join(stages)
    return f"{source[:at]}, {added}{source[at:end]}{_ADDED}: {added}{source[end:]}"


def _without_added_stages(line: str) -> str:
    """Undo what `_extend` did to a list in brackets."""
    before, note, added = line.rpartition(f"{_ADDED}: ")
    if not note or added not in (*STAGES, ", ".join(STAGES)):
        return line
    head, found, tail = before.rpartition(f", {added}")
    if not found:
        return line
    return head + tail


def remove(source: str) -> str:
    """Returns "" if the whole file was lore's."""
    load(source)
    repos = _child(_root(source), "repos")
    entries = repos[1].value if repos and isinstance(repos[1], yaml.SequenceNode) else []
    for repo in reversed(entries):
        listed = _child(repo, "hooks")
        every = listed[1].value if listed and isinstance(listed[1], yaml.SequenceNode) else []
        ours = [hook for hook in every if (id := _child(hook, "id")) and id[1].value in HOOK_IDS]
        for node in [repo] if ours and ours == every else reversed(ours):
            if not re.fullmatch(
                r"\s*-\s+", source[_line_start(source, node) : node.start_mark.index]
            ):
                raise LoreError("its layout is not one that lore can edit. Delete lore's entry.")
            source = source[: _line_start(source, node)] + source[_line_end(source, node) :]
    source = "\n".join(_without_added_stages(line) for line in source.split("\n"))
    if load(source).get("repos"):
        source = source.replace(f"repos:{_ADDED}\n", "repos:\n")
    source = re.sub(rf"(?m)^.*{_ADDED}\n", "", source)
    if "repos" in load(source) and load(source)["repos"] is None:
        source = re.sub(r"(?m)^repos:", "repos: []", source)
    return source
