"""An agent's plugin: a file that is all lore's."""

import json

from lore_hooks.agents.setup import Plugin
from lore_hooks.installers.edit import Commands, Edit

_HEADER = "// Written by `lore connect`, which replaces and removes this file.\n"


def edit(plugin: Plugin) -> Edit:
    def add(text: str, commands: Commands) -> str:
        if text and not text.startswith(_HEADER):
            raise ValueError("lore did not write it. Move it away first")
        return _HEADER + plugin.template.replace("ARGV", json.dumps(commands.context))

    return Edit(plugin.path, "the start-up index", add, _remove, _works)


def _remove(text: str) -> str:
    if text.startswith(_HEADER):
        return ""
    return text


def _works(text: str, commands: Commands) -> bool:
    return text.startswith(_HEADER) and json.dumps(commands.context) in text
