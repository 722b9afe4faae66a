"""Codex. Its task summaries form one store for all projects, and each names its folder."""

import os
from pathlib import Path

from lore_hooks import agents
from lore_hooks.agents.agent import (
    COMMON_DIALECT,
    NOT_ON_RESUME,
    Agent,
    JsonHook,
    Setup,
    SharedLimit,
    StartLimit,
    StoreLocation,
    TomlServer,
    guard_hook,
    reminder_hooks,
)
from lore_hooks.memories import frontmatter, parser
from lore_hooks.memories.memory import HISTORY
from lore_hooks.memories.store import ParsedMemory, Store
from lore_hooks.project import Project
from lore_hooks.state.settings import Settings
from lore_hooks.util import dirs, encoding, files, spelling, times

SOURCE = "codex"
VARIABLES = ["CODEX_HOME"]
# The folders of Codex's two memory formats, the newer one first.
_VERSIONS = ("memories_v2", "memories")


def stores(project: Project) -> list[Store]:
    """Return the folders of task summaries that exist. They are the same for every project."""
    home, chosen_by = _home()
    folders = [home / name / "rollout_summaries" for name in _VERSIONS]
    return [
        Store(SOURCE, folder, chosen_by, in_prompt=True, parser=_parse)
        for folder in folders
        if os.path.isdir(folder)
    ]


def _home() -> tuple[Path, str]:
    """Return Codex's home folder, and what chose it."""
    moved = dirs.from_environment("CODEX_HOME")
    if moved:
        return moved, "CODEX_HOME"
    return dirs.home() / ".codex", "the default"


def _user_folders() -> list[Path]:
    """Return the folders with MEMORY.md and memory_summary.md, which mix all projects."""
    home, _ = _home()
    return [home / name for name in _VERSIONS if os.path.isdir(home / name)]


def _all_stores(project: Project) -> list[StoreLocation]:
    """Return one location for each project folder that a store's summaries name."""
    found = []
    for store in stores(project):
        for path in sorted(store.folder.rglob("*.[mM][dD]")):
            try:
                fields, _ = _split(encoding.decode(files.read(path)))
            except (OSError, ValueError):
                continue  # The mirror warns of it.
            if fields.get("cwd"):
                found.append(StoreLocation(store.folder, spelling.to_path(fields["cwd"])))
    return list(dict.fromkeys(found))


def _split(text: str) -> tuple[dict[str, str], str]:
    """Split a summary into its header fields and its prose."""
    lines = text.lstrip().split("\n")
    end = 0
    while end < len(lines) and lines[end].strip():
        end += 1
    return frontmatter.fields(lines[:end]), "\n".join(lines[end:])


def _parse(key: str, text: str) -> ParsedMemory | None:
    fields, prose = _split(text)
    if not fields.get("cwd"):
        return None  # Nothing says which project it is about.
    return parser.from_prose(key, prose)._replace(
        type=HISTORY,
        branch=fields.get("git_branch"),
        modified=_timestamp(fields.get("updated_at", "")),
        folder=fields["cwd"],
        duplicate_key=fields.get("thread_id"),
    )


def _timestamp(stamp: str) -> float | None:
    try:
        return times.from_iso(stamp).timestamp()
    except (ValueError, OverflowError):
        return None


def _setup(settings: Settings) -> Setup:
    home, _ = _home()
    server = TomlServer(
        home / "config.toml",
        table="mcp_servers",
        # Codex starts servers with an almost empty environment.
        env_vars=[*agents.ENV_VARIABLES, "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"],
        # Codex has two limits: how long one server may take to start, and how long its first
        # request waits for servers. On a busy machine the MCP SDK takes longer than either to
        # import. Codex may also start a slow server twice, within the same limits.
        # `required = true` would make Codex wait too, but then a broken lore would stop it.
        start_limit=StartLimit("startup_timeout_sec", 120, milliseconds_key="startup_timeout_ms"),
        shared_limit=SharedLimit("mcp_optional_startup_grace_ms", 120_000, earlier_value=10_000),
    )
    hook = JsonHook(home / "hooks.json", COMMON_DIALECT.start_event, NOT_ON_RESUME)
    reminders = reminder_hooks(
        hook.path, ["Bash", "apply_patch", "mcp__lore__memory_read", "mcp__lore__memory_write"]
    )
    guard = guard_hook(hook.path, ["Bash", "apply_patch"])
    trust = "In Codex, run /hooks and trust lore's hooks. It skips a new or changed one in silence."
    return Setup(home, [server, hook, *reminders, guard], [trust])


AGENT = Agent(
    name="codex",
    title="Codex",
    windows_shell="powershell",
    setup=_setup,
    source=SOURCE,
    stores=stores,
    variables=VARIABLES,
    dialect=COMMON_DIALECT,
    all_stores=_all_stores,
    user_folders=_user_folders,
)
