"""Spell the tool calls of each real agent."""

AGENTS = ["claude", "codex", "gemini", "qwen", "opencode", "pi", "copilot"]
# For each agent, the tool that reads a file and the key of its path.
READERS = {
    "claude": ("Read", "file_path"),
    "gemini": ("read_file", "file_path"),
    "qwen": ("read_file", "file_path"),
    "opencode": ("read", "filePath"),
    "pi": ("read", "path"),
    "copilot": ("view", "path"),
}
WRITERS = {
    "claude": ("Write", "file_path"),
    "gemini": ("write_file", "file_path"),
    "qwen": ("write_file", "file_path"),
    "opencode": ("write", "filePath"),
    "pi": ("write", "path"),
    "copilot": ("create", "path"),
}
SHELLS = {
    "claude": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "gemini": ("run_shell_command", "command"),
    "qwen": ("run_shell_command", "command"),
    "opencode": ("bash", "command"),
    "pi": ("bash", "command"),
    "copilot": ("bash", "command"),
}


def shell(agent, command):
    tool, key = SHELLS[agent]
    if agent == "copilot":
        return tool, {key: command, "description": "Run it."}
    return tool, {key: command}


def read(agent, path):
    if agent == "codex":
        return shell(agent, f"cat {path}")
    tool, key = READERS[agent]
    return tool, {key: str(path)}


def create(agent, path):
    if agent == "codex":
        patch = f"*** Begin Patch\n*** Add File: {path}\n+x = 1\n*** End Patch"
        return shell(agent, f"apply_patch <<'EOF'\n{patch}\nEOF")
    tool, key = WRITERS[agent]
    return tool, {key: str(path), "file_text" if agent == "copilot" else "content": "x = 1\n"}


def edit(agent, path, old, new):
    if agent == "opencode":
        return "edit", {"filePath": str(path), "oldString": old, "newString": new}
    if agent == "pi":
        return "edit", {"path": str(path), "edits": [{"oldText": old, "newText": new}]}
    if agent == "copilot":
        return "edit", {"path": str(path), "old_str": old, "new_str": new}
    arguments = {"file_path": str(path), "old_string": old, "new_string": new}
    if agent == "gemini":
        return "replace", {**arguments, "instruction": "Change it."}
    if agent == "qwen":
        return "edit", arguments
    return "Edit", arguments
