"""Qwen Code. Its stores have Claude Code's layout, but there is one for each worktree."""

import json
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lore_hooks.agents import agent, slug, trust
from lore_hooks.agents.agent import (
    COMMON_DIALECT,
    Agent,
    JsonHook,
    JsonServer,
    Setup,
    StoreLocation,
    allow_tools_step,
    failure_hook,
    guard_hook,
    reminder_hooks,
)
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.state.settings import Settings
from lore_hooks.util import dirs, encoding, files, spelling

SOURCE = "qwen-code"

_KEY = "advanced.runtimeOutputDir"
_SYSTEM_SETTINGS = "QWEN_CODE_SYSTEM_SETTINGS_PATH"
_SYSTEM_DEFAULTS = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"

_SYSTEM_FOLDERS = {
    "darwin": "/Library/Application Support/QwenCode",
    "win32": r"C:\ProgramData\qwen-code",
}
# A string or comment that is never closed matches to the end, so nothing is scanned twice.
_STRING_OR_COMMENT = r'(?s)("[^"]*"?)|//[^\n]*|/\*.*?(?:\*/|\Z)'
_VARIABLE = r"(?a)\$(\w+)|\$\{(\w+)\}"

_OVERRIDING_VARIABLES = ["QWEN_CODE_MEMORY_BASE_DIR", "QWEN_RUNTIME_DIR"]
VARIABLES = [*_OVERRIDING_VARIABLES, "QWEN_HOME", _SYSTEM_SETTINGS, _SYSTEM_DEFAULTS]

_LOCAL = "QWEN_CODE_MEMORY_LOCAL"
# The folders in `.qwen/`: each one's qualifier, and the variable that makes Qwen Code load it.
_IN_TREE = {"memory": ("local", _LOCAL), "team-memory": ("team", "QWEN_CODE_MEMORY_TEAM")}


class _Base(NamedTuple):
    """The folder that holds `projects/`, and the setting or variable that chose it."""

    # If relative, it is below the checkout. If empty, it is Qwen Code's own folder.
    folder: str
    chosen_by: str


def stores(project: Project) -> list[Store]:
    """Return the project's private stores, followed by those in its working trees."""
    return _private_stores(project) + _stores_in_trees(project)


