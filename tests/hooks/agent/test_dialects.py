"""The events and answers of Copilot CLI, as it sends them, and of Cursor, as it documents them."""

import json

import pytest
from agent_hook_helpers import pin, shown
from helpers import BIN, lore, lore_json, run

from lore_hooks.hooks.agent import events, evidence
from lore_hooks.search.change import Edit

READ = {"tool_name": "Read", "tool_input": {"path": "README.md"}}


@pytest.fixture(autouse=True)
def pinned(store):
    pin(store, "one", "README.md")


def answer(agent, event, **options):
    done = run(BIN / "lore-agent-hook", "--for", agent, stdin=json.dumps(event), **options)
    return json.loads(done.stdout or "{}")


def copilot(name, **fields):
    event = {"hook_event_name": name, "session_id": "s", **fields}
    return shown(answer("copilot", event).get("additionalContext", ""))


def cursor_event(name, repo, **fields):
    common = {"cursor_version": "3.1", "conversation_id": "c", "workspace_roots": [str(repo)]}
    return {"hook_event_name": name, "cwd": "", **common, **fields}


def test_copilot_is_reminded_by_a_patch_and_again_after_a_compaction():
    patch = "*** Begin Patch\n*** Update File: README.md\n+x\n*** End Patch"
    assert copilot("PostToolUse", tool_name="Edit", tool_input=patch) == ["one"]
    assert copilot("PostToolUse", **READ) == []
    assert copilot("PreCompact") == []
    assert copilot("PostToolUse", **READ) == ["one"]


@pytest.mark.parametrize(
    ("arguments", "removed"),
    [({"file_text": "new"}, ""), ({"old_str": "a", "new_str": "new"}, "a")],
)
def test_the_text_of_copilots_edits_is_evidence(arguments, removed):
    event = {"tool_input": {"path": "a.py", **arguments}}
    assert evidence.parse_tool_call(events.EDIT, event, "/").edits == [Edit("a.py", "new", removed)]


@pytest.mark.parametrize("name", ["postToolUse", "postToolUseFailure"])
def test_cursor_is_reminded_through_claude_codes_hook(name, repo, home):
    event = cursor_event(name, repo, tool_name="Shell", tool_input={"command": "wc README.md"})
    assert shown(answer("claude", event, cwd=home)["additional_context"]) == ["one"]
    assert answer("claude", event, cwd=home) == {}
    assert [one["agent"] for one in lore_json("reminders")] == ["cursor"]


def test_a_prompt_in_cursor_uses_up_no_reminder(repo):
    assert answer("claude", cursor_event("beforeSubmitPrompt", repo, prompt="README.md")) == {}
    assert answer("claude", cursor_event("postToolUse", repo, **READ))


@pytest.mark.parametrize("roots", [None, [], [3], "text"])
def test_cursors_variable_names_the_folder_too(roots, repo, home):
    call = {"tool_name": "Read", "tool_input": {"file_path": str(repo / "README.md")}}
    event = cursor_event("postToolUse", repo, **call, workspace_roots=roots)
    assert answer("claude", event, cwd=home, env={"CURSOR_PROJECT_DIR": repo})


def test_cursors_index_has_claude_codes_own_memories(repo, home):
    event = "\ufeff" + json.dumps(cursor_event("sessionStart", repo))
    done = lore("context", "--for", "claude", "--format", "hook", stdin=event, cwd=home)
    assert "[one]" in json.loads(done.stdout)["additional_context"]
