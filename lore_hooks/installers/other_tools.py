"""Recognise lefthook and Jujutsu, two tools with which lore's plain git hooks do not work.

Lefthook rewrites its hook files whenever its configuration changes, so lore's command has to go in
that configuration. Jujutsu runs no git hooks at all.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from lore_hooks.git.layout import Layout
from lore_hooks.hooks.git import script
from lore_hooks.util import files

_LEFTHOOK_CONFIG_NAMES = [
    f"{prefix}lefthook{local}.{extension}"
    for local in ("", "-local")
    for prefix in ("", ".", ".config/")
    for extension in ("yml", "yaml", "toml", "json", "jsonc")
]
# Lefthook pastes the arguments into the command, so the message file's path needs quotes.
_LEFTHOOK_ARGUMENTS = {
    "post-checkout": "{1} {2} {3}",
    "prepare-commit-msg": '"{1}" "{2}"',
    script.ENFORCING_STAGE: '"{1}"',
}

JUJUTSU_RUNS_NO_HOOKS = (
    "Jujutsu (jj) runs no git hooks, so its commands show no memories. "
    "Use `lore relevant` or `lore list` instead."
)


def is_lefthook_file(hook: Path) -> bool:
    """Return whether this hook file is lefthook's, by the word that lefthook itself looks for."""
    return not hook.suffix and "LEFTHOOK" in files.read_line(hook)


def lefthook_config_with(layout: Layout, stage: str) -> Path | None:
    """Return the configuration file that runs lore's hook for this stage, if one does."""
    for path in _lefthook_configs(layout):
        for line in files.read_line(path).splitlines():
            if f"lore-{stage}" in line and not line.lstrip().startswith(("#", "//")):
                return path
    return None


def lefthook_instructions(layout: Layout, hooks: Path, stages: Sequence[str]) -> list[str]:
    """Return what to add to lefthook's configuration, or nothing if lefthook is not in use."""
    configs = _lefthook_configs(layout)
    missing = [stage for stage in stages if not lefthook_config_with(layout, stage)]
    if not missing or not (configs or any(map(is_lefthook_file, hooks.glob("*")))):
        return []
    config = configs[0] if configs else Path(layout.top, "lefthook.yml")
    how = "these lines" if config.suffix in (".yml", ".yaml") else "the equivalent of this YAML"
    lines = [
        "This repository uses lefthook, which replaces other programs' hooks.",
        f"Add {how} to {config}, and run `lefthook install`:",
    ]
    for stage in missing:
        command = script.portable_hook_line(f"lore-{stage}").replace(
            '"$@"', _LEFTHOOK_ARGUMENTS[stage]
        )
        lines += [f"    {stage}:", "      commands:", "        lore:", f"          run: {command}"]
    return [
        *lines,
        "If a hook is listed there already, add only the `lore` command to it.",
        "The command finds lore on PATH; for teammates who lack it, it does nothing.",
    ]


def jujutsu_workspace(layout: Layout) -> Path | None:
    """Return the top of the Jujutsu workspace around the starting folder, if there is one."""
    start = Path(layout.start)
    for folder in (start, *start.parents):
        if os.path.exists(folder / ".jj/repo"):
            return folder
        if os.path.lexists(folder / ".git"):
            break
    return None


def first_jujutsu_workspace(layout: Layout) -> Path | None:
    """Return the first workspace, if the starting folder is in one that was added later."""
    top = jujutsu_workspace(layout)
    if not top:
        return None
    # In the first workspace `.jj/repo` is a folder. In the others it is a file that names it.
    named = files.read_line(top / ".jj/repo")
    if not named or "\0" in named:
        return None
    repository = Path(os.path.realpath(top / ".jj" / named))
    if repository.parts[-2:] != (".jj", "repo") or not os.path.isdir(repository):
        return None
    return repository.parent.parent


def _lefthook_configs(layout: Layout) -> list[Path]:
    return [
        path for name in _LEFTHOOK_CONFIG_NAMES if os.path.isfile(path := Path(layout.top, name))
    ]