def runtime_folder(warn: Callable[[str], None], path: str | Path) -> str | None:
    """Return `advanced.runtimeOutputDir` from one settings file, or None if it is not set."""
    try:
        data = files.read(path)
    except OSError:
        return None
    if "runtimeOutputDir" not in encoding.decode_config(data):
        return None
    try:
        values = json.loads(without_comments(data.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError):
        warn(f"left out the settings in {path}: it is not a valid JSON object in UTF-8")
        return None
    try:
        value = values["advanced"]["runtimeOutputDir"]
    except (KeyError, TypeError):
        return None
    if not isinstance(value, str) or "\0" in value:
        return None
    return with_variables(spelling.to_path(value))


def without_comments(source: str) -> str:
    """Return JSON text with its `//` and `/* */` comments replaced by spaces."""
    # With these two escapes spelled as numbers, any quote ends a string.
    source = source.replace("\\\\", "\\u005c").replace('\\"', "\\u0022")
    return re.sub(_STRING_OR_COMMENT, lambda match: match[1] or " ", source)


def with_variables(value: str) -> str:
    """Expand `$NAME` and `${NAME}`. A variable that is not set stays as written."""
    return re.sub(_VARIABLE, lambda match: os.environ.get(match[1] or match[2], match[0]), value)


def working_folder(project_folder: Path) -> str | None:
    """Return the folder that an entry of Qwen Code's `projects/` belongs to, if known."""
    for path in sorted(project_folder.glob("chats/*.jsonl")):
        folder = spelling.to_path(agent.json_string(_first_line(path), "cwd"))
        if os.path.isabs(folder) and slug.qwen_slug(folder) == project_folder.name:
            return folder
    # Folders with the same slug share the store, so any of them will do.
    return next(iter(slug.existing_folders(project_folder.name)), None)


def _system_file() -> Path:
    usual = Path(_SYSTEM_FOLDERS.get(sys.platform, "/etc/qwen-code"))
    moved = dirs.from_environment("LORE_MANAGED_SETTINGS_DIR")
    folder = moved / "qwen-code" if moved else usual
    return dirs.from_environment(_SYSTEM_SETTINGS) or folder / "settings.json"


def _defaults_file() -> Path:
    return dirs.from_environment(_SYSTEM_DEFAULTS) or _system_file().parent / "system-defaults.json"


def _first_line(path: Path) -> bytes:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.readline(files.MAX_BYTES)
    return b""


def _stores_in_trees(project: Project) -> list[Store]:
    found = []
    for tree in project.checkouts:
        for name, (qualifier, switch) in _IN_TREE.items():
            in_prompt = tree == project.layout.top and os.environ.get(switch) == "1"
            store = Store(SOURCE, Path(tree, ".qwen", name), "the default", qualifier, in_prompt)
            found += trust.stores_in_tree(project, tree, store)
    return found


def _private_stores(project: Project) -> list[Store]:
    """Return each checkout's store under `projects/`, if it exists."""
    own = _home()
    user_file = os.path.join(project.layout.top, own.folder, "settings.json")
    forced = _from_environment() or _from_file(project.warn, _system_file())
    usual = None
    # A relative QWEN_HOME lies in the repository, where a clone may have put a settings.json.
    if not forced and (os.path.isabs(own.folder) or trust.is_trusted(project)):
        usual = _from_file(project.warn, user_file)
    usual = usual or _from_file(project.warn, _defaults_file())

    found = []
    for checkout in project.checkouts:
        base = forced or _from_checkout(project, checkout, user_file) or usual
        if not base or not base.folder:
            base = own
        folder = os.path.join(checkout, base.folder, "projects", slug.qwen_slug(checkout), "memory")
        folder = os.path.normpath(folder)
        project.depends_on(folder)
        if os.path.isdir(folder) and project.owns(checkout):
            found.append(_store(project, checkout, Path(folder), base.chosen_by))
    return found


def _store(project: Project, checkout: str, folder: Path, chosen_by: str) -> Store:
    store = Store(SOURCE, folder, chosen_by)
    if checkout != project.layout.root:
        store = store._replace(qualifier=slug.worktree_label(checkout))
    if checkout == project.layout.top and os.environ.get(_LOCAL) != "1":
        store = store._replace(in_prompt=True)
    return store


def _expand_home(value: str) -> str:
    if value == "~" or value.startswith(("~/", "~\\")):
        return os.path.join(dirs.home(), *re.split(r"[/\\]", value[2:]))
    return value


def _home() -> _Base:
    value = os.environ.get("QWEN_HOME")
    if value:
        return _Base(_expand_home(value), "QWEN_HOME")
    return _Base(str(dirs.home() / ".qwen"), "the default")


def _from_environment() -> _Base | None:
    for name in _OVERRIDING_VARIABLES:
        if os.environ.get(name):
            return _Base(_expand_home(os.environ[name]), name)
    return None


def _from_file(warn: Callable[[str], None], path: str | Path) -> _Base | None:
    value = runtime_folder(warn, path)
    return None if value is None else _Base(_expand_home(value), f"{_KEY} in {path}")


def _from_checkout(project: Project, checkout: str, user_file: str) -> _Base | None:
    """Return the base that a checkout's own settings choose, if the project is trusted."""
    path = os.path.join(checkout, ".qwen", "settings.json")
    if path == user_file:
        return None
    base = _from_file(project.warn, path)
    if not base or not project.owns(checkout):
        return None
    if not trust.is_trusted(project):
        trust.warn_untrusted(project, base.chosen_by)
        return None
    return base


def _shared_base(warn: Callable[[str], None]) -> Path | None:
    """Return the base of the projects that choose none, or None if it differs for each."""
    own = _home()
    base = _from_environment() or _from_file(warn, _system_file())
    if not base and os.path.isabs(own.folder):
        base = _from_file(warn, os.path.join(own.folder, "settings.json"))
    base = base or _from_file(warn, _defaults_file())
    if not base or not base.folder:
        base = own
    return Path(os.path.normpath(base.folder)) if os.path.isabs(base.folder) else None


def _all_stores(project: Project) -> list[StoreLocation]:
    base = _shared_base(project.warn)
    if not base:
        return []
    found = []
    for folder in dirs.subfolders(base / "projects"):
        if os.path.isdir(folder / "memory"):
            found.append(StoreLocation(folder / "memory", working_folder(folder)))
    return found


def _user_folders() -> list[Path]:
    # Looking for the stores has already warned of a broken settings file.
    base = _shared_base(lambda _: None)
    return [base / "memories"] if base else []


def _setup(settings: Settings) -> Setup:
    home = Path(os.path.abspath(_home().folder))
    path = home / "settings.json"
    server = JsonServer(path, allows_comments=True)
    # No matcher is needed: a resumed conversation gets the index again, without a duplicate.
    hook = JsonHook(path, COMMON_DIALECT.start_event, allows_comments=True)
    tools = [
        "read_file",
        "edit",
        "write_file",
        "run_shell_command",
        "mcp__lore__memory_read",
        "mcp__lore__memory_write",
    ]
    reminders = reminder_hooks(path, tools, allows_comments=True)
    reminders.append(failure_hook(path, ["run_shell_command"], allows_comments=True))
    guard = guard_hook(path, ["edit", "write_file", "run_shell_command"], allows_comments=True)
    return Setup(home, [server, hook, *reminders, guard], [allow_tools_step(AGENT.title, path)])


AGENT: Agent = Agent(
    name="qwen",
    title="Qwen Code",
    windows_shell="powershell",
    is_told_its_shell=True,
    setup=_setup,
    source=SOURCE,
    stores=stores,
    variables=VARIABLES,
    dialect=COMMON_DIALECT,
    all_stores=_all_stores,
    user_folders=_user_folders,
)
