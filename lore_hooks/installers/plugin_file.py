"""An agent's plugin: a file that is all lore's."""

import json

from lore_hooks.agents.setup import Plugin
from lore_hooks.installers.edit import INDEX, REMINDERS, Commands, Edit

_HEADER = "// Written by `lore connect`, which replaces and removes this file.\n"

# The start of every plugin that gives reminders.
_ASK = """\
import { execFile } from "node:child_process";

const [command, ...args] = ARGV;

// The text that lore has for the model. It rejects if lore prints something other than JSON.
async function ask(event) {
  const printed = await new Promise((resolve) => {
    const limit = { timeout: 10000, killSignal: "SIGKILL" };
    const child = execFile(command, args, limit, (error, stdout) => resolve(error ? "" : stdout));
    // Lore may exit before it has read the event.
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(event));
  });
  const text = JSON.parse(printed || "{}").hookSpecificOutput?.additionalContext;
  return typeof text === "string" ? text : "";
}

"""


def edit(plugin: Plugin) -> Edit:
    what = INDEX
    template = plugin.template
    if plugin.reminds:
        what = REMINDERS
        template = _ASK + template

    def add(text: str, commands: Commands) -> str:
        if text and not text.startswith(_HEADER):
            raise ValueError("lore did not write it. Move it away first")
        return _HEADER + template.replace("ARGV", _command(plugin, commands))

    def works(text: str, commands: Commands) -> bool:
        return text.startswith(_HEADER) and _command(plugin, commands) in text

    return Edit(plugin.path, what, add, _remove, works)


def _command(plugin: Plugin, commands: Commands) -> str:
    if plugin.reminds:
        return json.dumps(commands.remind)
    return json.dumps(commands.context)


def _remove(text: str) -> str:
    if text.startswith(_HEADER):
        return ""
    return text
