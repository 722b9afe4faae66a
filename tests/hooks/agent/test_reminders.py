import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from agent_hook_helpers import give_cues, listed, pin, prompt, read, send, shell, shown, tool
from helpers import BIN, commit, git, lore, lore_json, run, transcript, write_memory

PATH = "src/auth/token.py"
POOL = "MAX_POOL_SIZE = 50\ndrain_pool()"
PATCH = "*** Begin Patch\n*** Update File: db.py\n@@\n+MAX_POOL_SIZE = 50\n+drain_pool()\n"
PATCH_IN_AUTH = "*** Begin Patch\n*** Update File: auth/token.py\n+y = 1\n"
WORDS = " ".join(f"word{number}" for number in range(400))
SECRET = "ghp_" + "a1B2" * 9


def test_a_memory_comes_once_with_its_body(repo, notes):
    assert read(repo / "other.txt") == ""
    text = read(repo / PATH)
    assert "may be out of date" in text
    assert text.endswith(
        "## token (saved just now)\nWhy it is shown: mentions src/auth/token.py\n"
        "| Retry once on 401, in src/auth/token.py.\n"
    )
    assert read(repo / PATH) == ""
    assert shown(read(PATH, session="two")) == ["token"]
    assert shown(read(PATH, agent_id="helper")) == ["token"]


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("read_file", {"file_path": PATH}, "token"),
        ("read", {"filePath": PATH}, "token"),
        ("read", {"path": f"./{PATH}"}, "token"),
        ("Bash", {"command": f"sed -n '1,20p' {PATH} | head"}, "token"),
        ("shell", {"command": ["bash", "-lc", f'cat "{PATH}"']}, "token"),
        ("run_shell_command", {"command": "cd src && cat auth/token.py"}, "token"),
        ("Bash", {"command": f"pytest {PATH}::test_it"}, "token"),
        ("Bash", {"command": f"grep '*** Begin Patch' {PATH}"}, "token"),
        ("Bash", {"command": f"echo '{WORDS}'; cat {PATH}"}, "token"),
        ("Bash", {"command": "cd src; apply_patch " + PATCH_IN_AUTH}, "token"),
        ("Write", {"file_path": PATH, "content": WORDS}, "token"),
        ("Edit", {"file_path": "db.py", "new_string": POOL, "old_string": "x"}, "pool"),
        ("write", {"filePath": "db.py", "content": POOL}, "pool"),
        ("edit", {"path": "db.py", "edits": [{"newText": POOL}]}, "pool"),
        ("apply_patch", {"command": PATCH}, "pool"),
        ("apply_patch", {"patchText": PATCH}, "pool"),
    ],
)
def test_every_agents_tools(notes, name, arguments, expected):
    assert shown(tool(name, arguments)) == [expected]


def test_what_is_no_evidence(notes, tmp_path):
    assert tool("Edit", {"file_path": "db.py", "new_string": POOL, "old_string": POOL}) == ""
    assert tool("Write", {"file_path": str(tmp_path / "scratch.py"), "content": POOL}) == ""
    assert tool("WebSearch", {"path": PATH}) == ""
    assert read(PATH, session="") == ""
    assert send("PreToolUse", tool_name="Read", tool_input={"file_path": PATH}) == ""


def test_a_command_with_a_cue_word(notes):
    give_cues("pool", words=["pgbouncer"])
    assert shown(shell("ls pgbouncers")) == []
    assert "Why it is shown: runs pgbouncer, which it warns about" in shell("pgbouncer -R")


def test_a_prompt_alone_brings_up_only_a_line(notes):
    text = prompt("Never raise MAX_POOL_SIZE or call drainPool twice. About pool")
    assert (shown(text), listed(text)) == ([], ["pool"])
    assert read("other.txt") == ""
    assert shell("git status") == ""


def test_a_prompt_about_something_else_keeps_nothing_back(notes):
    give_cues("pool", paths=["db/a.sql"])
    prompt("Tidy the colours of the settings page, then explain the handbook's Topic3 and Topic4")
    assert shown(read(PATH)) == ["token"]
    assert shown(read("db/a.sql")) == ["pool"]


def test_a_prompt_that_names_a_path_or_a_cue_word(notes):
    give_cues("pool", words=["pgbouncer"])
    assert shown(prompt(f"What does @{PATH}:12 do?")) == ["token"]
    long = "Tidy the colours of the settings page. " * 6 + "Leave pgbouncer."
    assert shown(prompt(long, session="two")) == ["pool"]
    assert shown(send("BeforeAgent", prompt="Restart PgBouncer.")) == ["pool"]


def test_the_prompt_says_what_a_read_is_for(notes):
    assert read("db/pool.py") == ""
    prompt("Raise MAX_POOL_SIZE, and call drainPool twice")
    prompt("")
    prompt("Yes")
    prompt("<task-notification>Topic1 is done</task-notification>")
    assert shown(read("db/pool.py", agent_id="helper")) == ["pool"]


def test_false_prompts(notes):
    assert prompt(f"<task-notification>{PATH}</task-notification>") == ""
    assert prompt(f"<hook_context>{PATH}</hook_context>\n\nHello") == ""
    block = f"<system-reminder>{PATH}</system-reminder>"
    assert prompt(f"Tidy up {block}") == ""
    assert shown(prompt(f"{block} Fix {PATH} {block}")) == ["token"]


