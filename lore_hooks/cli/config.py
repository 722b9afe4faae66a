"""lore config."""

from pathlib import Path
from typing import Any

import click

from lore_hooks import agents
from lore_hooks.cli import options, output
from lore_hooks.installers import settings_file
from lore_hooks.project import locate
from lore_hooks.state import settings
from lore_hooks.util.errors import LoreError

_key = click.argument("key", type=click.Choice(list(settings.SETTINGS)), metavar="KEY")
_global = click.option("--global", "everywhere", is_flag=True, help="For all repositories.")


@click.group(epilog="Settings: " + ", ".join(settings.SETTINGS))
def config() -> None:
    """Read and change settings, for this repository or with --global.

    \b
    lore config set commit.show terminal
    lore config set --global sources.off codex,qwen-code
    """


def _file(path: str | None, everywhere: bool) -> Path:
    if everywhere:
        return settings.user_file()
    layout = locate(path)
    if not layout.common_dir:
        raise LoreError(f"{layout.start} is not in a git repository. Use --global.")
    return settings.repository_file(layout.common_dir)


def _values(path: str | None, everywhere: bool) -> dict[str, Any]:
    if everywhere:
        return settings.load(None)
    return settings.load(locate(path).common_dir)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return ",".join(value)
    return str(value)


def _parsed(key: str, word: str) -> object:
    setting = settings.SETTINGS[key]
    value: object = word
    if isinstance(setting.default, bool):
        value = {"true": True, "false": False}.get(word.lower())
    elif isinstance(setting.default, int):
        value = None
        if word.isdecimal():
            value = int(word)
    elif isinstance(setting.default, list):
        names = word.replace(",", " ").split()
        value = names
        if not set(names) <= set(agents.SOURCES):
            raise click.UsageError(f"{key} takes names from {', '.join(agents.SOURCES)}")
    if not setting.accepts(value):
        raise click.UsageError(f"{key} must be {setting.expected}")
    return value


@config.command("list")
@_global
@options.project
def list_(everywhere: bool, path: str | None) -> None:
    """Show every setting as it applies here."""
    for key, value in _values(path, everywhere).items():
        output.say(f"{key} = {_shown(value)}".rstrip())


@config.command()
@_key
@_global
@options.project
def get(key: str, everywhere: bool, path: str | None) -> None:
    """Show one setting as it applies here."""
    output.say(_shown(_values(path, everywhere)[key]))


@config.command("set")
@_key
@click.argument("value")
@_global
@options.project
def set_(key: str, value: str, everywhere: bool, path: str | None) -> None:
    """Change a setting."""
    settings_file.put(_file(path, everywhere), key, _parsed(key, value))


@config.command()
@_key
@_global
@options.project
def unset(key: str, everywhere: bool, path: str | None) -> None:
    """Go back to the global value, or to the default."""
    file = _file(path, everywhere)
    if file.exists():
        settings_file.put(file, key, None)
