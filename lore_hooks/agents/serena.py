"""Serena, an MCP server that keeps Markdown in each working tree. It cannot be connected."""

import os
import re
from pathlib import Path

from lore_hooks.agents import trust
from lore_hooks.agents.agent import Agent
from lore_hooks.agents.trust import admit
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, encoding, files, spelling

SOURCE = "serena"

_KEY = "project_serena_folder_location"
_DEFAULT_LOCATION = "$projectDir/.serena"
# The key's line, and the lines below it up to the next key or comment at the margin.
_SETTING = rf"""(?m)^["']?{_KEY}["']?[ \t]*:(.*(?:\n(?![^ \t\n]).*)*)"""
# Common values are matched directly, because a hook has little time to import a YAML library.
_SIMPLE = r"""(["']?)([$/][\w$/.-]*)\1"""
_MAX_VALUE_LENGTH = 4096

_IGNORED = "ignored_memory_patterns"
# Serena writes the key with an empty list into every config, and that needs no YAML library.
_NOTHING_IGNORED = rf"(?m)^{_IGNORED}: \[\]\r?$"
_MAX_CONFIG_BYTES = 128 * 1024


def stores(project: Project) -> list[Store]:
    """Return each working tree's store, with the patterns of the memories that Serena ignores."""
    config = _home() / "serena_config.yml"
    location = _location(config)
    found = []
    for tree in project.checkouts:
        folder = os.path.join(tree, ".serena")
        chosen_by = "the default"
        # Like Serena, use the default folder until the configured one exists.
        if location != _DEFAULT_LOCATION and os.path.isdir(_expand_location(location, tree)):
            folder = _expand_location(location, tree)
            chosen_by = f"{_KEY} in {config}"
        # Names below `global/` are the user's own, which matters if the home folder is the tree.
        store = Store(SOURCE, Path(folder, "memories"), chosen_by, skip=("global",))
        for one in trust.stores_in_tree(project, tree, store):
            patterns = (_patterns_in(project, config) or []) + _project_patterns(project, tree, one)
            found.append(one._replace(ignored=tuple(dict.fromkeys(patterns))))
    return found


def location_in(config: str) -> str:
    """Return the path template for a project's folder that `serena_config.yml` sets."""
    match = re.search(_SETTING, config)
    if not match:
        return _DEFAULT_LOCATION
    value = _scalar(match[1].rstrip()[:_MAX_VALUE_LENGTH])
    if not isinstance(value, str) or "\0" in value:
        return _DEFAULT_LOCATION
    return spelling.to_path(value) or _DEFAULT_LOCATION


def _home() -> Path:
    moved = os.environ.get("SERENA_HOME", "").strip()
    return Path(os.path.abspath(moved)) if moved else dirs.home() / ".serena"


def _scalar(source: str) -> object:
    """Return the value of a YAML scalar, or None if it is invalid."""
    simple = re.fullmatch(_SIMPLE, source.strip())
    if simple:
        return simple[2]
    import yaml

    try:
        return yaml.load(source.replace("\t", " "), yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return None


def _location(config: Path) -> str:
    try:
        return location_in(encoding.decode_config(files.read(config)))
    except (OSError, ValueError):
        return _DEFAULT_LOCATION


def _expand_location(location: str, tree: str) -> str:
    """Return the folder that a path template names for one working tree."""
    values = {"$projectDir": tree, "$projectFolderName": os.path.basename(tree)}
    folder = re.sub(r"\$\w+", lambda match: values.get(match[0], match[0]), location)
    return os.path.normpath(os.path.join(tree, folder))


def _patterns_in(project: Project, config: Path) -> list[str] | None:
    """Return the file's patterns for ignored memories, or None if it does not set them."""
    try:
        source = encoding.decode_config(files.read_if_present(config, _MAX_CONFIG_BYTES) or b"")
        if _IGNORED not in source:
            return None
        if re.search(_NOTHING_IGNORED, source):
            return []
        return _parse_patterns(source)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        project.warn(f"left out {_IGNORED} in {config}: {cause}")
        return None


def _parse_patterns(source: str) -> list[str] | None:
    import yaml

    try:
        values = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, OverflowError, RecursionError):
        raise ValueError("the file is not valid YAML") from None
    if not isinstance(values, dict) or _IGNORED not in values:
        return None
    patterns = values[_IGNORED]
    if patterns in ("", "null", "~"):
        return []
    if not isinstance(patterns, list) or not all(isinstance(one, str) for one in patterns):
        raise ValueError("it is not a list of strings")
    return patterns


def _project_patterns(project: Project, tree: str, store: Store) -> list[str]:
    """Return the ignore patterns in the project's own config, if the store may be read."""
    if not admit(project, store):
        return []
    # The local file's value replaces the shared one's.
    for name in ("project.local.yml", "project.yml"):
        config = store.folder.parent / name
        if store.confined and not dirs.is_inside(os.path.realpath(config), tree):
            project.warn(f"skipped {config}: a link that leaves the working tree")
        elif (patterns := _patterns_in(project, config)) is not None:
            return patterns
    return []


def _user_folders() -> list[Path]:
    return [_home() / "memories/global"]


AGENT = Agent(
    name="serena",
    title="Serena",
    setup=None,
    source=SOURCE,
    stores=stores,
    variables=["SERENA_HOME"],
    user_folders=_user_folders,
)