def test_only_terms_are_kept_privately_and_briefly(home, notes):
    prompt(f"Zebras eat the apples with {SECRET}")
    read(PATH)
    folder = home / ".local/state/lore/conversations"
    record, kept = sorted(folder.iterdir())
    terms = json.loads(kept.read_text())["terms"]
    assert terms == ["Zebras", "apples", "eat"]
    assert "a1B2" not in kept.read_text()
    assert [path.stat().st_mode & 0o777 for path in (folder, kept)] == [0o700, 0o600]
    lore("config", "set", "agents.remind", "false")
    for days, left in ((1, [record]), (8, [])):
        for path in folder.iterdir():
            os.utime(path, (time.time() - days * 86_400,) * 2)
        prompt("", session="two")
        assert list(folder.iterdir()) == left


def test_a_memory_that_the_agent_opened_is_not_shown(store, notes):
    read(store / "token.md", session="read")
    shell(f"cat {store}/token.md", session="cat")
    shell("echo $(lore show -f json token)", session="show")
    tool("mcp__lore__memory_read", {"name": "token"}, session="tool")
    for session in ("read", "cat", "show", "tool"):
        assert read(PATH, session=session) == ""
    shell(f"wc -l {store}/token.md")
    assert shown(read(PATH)) == ["token"]


def test_again_after_compaction(repo, notes):
    read(PATH)
    send("SessionStart", source="resume")
    assert read(PATH) == ""
    send("SessionStart", source="compact")
    assert shown(read(PATH)) == ["token"]
    event = {"session_id": "one", "source": "compact", "cwd": str(repo)}
    lore("context", "--for", "claude", "--format", "hook", stdin=json.dumps(event))
    assert shown(read(PATH)) == ["token"]


def test_two_at_a_time_and_twelve_in_all_even_in_parallel(store):
    for number in range(20):
        pin(store, f"note{number}", "a.py")
    with ThreadPoolExecutor(3) as pool:
        answers = [shown(text) for text in pool.map(read, ["a.py"] * 9)]
    names = [name for answer in answers for name in answer]
    assert max(map(len, answers)) == 2
    assert len(names) == len(set(names)) == 12


@pytest.mark.parametrize("filler", ["Plain words here. ", "日本語の文章", "<a><b>"])
def test_long_memories_give_the_passage_that_matters(store, filler):
    body = f"{filler * 500}\n\nLock a.py first.\n\n{filler * 500}"
    pin(store, "long", "a.py", body)
    pin(store, "longer", "a.py", body + "More.")
    text = read("a.py")
    assert 2000 < len(text.replace("<", "&lt;").replace(">", "&gt;").encode()) <= 3000
    assert text.count("Lock a.py first.") == 2
    assert "`lore show` with claude-code:longer)" in text


def test_age_branch_and_masking(repo, store):
    path = write_memory(store, "key", f"In src/key.py, use {SECRET}.", session="s1")
    transcript(repo, "s1", path, branch="work")
    os.utime(path, (time.time() - 3.5 * 86_400,) * 2)
    text = read("src/key.py")
    assert "## key (saved 3 days ago, on branch work)" in text
    assert "use [lore masked" in text
    git("switch", "-c", "work")
    assert "## key (saved 3 days ago)" in read("src/key.py", session="two")


def test_a_linked_worktree(repo, notes, tmp_path):
    commit(repo, {"a": "a"})
    git("worktree", "add", tmp_path / "tree")
    assert shown(read(tmp_path / "tree" / PATH, cwd=str(tmp_path / "tree"))) == ["token"]


def test_muting_and_the_setting(notes):
    lore("config", "set", "agents.remind", "false")
    assert read(PATH) == ""
    lore("config", "set", "agents.remind", "true")
    lore("mute", "token")
    assert read(PATH) == ""
    lore("mute", "token", "--undo")
    assert shown(read(PATH)) == ["token"]


def test_the_list_of_what_was_shown(notes):
    assert "No memory was shown" in lore("reminders").stdout
    read(PATH)
    send("AfterTool", "--for=gemini", tool_name="apply_patch", tool_input={"command": PATCH})
    lore("mute", "token")
    assert lore("reminders").stdout.splitlines()[2:] == [
        "claude-code:token  to claude, just now, after a read (now muted)",
        "  mentions src/auth/token.py",
    ]
    (newest,) = lore_json("reminders", "--limit", "1")
    assert (newest["name"], newest["agent"], newest["after"]) == ("pool", "gemini", "edit")


def test_the_first_memory_is_seen_at_once(home, store):
    assert read("a.py") == prompt("Hello there") == ""
    assert not (home / ".local/state/lore/conversations").exists()
    pin(store, "first", "a.py")
    assert shown(read("a.py")) == ["first"]


def test_a_first_memory_in_a_subfolder_is_seen_at_once(store):
    (store / "deep").mkdir(parents=True)
    read("a.py")
    pin(store / "deep", "first", "a.py")
    assert shown(read("a.py")) == ["first"]


def test_any_session_id_stays_in_its_folder(home, notes):
    for session in ("../../escape", "x" * 5000, "\ud800\0"):
        assert shown(read(PATH, session=session)) == ["token"]
        assert read(PATH, session=session) == ""
    assert len(list((home / ".local/state/lore/conversations").iterdir())) == 3


@pytest.mark.parametrize("flags", [[], ["--for"], ["--for", "new", "--later", "flag"]])
def test_it_never_fails(repo, store, flags):
    write_memory(store, "a")
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Edit"}
    inputs = ["", "[1", "[]", "[" * 100_000, "\udcff"]
    inputs += [json.dumps({**event, "tool_input": one}) for one in (7, {"path": "\0.md"})]
    inputs.append(json.dumps({**event, "cwd": "/no/such/folder"}))
    for stdin in inputs:
        done = run(BIN / "lore-agent-hook", *flags, stdin=stdin)
        assert (done.stdout, done.stderr) == ("", "")
