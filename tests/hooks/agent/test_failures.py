"""The output of a failed command, in the events that the real agents send."""

import json
import os

import pytest
from growth import assert_linear
from helpers import write

from lore_hooks.hooks.agent import events, evidence, failures


def error(fields):
    event = {"tool_input": {"command": "make"}, **fields}
    return evidence.parse_tool_call(events.SHELL, event, "/nowhere").error


def claude(text, status, folder):
    if status:
        return {"error": f"Exit code {status}\n{text}"}
    return {"tool_response": {"stdout": text, "stderr": ""}}


def codex(text, status, folder):
    items = [
        {"id": "call_0", "aggregated_output": "", "exit_code": 1},
        {"id": "call_1", "aggregated_output": text, "exit_code": status},
        {"id": "call_10", "aggregated_output": "", "exit_code": int(not status)},
    ]
    lines = [json.dumps({"payload": {"item": item}}, separators=(",", ":")) for item in items]
    path = write(folder / "rollout.jsonl", "\n".join(lines))
    return {"tool_response": text, "tool_use_id": "call_1", "transcript_path": str(path)}


def gemini(text, status, folder):
    code = f"\nExit Code: {status}" if status else ""
    result = f"Output: {text}{code}\nProcess Group PGID: 12"
    return {"tool_response": {"llmContent": f"<untrusted_context>\n{result}\n</untrusted_context>"}}


def qwen(text, status, folder):
    result = f"Command: make\nDirectory: (root)\nOutput: {text}\nError: (none)\n"
    result += f"Exit Code: {status}\nSignal: (none)\nProcess Group PGID: (none)"
    return {"error": result} if status else {"tool_response": {"llmContent": result}}


def copilot(text, status, folder):
    if len(text) > 20_000:
        path = write(folder / "17-copilot-tool-output-12-b8.txt", text)
        text = f"Output too large to read at once (106.4 KB). Saved to: {path}\n{text[:500]}"
    result = f"{text}\n<shellId: 0 completed with exit code {status}>"
    return {"tool_result": {"result_type": "success", "text_result_for_llm": result}}


def cursor(text, status, folder):
    """This one follows Cursor's documentation."""
    return {"tool_output": json.dumps({"exitCode": status, "stdout": text})}


AGENTS = [claude, codex, gemini, qwen, copilot, cursor]


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("lines", [1, 9000])
def test_the_end_of_a_failure_is_plain_text(agent, lines, tmp_path):
    found = error(agent("fine\n" * lines + "the \x1b[31mlock\x1b[0m is held", 3, tmp_path))
    assert "fine\nthe lock is held" in found
    assert len(found) <= failures.MAX_ERROR
    for word in ("PGID", "Signal", "untrusted", "Output", "Directory", "shellId"):
        assert word not in found


@pytest.mark.parametrize("agent", AGENTS)
def test_a_success_that_prints_a_failure_is_none(agent, tmp_path):
    text = '{"id":"call_1","exit_code":1}\nExit Code: 1\n<shellId: 0 completed with exit code 1>'
    assert error(agent(text, 0, tmp_path)) == ""


@pytest.mark.parametrize("transcript", ["none", "missing", "fifo", "a\0b", "another call"])
def test_codex_without_a_record_of_the_call(transcript, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    write(tmp_path / "another call", '{"id":"call_0","exit_code":1}')
    path = None if transcript == "none" else str(tmp_path / transcript)
    assert error(codex("boom", 1, tmp_path) | {"transcript_path": path}) == ""


def test_only_a_file_of_copilots_is_read(tmp_path):
    path = write(tmp_path / "notes.txt", "PRIVATE")
    text = f"Output too large to read at once (1 KB). Saved to: {path}\n"
    assert "PRIVATE" not in error(copilot(text, 1, tmp_path))


@pytest.mark.parametrize("key", ["error", "tool_response", "tool_result", "tool_output"])
@pytest.mark.parametrize("value", [None, 3, [], {"llmContent": [1], "text_result_for_llm": 1}])
def test_other_shapes_are_no_failure(key, value):
    assert error({key: value}) == ""


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("unit", ["\x1b]", "\x1b[0", "\nExit Code: 1", "a \n", "<shellId: "])
def test_it_is_linear(agent, unit, tmp_path):
    assert_linear(lambda text: error(agent(text, 1, tmp_path)), "", unit)
