"""Send events to the agents' hook, as an agent does."""

import json
import os

from helpers import BIN, lore, run, write


def send(event, *flags, session="one", env=None, **fields):
    """The text for the model, or ""."""
    fields = {"hook_event_name": event, "session_id": session, "cwd": os.getcwd(), **fields}
    flags = flags or ["--for", "claude"]
    env = {"LORE_DEBUG": 1, **(env or {})}
    done = run(BIN / "lore-agent-hook", *flags, stdin=json.dumps(fields), env=env)
    assert done.stderr == ""
    if not done.stdout:
        return ""
    answer = json.loads(done.stdout)
    assert list(answer) == ["hookSpecificOutput"]
    assert list(answer["hookSpecificOutput"]) == ["hookEventName", "additionalContext"]
    assert answer["hookSpecificOutput"]["hookEventName"] == event
    return answer["hookSpecificOutput"]["additionalContext"]


def tool(name, arguments, **fields):
    return send("PostToolUse", tool_name=name, tool_input=arguments, **fields)


def read(path, **fields):
    return tool("Read", {"file_path": str(path)}, **fields)


def shell(command, **fields):
    return tool("Bash", {"command": command}, **fields)


def failed(command, error, **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return send("PostToolUseFailure", **call, error=error, **fields)


def prompt(text, **fields):
    return send("UserPromptSubmit", prompt=text, **fields)


def shown(text):
    return [line.split()[1] for line in text.splitlines() if line.startswith("## ")]


def listed(text):
    """The names of the memories that came as one line."""
    return [line[3:].partition("]")[0] for line in text.splitlines() if line.startswith("- [")]


def give_cues(name, paths=(), words=()):
    row = {"name": name, "scope": "specific", "paths": paths, "words": words, "tasks": []}
    lore("cues", "import", "-", stdin=json.dumps(row))


def pin(store, name, glob, body="Take care."):
    return write(store / f"{name}.md", f"---\nname: {name}\npaths: ['{glob}']\n---\n{body}\n")


def before(name, arguments, agent="claude", session="one", env=None, **fields):
    """The finished process of the guard, for one tool call."""
    call = {"tool_name": name, "tool_input": arguments, "session_id": session}
    event = {"hook_event_name": "PreToolUse", "cwd": os.getcwd(), **call, **fields}
    env = {"LORE_DEBUG": 1, **(env or {})}
    return run(BIN / "lore-agent-hook", "--for", agent, stdin=json.dumps(event), env=env)


def refused(name, arguments, **options):
    """The reason that the guard gives for refusing a tool call, or ""."""
    done = before(name, arguments, **options)
    assert done.stderr == ""
    if not done.stdout:
        return ""
    answer = json.loads(done.stdout)
    reason = answer["hookSpecificOutput"].pop("permissionDecisionReason")
    decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
    assert answer == {"hookSpecificOutput": decision}
    return reason


def refused_command(command, **options):
    return refused("Bash", {"command": command}, **options)
