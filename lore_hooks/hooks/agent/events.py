"""Translate and classify an agent's event. This is the hook's idle check, so it imports only os."""

import os

PROMPT = "prompt"
START = "start"
READ = "read"
EDIT = "edit"
SHELL = "shell"
MEMORY_READ = "memory read"
MEMORY_WRITE = "memory write"
# An edit or a shell command that has not run yet.
BEFORE_TOOL = "before tool"

_EVENTS = {
    "UserPromptSubmit": PROMPT,
    "BeforeAgent": PROMPT,
    "SessionStart": START,
    "PreCompact": START,
}
# Cursor's event for a prompt is left out. It takes no text for the model, so a reminder would count
# as shown and never arrive.
_CURSOR_EVENTS = {
    "sessionStart": "SessionStart",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUseFailure",
}
_BEFORE_TOOL = ("PreToolUse", "BeforeTool")
_AFTER_TOOL = ("PostToolUse", "PostToolUseFailure", "AfterTool")
# The kind of each tool, by its name in lower case. No name means different things to two agents.
_TOOLS = {
    "read": READ,
    "read_file": READ,
    "edit": EDIT,
    "multiedit": EDIT,
    "notebookedit": EDIT,
    "replace": EDIT,
    "write": EDIT,
    "write_file": EDIT,
    "apply_patch": EDIT,
    "patch": EDIT,
    "bash": SHELL,
    "shell": SHELL,
    "powershell": SHELL,
    "run_shell_command": SHELL,
}
# An agent that was started by another inherits that one's variable, so only its own counts.
_FOLDER_VARIABLES = {
    "claude": "CLAUDE_PROJECT_DIR",
    "copilot": "COPILOT_PROJECT_DIR",
    "cursor": "CURSOR_PROJECT_DIR",
    "gemini": "GEMINI_PROJECT_DIR",
    "qwen": "QWEN_PROJECT_DIR",
}


def translate(agent: str, event: dict[str, object]) -> tuple[str, dict[str, object]]:
    """Return the agent that sent the event, and the event in Claude Code's form.

    `agent` is the one that the hook was installed for. Cursor runs Claude Code's hooks too.
    """
    if "cursor_version" in event:
        return "cursor", _from_cursor(event)
    # Copilot CLI sends a patch as it is, where Codex sends it as a command.
    if isinstance(event.get("tool_input"), str):
        return agent, {**event, "tool_input": {"command": event["tool_input"]}}
    return agent, event


def _from_cursor(event: dict[str, object]) -> dict[str, object]:
    roots = event.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots else ""
    return {
        **event,
        "hook_event_name": _CURSOR_EVENTS.get(first_text(event, "hook_event_name"), ""),
        "session_id": first_text(event, "conversation_id", "session_id"),
        "cwd": first_text(event, "cwd") or root,
    }


def kind(event: dict[str, object]) -> str | None:
    """Return the kind of the event, or None if it is of no interest."""
    # Without a session id, lore could not avoid showing the same memory again and again.
    if not first_text(event, "session_id"):
        return None
    name = first_text(event, "hook_event_name")
    if name in _BEFORE_TOOL:
        return BEFORE_TOOL if tool_kind(event) in (EDIT, SHELL) else None
    return tool_kind(event) if name in _AFTER_TOOL else _EVENTS.get(name)


def tool_kind(event: dict[str, object]) -> str | None:
    """Return the kind of the event's tool, or None if it is of no interest."""
    tool = first_text(event, "tool_name").lower()
    # Each agent puts its own prefix before the name of an MCP tool.
    if tool.endswith("memory_read"):
        return MEMORY_READ
    if tool.endswith("memory_write"):
        return MEMORY_WRITE
    return _TOOLS.get(tool)


def start_folder(agent: str) -> str | None:
    """Return the folder that the agent was started in, if it tells its hooks and that exists."""
    if agent not in _FOLDER_VARIABLES:
        return None
    path = os.environ.get(_FOLDER_VARIABLES[agent], "")
    return path if os.path.isdir(path) else None


def project_folders(agent: str, folder: str) -> list[str]:
    """Return the folder that the agent was started in, and `folder`, which it is in now."""
    start = start_folder(agent)
    folders = [start] if start else []
    # An agent may have deleted the folder that it is in.
    if not start or os.path.isdir(folder):
        folders.append(folder)
    return list(dict.fromkeys(folders))


def first_text(fields: dict[str, object], *keys: str) -> str:
    """Return the first non-empty string among the values of `keys`, or else an empty string."""
    for key in keys:
        value = fields.get(key)
        if value and isinstance(value, str):
            return value
    return ""
