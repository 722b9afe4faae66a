"""The installers' patterns and parsers do work in proportion to their input."""

from contextlib import suppress
from pathlib import Path

import pytest
from growth import assert_linear, near_matches

from lore_hooks import agents
from lore_hooks.agents.agent import JsonHook
from lore_hooks.hooks.git import script
from lore_hooks.installers import agent_entries, connect, git_hooks, pre_commit_config, programs
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError

COMMANDS = agent_entries.Commands(["/bin/lore", "mcp", "serve"], ["/bin/lore", "context"])
HOOK = agent_entries.hook_edit(
    JsonHook(Path("settings.json"), "SessionStart", allows_comments=True), {}
)
JSON = ['"a":1,', '"a', "/*", "*/", "//", "\n", " ", "[", "{", "[],", '"mcp":{},', "\\"]
TOML = ["#", "\n", " ", '"', "'", '"""', "\\\\", "[[a]]\n", "a.", "{", "[", "  # added by lore"]
YAML = [", a", "a", " ", "\n", "#", "  # added by lore", "  # added by lore: ", "- a\n", ":1"]
SHELL = [script.BEGIN + "\n", script.END + "\n", "\n", " ", "/sh", "env ", "-S", "exec", "#", "\\"]
WORDS = ["lore", " mcp", " ", "/lore", "'", " context --for a", "a", "/lore-agent-hook"]


def codex(text):
    codex_config = connect.edit_for(agents.CONNECTABLE["codex"].setup({}).parts[0])
    codex_config.remove(codex_config.add(text + "\n", COMMANDS))


def yaml(text):
    with suppress(LoreError):
        pre_commit_config.remove(pre_commit_config.add(text + "\n", "url", "v1", []))


def hook_file(text):
    git_hooks.is_broken(text.encode())
    programs.is_shell_script(text.encode())


def document(text):
    opened = Document.from_bytes(text.encode())
    opened.with_text(f"first\n{opened.text}last\n")


def diff(text):
    lines = text.splitlines()
    connect._diff(lines, ["first", *lines[::2], "last"])


def session_hook(text):
    HOOK.remove(HOOK.add(text, COMMANDS))


def command(text):
    agent_entries.is_another_server({"command": text})
    agent_entries._OUR_HOOK.fullmatch(text)


@pytest.mark.parametrize(
    ("parse", "pieces", "start", "ending"),
    [
        (codex, TOML, "", ""),
        (codex, TOML, "a = '''", "'''"),
        (codex, ["1,", "{a=1},", "# a\n", " "], "[mcp_servers.lore]\nenv_vars = [", "]"),
        (yaml, YAML, "repos: []\n# ", ""),
        (yaml, ["- a\n", "\n", "   # a\n", "- {id: a}\n"], "repos:\n- a\n", ""),
        (hook_file, SHELL, "#!", "\n"),
        (hook_file, SHELL, '#!/bin/sh\nexec "$0"\n', ""),
        (document, ["\r", "\n", "a", "\r\n"], "", ""),
        (diff, ["a\n", "b\n", "\n"], "", ""),
        (session_hook, JSON, "{", "}"),
        (session_hook, ["{},", '{"hooks":[{}]},', " "], '{"hooks":{"SessionStart":[', "]}}"),
        (command, WORDS, "", ""),
    ],
)
def test_work_is_linear(parse, pieces, start, ending):
    size = 1000
    if parse is yaml:
        size = 250  # PyYAML is slow.
    for opening, unit in near_matches(pieces, 12):
        assert_linear(parse, start + opening, unit, ending, size=size)
