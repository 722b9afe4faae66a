"""Lore's settings: the user's file, then the repository's. Neither is ever a tracked file.

The links that the user has made: the table `links` in the two settings files.
"""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lore_hooks.state import storage
from lore_hooks.util import dirs, files, spelling
from lore_hooks.util.errors import LoreError

MIN_RESULT_BYTES = 2000
MAX_DAYS = 100_000


FOLDER = "folder"
PROJECT = "project"


@dataclass(frozen=True)
class Settings:
    """The values that apply to a project. The field `commit_show` is the key `commit.show`."""

    agents_remind: bool = True
    checkout_show: str = "summary"
    claude_config_dir: str = ""
    commit_show: str = "comments"
    history_days: int = 90
    mcp_max_bytes: int = 10_000
    secrets_mask: bool = True
    semantic_model: str = ""
    sources_off: Sequence[str] = ()
    sync_url: str = ""
    trusted: bool = False

    def get(self, key: str) -> object:
        """Return a value by its key, for the commands that take or print one."""
        return getattr(self, _field(key))


class Rule(NamedTuple):
    """What a setting accepts, and how an error message says so."""

    expected: str
    accepts: Callable[[Any], bool]


def _field(key: str) -> str:
    return key.replace(".", "_")


def _choice(*options: str) -> Rule:
    return Rule("one of " + ", ".join(options), lambda value: value in options)


def _is_folder(value: Any) -> bool:
    if not isinstance(value, str) or "\0" in value:
        return False
    return value == "" or os.path.isabs(os.path.expanduser(value))


def _is_result_size(value: Any) -> bool:
    return isinstance(value, int) and value >= MIN_RESULT_BYTES


def _is_days(value: Any) -> bool:
    return type(value) is int and 0 <= value <= MAX_DAYS


def _is_list_of_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


_SWITCH = Rule("true or false", lambda value: isinstance(value, bool))
_FOLDER = Rule("an absolute path, or one that starts with ~/", _is_folder)
SETTINGS = {
    "agents.remind": _SWITCH,
    "checkout.show": _choice("summary", "news", "off"),
    "claude.config_dir": _FOLDER,
    "commit.show": _choice("comments", "terminal", "off"),
    "history.days": Rule(f"a whole number from 0 to {MAX_DAYS}", _is_days),
    "mcp.max_bytes": Rule(f"a whole number, at least {MIN_RESULT_BYTES}", _is_result_size),
    "secrets.mask": _SWITCH,
    "semantic.model": _FOLDER,
    "sources.off": Rule("a list of source names", _is_list_of_names),
    "sync.url": Rule("a URL or a path", lambda value: isinstance(value, str)),
    "trusted": _SWITCH,
}


def user_file() -> Path:
    return dirs.config() / "config.toml"


def repository_file(common_dir: str) -> Path:
    return Path(common_dir, "lore", "config.toml")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        data = files.read_if_present(path)
    except PermissionError:
        if os.path.exists(path):
            raise
        return {}  # A home folder that cannot be entered holds no settings of ours.
    if not data:
        return {}
    try:
        return storage.parse_toml(data)
    except (ValueError, RecursionError) as error:
        raise LoreError(f"{path} is not valid TOML ({error}). Mend or delete it.") from None


def read_values(path: Path) -> dict[str, Any]:
    """The known settings that one file holds."""
    held = read_toml(path)
    values = {}
    for key, setting in SETTINGS.items():
        value = _look_up(held, key)
        if value is None:
            continue
        if not setting.accepts(value):
            raise LoreError(f"{path}: {key} must be {setting.expected}, not {value!r}.")
        values[key] = value
    return values


def _look_up(document: dict[str, Any], dotted_key: str) -> Any:
    """The value of a key such as `commit.show`, or None."""
    value: Any = document
    for part in dotted_key.split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(part)
    return value


def load(common_dir: str | None) -> Settings:
    """Return the user's settings, overridden by the repository's."""
    values = read_values(user_file())
    if common_dir:
        values |= read_values(repository_file(common_dir))
    return Settings(**{_field(key): value for key, value in values.items()})


class Link(NamedTuple):
    # It is in the ids of the link's memories, so it never changes.
    label: str
    kind: str
    # A folder in the repository is given from its root, so that the link moves with it.
    path: str
    file: Path
    # Its key in that file.
    key: str


def read_links(common_dir: str | None) -> list[Link]:
    """The repository's links, and then the global ones."""
    found = []
    if common_dir:
        found = _parse_links(repository_file(common_dir))
    taken = {link.label for link in found}
    for link in _parse_links(user_file()):
        if link.label in taken:
            link = link._replace(label=f"{link.label}-global")
        found.append(link)
    return found


def _parse_links(file: Path) -> list[Link]:
    table = read_toml(file).get("links", {})
    if not isinstance(table, dict):
        raise LoreError(f"{file}: links must be a table. Mend it, or delete that line.")
    found = []
    for label, entry in table.items():
        kinds = [kind for kind in (FOLDER, PROJECT) if _is_path(entry, kind)]
        if not kinds or not re.fullmatch(r"[\w-]+", label):
            raise LoreError(
                f"{file}: the link {label!r} needs a one-word name, and a {FOLDER} or a {PROJECT}."
            )
        path = spelling.to_path(entry[kinds[0]])
        found.append(Link(label, kinds[0], path, file, f"links.{label}"))
    return found


def _is_path(entry: object, kind: str) -> bool:
    if not isinstance(entry, dict) or not isinstance(entry.get(kind), str):
        return False
    return entry[kind] != "" and "\0" not in entry[kind]
