"""Find the end of a failed shell command's output in an agent's event.

Each agent reports a failure in its own way. The output may hold secrets, so it is never stored.
"""

import json
import os
import re
from typing import Any

from lore_hooks.hooks.agent import events
from lore_hooks.util import files

MAX_ERROR = 2000
# How much of an output is looked at. Most of it may be colour codes.
MAX_TAIL = 16 * 1024
# Codex records a command in one line, which holds up to 1 MiB of output, escaped.
MAX_TRANSCRIPT_TAIL = 4 * 1024 * 1024

# Colours and cursor movements, and links and titles.
_ANSI_CODE = r"\x1b\[[0-?]{0,40}[@-~]|\x1b\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)"
# What Gemini CLI and Qwen Code put around every output, whose words say nothing about the error.
_BOILERPLATE = (
    r"(?m)^(?:Output: |</?untrusted_context>$|Directory: \(root\)$|[\w ]{1,20}: \(none\)$"
    r"|Process Group PGID: \d+$)"
)
_GEMINI_FAILURE = (
    r"\n(?:Exit Code: -?[1-9]\d*|Signal: \w+)"
    r"(?:\n(?:Background PIDs: .*|Process Group PGID: \d+|</untrusted_context>)){0,3}\Z"
)
_COPILOT_FAILURE = r"<shellId: \S{1,100} completed with exit code -?[1-9]\d*>\Z"
_COPILOT_SAVED = r"Output too large .{1,50} Saved to: (.{1,1000}-copilot-tool-output-[\w-]+\.txt)\n"


def output(event: dict[str, Any]) -> str:
    """Return the end of a shell command's output as plain text, or "" if it did not fail."""
    text = (
        # Claude Code, Qwen Code and lore's plugins send `error`, and Cursor `error_message`.
        events.first_text(event, "error", "error_message")
        or _from_codex(event)
        or _from_gemini(event.get("tool_response"))
        or _from_copilot(event.get("tool_result"))
        or _from_cursor(event.get("tool_output"))
    )
    text = re.sub(_ANSI_CODE, "", text[-MAX_TAIL:])
    return re.sub(_BOILERPLATE, "", text).strip()[-MAX_ERROR:]


def _from_codex(event: dict[str, Any]) -> str:
    """Codex sends only the output. It has just written the exit status to its transcript."""
    text = events.first_text(event, "tool_response")
    call_id = events.first_text(event, "tool_use_id")
    if not text or not call_id:
        return ""
    transcript = _end_of_file(events.first_text(event, "transcript_path"), MAX_TRANSCRIPT_TAIL)
    before, found, after = transcript.rpartition(f'"id":{json.dumps(call_id)}')
    record = before.rpartition("\n")[2] + found + after.partition("\n")[0]
    # Quotes in the command and its output are escaped, so neither can pass for this key.
    return text if found and re.search(r'[{,]"exit_code":-?[1-9]', record) else ""


def _from_gemini(response: object) -> str:
    text = events.first_text(response, "llmContent") if isinstance(response, dict) else ""
    return text if re.search(_GEMINI_FAILURE, text[-500:]) else ""


def _from_copilot(result: object) -> str:
    text = events.first_text(result, "text_result_for_llm") if isinstance(result, dict) else ""
    if not re.search(_COPILOT_FAILURE, text[-500:]):
        return ""
    # Of a long output, the event has only the start.
    if saved := re.match(_COPILOT_SAVED, text):
        return _end_of_file(saved[1], MAX_TAIL)
    return text.rpartition("<shellId: ")[0]


def _from_cursor(encoded: object) -> str:
    try:
        result = json.loads(encoded) if isinstance(encoded, str) else None
    except (ValueError, RecursionError):
        return ""
    if not isinstance(result, dict) or not result.get("exitCode"):
        return ""
    return "\n".join(events.first_text(result, key) for key in ("output", "stdout", "stderr"))


def _end_of_file(path: str, size: int) -> str:
    """Return the text of a regular file's last `size` bytes, or "" if it cannot be read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(os.open(path, files.READ_FLAGS), "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            return file.read(size).decode("utf-8", "replace")
    except OSError:
        return ""
