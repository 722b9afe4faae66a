"""Read lore's settings and links from the user's file and the repository's.

The repository's file is in its git directory, so that no tracked file is ever a setting.
"""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lore_hooks.state import storage
from lore_hooks.util import dirs, files, shells, spelling
from lore_hooks.util.errors import LoreError

MIN_RESULT_BYTES = 2000
MAX_DAYS = 100_000

# The kinds of link.
FOLDER = "folder"
PROJECT = "project"


class Link(NamedTuple):
    """A folder or another project whose memories the user has added with `lore link`."""

    # The label is part of the ids of the link's memories, so it never changes.
    label: str
    kind: str
    # A folder in the repository is relative to its root, so that the link moves with it.
    path: str
    # The settings file that holds the link, and the link's key in that file.
    file: Path
    key: str


class _LinkTable(NamedTuple):
    """The value of `links` in one settings file, not yet validated."""

    file: Path
    value: object


@dataclass(frozen=True)
class Settings:
    """The values that apply to a project. The field `commit_show` is the key `commit.show`."""

    agents_ask_for_cues: bool = True
    agents_remind: bool = True
    checkout_show: str = "summary"
    claude_config_dir: str = ""
    commit_show: str = "comments"
    history_days: int = 90
    mcp_max_bytes: int = 10_000
    model_command: str = ""
    secrets_mask: bool = True
    semantic_model: str = ""
    sources_off: Sequence[str] = ()
    sync_url: str = ""
    trusted: bool = False
    user_links: _LinkTable | None = None
    repository_links: _LinkTable | None = None

    def get(self, key: str) -> object:
        """Return a value by its key, for the commands that take or print one."""
        return getattr(self, _field(key))

    def links(self) -> list[Link]:
        """Return the repository's links, and then the global ones.

        A faulty link raises LoreError here and not in `load`, so that it stops only the commands
        that use links.
        """
        found = _parse_links(self.repository_links)
        taken = {link.label for link in found}
        return found + [
            link._replace(label=f"{link.label}-global") if link.label in taken else link
            for link in self.global_links()
        ]

    def global_links(self) -> list[Link]:
        """Return the links in the user's file, under the labels that they have there."""
        return _parse_links(self.user_links)


class Rule(NamedTuple):
    """What a setting accepts, and how an error message says so."""

    expected: str
    accepts: Callable[[Any], bool]


def _choice(*options: str) -> Rule:
    return Rule("one of " + ", ".join(options), lambda value: value in options)


def _is_folder(value: Any) -> bool:
    if not isinstance(value, str) or "\0" in value:
        return False
    return value == "" or os.path.isabs(os.path.expanduser(value))


def _is_command(value: Any) -> bool:
    if not isinstance(value, str) or "\0" in value:
        return False
    try:
        shells.split(value)
    except ValueError:
        return False
    return True


def _is_result_size(value: Any) -> bool:
    return isinstance(value, int) and value >= MIN_RESULT_BYTES


def _is_days(value: Any) -> bool:
    return type(value) is int and 0 <= value <= MAX_DAYS


def _is_list_of_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


_SWITCH = Rule("true or false", lambda value: isinstance(value, bool))
_FOLDER = Rule("an absolute path, or one that starts with ~/", _is_folder)
SETTINGS = {
    "agents.ask_for_cues": _SWITCH,
    "agents.remind": _SWITCH,
    "checkout.show": _choice("summary", "news", "off"),
    "claude.config_dir": _FOLDER,
    "commit.show": _choice("comments", "terminal", "off"),
    "history.days": Rule(f"a whole number from 0 to {MAX_DAYS}", _is_days),
    "mcp.max_bytes": Rule(f"a whole number, at least {MIN_RESULT_BYTES}", _is_result_size),
    "model.command": Rule("a command line, with its quotes closed", _is_command),
    "secrets.mask": _SWITCH,
    "semantic.model": _FOLDER,
    "sources.off": Rule("a list of source names", _is_list_of_names),
    "sync.url": Rule("a URL or a path", lambda value: isinstance(value, str)),
    "trusted": _SWITCH,
}
# These name a program to run, and a git directory can come from someone else, as in an archive.
USER_ONLY = ("model.command",)


def load(common_dir: str | None) -> Settings:
    """Return the user's settings, overridden by the repository's. Each file is parsed once."""
    values, user_links = _load_file(user_file())
    repository_links = None
    if common_dir:
        overrides, repository_links = _load_file(repository_file(common_dir))
        values |= overrides
    fields = {_field(key): value for key, value in values.items()}
    return Settings(**fields, user_links=user_links, repository_links=repository_links)


def user_file() -> Path:
    return dirs.config() / "config.toml"


def repository_file(common_dir: str) -> Path:
    return Path(common_dir, "lore", "config.toml")


def read_values(path: Path) -> dict[str, Any]:
    """Return the known settings in one file, by key. Raise LoreError if one is invalid."""
    return _values(path, _read_toml(path))


def _read_toml(path: Path) -> dict[str, Any]:
    """Return a settings file's contents, or an empty table if there is no such file."""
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


def _values(path: Path, document: dict[str, Any]) -> dict[str, Any]:
    values = {}
    for key, rule in SETTINGS.items():
        value = _look_up(document, key)
        if value is None or (key in USER_ONLY and path != user_file()):
            continue
        if not rule.accepts(value):
            raise LoreError(f"{path}: {key} must be {rule.expected}, not {value!r}.")
        values[key] = value
    return values


def _look_up(document: dict[str, Any], dotted_key: str) -> Any:
    """Return the value of a key such as `commit.show`, or None if it is not set."""
    value: Any = document
    for part in dotted_key.split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(part)
    return value


def _load_file(path: Path) -> tuple[dict[str, Any], _LinkTable]:
    document = _read_toml(path)
    return _values(path, document), _LinkTable(path, document.get("links", {}))


def _parse_links(links: _LinkTable | None) -> list[Link]:
    if links is None:
        return []
    file, table = links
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


def _field(key: str) -> str:
    return key.replace(".", "_")
