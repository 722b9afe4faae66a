"""Qwen Code. Its stores have Claude Code's layout, but there is one for each worktree."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lore_hooks.agents import in_tree, slug, trust
from lore_hooks.agents.agent import COMMON_DIALECT, Agent, Settings, Sighting
from lore_hooks.agents.qwen import settings as qwen_settings
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs

if TYPE_CHECKING:
    from lore_hooks.agents.setup import Setup

SOURCE = "qwen-code"

_OVERRIDING_VARIABLES = ["QWEN_CODE_MEMORY_BASE_DIR", "QWEN_RUNTIME_DIR"]
VARIABLES = [
    *_OVERRIDING_VARIABLES,
    "QWEN_HOME",
    qwen_settings.SYSTEM_SETTINGS,
    qwen_settings.SYSTEM_DEFAULTS,
]
# The folders in `.qwen/`: each one's qualifier, and the variable that makes Qwen Code load it.
_LOCAL = "QWEN_CODE_MEMORY_LOCAL"
_IN_TREE = {"memory": ("local", _LOCAL), "team-memory": ("team", "QWEN_CODE_MEMORY_TEAM")}


class _Base(NamedTuple):
    # If relative, it is below the checkout. If empty, it is Qwen Code's own folder.
    folder: str
    chosen_by: str


def stores(project: Project) -> list[Store]:
    return _private_stores(project) + _stores_in_trees(project)


def _stores_in_trees(project: Project) -> list[Store]:
    found = []
    for tree in project.checkouts:
        for name, (qualifier, switch) in _IN_TREE.items():
            in_prompt = tree == project.layout.top and os.environ.get(switch) == "1"
            store = Store(SOURCE, Path(tree, ".qwen", name), "the default", qualifier, in_prompt)
            found += in_tree.find(project, tree, store)
    return found


def _private_stores(project: Project) -> list[Store]:
    own = _home()
    user_file = os.path.join(project.layout.top, own.folder, "settings.json")
    forced = _from_environment() or _from_file(project.warn, qwen_settings.system_file())
    usual = None
    # A relative QWEN_HOME lies in the repository, where a clone may have put a settings.json.
    if not forced and (os.path.isabs(own.folder) or trust.is_trusted(project)):
        usual = _from_file(project.warn, user_file)
    usual = usual or _from_file(project.warn, qwen_settings.defaults_file())

    found = []
    for checkout in project.checkouts:
        base = forced or _from_checkout(project, checkout, user_file) or usual
        if not base or not base.folder:
            base = own
        folder = os.path.join(checkout, base.folder, "projects", slug.caseless(checkout), "memory")
        folder = os.path.normpath(folder)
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


def _expanded(value: str) -> str:
    if value == "~" or value.startswith(("~/", "~\\")):
        return os.path.join(dirs.home(), *re.split(r"[/\\]", value[2:]))
    return value


def _home() -> _Base:
    value = os.environ.get("QWEN_HOME")
    if value:
        return _Base(_expanded(value), "QWEN_HOME")
    return _Base(str(dirs.home() / ".qwen"), "the default")


def _from_environment() -> _Base | None:
    for name in _OVERRIDING_VARIABLES:
        if os.environ.get(name):
            return _Base(_expanded(os.environ[name]), name)
    return None


def _from_file(warn: Callable[[str], None], path: str | Path) -> _Base | None:
    value = qwen_settings.runtime_folder(warn, path)
    if value is None:
        return None
    return _Base(_expanded(value), f"{qwen_settings.KEY} in {path}")


def _from_checkout(project: Project, checkout: str, user_file: str) -> _Base | None:
    path = os.path.join(checkout, ".qwen", "settings.json")
    if path == user_file:
        return None
    base = _from_file(project.warn, path)
    if not base or not project.owns(checkout):
        return None
    if not trust.is_trusted(project):
        trust.warn(project, base.chosen_by)
        return None
    return base


def _shared_base(warn: Callable[[str], None]) -> Path | None:
    """The folder for all the projects that choose none. None if each has its own."""
    own = _home()
    base = _from_environment() or _from_file(warn, qwen_settings.system_file())
    if not base and os.path.isabs(own.folder):
        base = _from_file(warn, os.path.join(own.folder, "settings.json"))
    base = base or _from_file(warn, qwen_settings.defaults_file())
    if not base or not base.folder:
        base = own
    if not os.path.isabs(base.folder):
        return None
    return Path(os.path.normpath(base.folder))


def _sightings(project: Project) -> list[Sighting]:
    from lore_hooks.agents.qwen import transcripts

    base = _shared_base(project.warn)
    if not base:
        return []
    found = []
    for folder in dirs.subfolders(base / "projects"):
        if os.path.isdir(folder / "memory"):
            found.append(Sighting(folder / "memory", transcripts.worked_in(folder)))
    return found


def _user_folders() -> list[Path]:
    # Looking for the stores has already warned of a broken settings file.
    base = _shared_base(lambda _: None)
    if not base:
        return []
    return [base / "memories"]


def _setup(settings: Settings) -> "Setup":
    from lore_hooks.agents.setup import (
        JsonHook,
        JsonServer,
        Setup,
        allow_tools_step,
        reminder_hooks,
    )

    home = Path(os.path.abspath(_home().folder))
    path = home / "settings.json"
    server = JsonServer(path, allows_comments=True)
    # It needs no matcher: a resumed conversation gets the index anew, and only once.
    hook = JsonHook(path, COMMON_DIALECT.start_event, allows_comments=True)
    tools = ["read_file", "edit", "write_file", "run_shell_command", "mcp__lore__memory_read"]
    reminders = reminder_hooks(path, tools, allows_comments=True)
    return Setup(home, [server, hook, *reminders], [allow_tools_step(AGENT.title, path)])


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
    sightings=_sightings,
    user_folders=_user_folders,
)
