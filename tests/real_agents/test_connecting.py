"""What `lore connect` writes, as the real agents take it."""

from contextlib import contextmanager

import drivers
import model
from helpers import BIN, lore, script, write, write_memory

READ = ("lore:memory_read", {"name": "a"})


def test_opencode_sends_one_system_message(home, repo, store, monkeypatch):
    write_memory(store, "a", description="HOOK-OF-THE-NOTE")
    lore("connect", "opencode")
    models = []

    @contextmanager
    def serve(wire, calls):
        with model.serve(wire, calls) as served:
            models.append(served)
            yield served

    monkeypatch.setattr(drivers, "serve", serve)
    drivers.opencode(home, repo, [READ])
    for request in models[0].requests:
        (system,) = [message for message in request["messages"] if message["role"] == "system"]
        assert str(system["content"]).count("HOOK-OF-THE-NOTE") == 1


def test_codex_waits_for_a_slow_server_in_toml_1_1(home, repo, store, tmp_path):
    write_memory(store, "a", "BODY-OF-THE-NOTE")
    path = write(home / ".codex/config.toml", "tui = {\n  animations = false, # 1.1\n}\n")
    lore("connect", "codex")
    # So slow that Codex starts it twice, which takes over a minute in all.
    slow = script(tmp_path / "lore", f'#!/bin/sh\nsleep 31\nexec {BIN}/lore "$@"\n')
    write(path, path.read_text().replace(str(BIN / "lore"), str(slow)))
    assert "BODY-OF-THE-NOTE" in drivers.codex(home, repo, [READ]).results[0]


def test_the_server_follows_claude_into_a_worktree_and_back(home, repo, store):
    write_memory(store, "a")
    write(repo / "README.md", "Changed in the main checkout only.\n")
    lore("connect", "claude")
    ask = ("lore:lore_relevant_memories", {})
    calls = [ask, ("EnterWorktree", {"name": "side"}), ask, ("ExitWorktree", {"action": "keep"})]
    results = drivers.claude(home, repo, [*calls, ask]).results
    assert ["unstaged" in result for result in results[::2]] == [True, False, True], results


def test_claude_sees_the_tools_without_searching_for_them(home, repo):
    lore("connect", "claude")
    # With a model server that is not Anthropic's, tool search is off unless it is asked for.
    env = {"ENABLE_TOOL_SEARCH": "true"}
    description = "Use before you edit files or commit."
    assert description in drivers.claude(home, repo, env=env).prompt
    path = home / ".claude.json"
    write(path, path.read_text().replace('"alwaysLoad": true', '"alwaysLoad": false'))
    assert description not in drivers.claude(home, repo, env=env).prompt
