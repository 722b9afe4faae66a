"""Classify an agent's event. This is the hook's idle check, so it imports nothing."""

PROMPT = "prompt"
START = "start"
READ = "read"
EDIT = "edit"
SHELL = "shell"
MEMORY_READ = "memory read"
MEMORY_WRITE = "memory write"

_EVENTS = {"UserPromptSubmit": PROMPT, "BeforeAgent": PROMPT, "SessionStart": START}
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


def kind(event: dict[str, object]) -> str | None:
    """Return the kind of the event, or None if it is of no interest."""
    # Without a session id, lore could not avoid showing the same memory again and again.
    if not first_text(event, "session_id"):
        return None
    name = first_text(event, "hook_event_name")
    if name not in _AFTER_TOOL:
        return _EVENTS.get(name)
    tool = first_text(event, "tool_name").lower()
    # Each agent puts its own prefix before the name of an MCP tool.
    if tool.endswith("memory_read"):
        return MEMORY_READ
    if tool.endswith("memory_write"):
        return MEMORY_WRITE
    return _TOOLS.get(tool)


def first_text(fields: dict[str, object], *keys: str) -> str:
    """Return the first non-empty string among the values of `keys`, or else an empty string."""
    for key in keys:
        value = fields.get(key)
        if value and isinstance(value, str):
            return value
    return ""
