"""A secret in a changed path reaches neither a model nor the list of reminders."""

import json

import pytest
from agent_hook_helpers import pin, prompt, read, shell
from helpers import TOKEN, call, git, lore, lore_json, server, stage, write

PATH = f"api/{TOKEN}.json"
MASKED = "api/[lore masked: GitHub token].json"


@pytest.fixture(autouse=True)
def pinned(store):
    pin(store, "feeds", "*.json")


def log(home):
    (path,) = home.glob(".local/state/lore/projects/*/reminders.json")
    return path


@pytest.mark.parametrize(("send", "words"), [(read, ""), (prompt, "Mend "), (shell, "jq . ")])
def test_a_reminder_and_its_log(home, repo, send, words):
    write(repo / PATH, "{}")
    assert f"which matches {MASKED}\n" in send(words + PATH)
    assert MASKED in log(home).read_text()


def test_a_password_in_a_url_is_no_path():
    text = prompt("Why does https://bob:s3cr3tPassw0rd@example.com/feed.json break api/a.json?")
    assert "which matches api/a.json\n" in text
    assert prompt("See https://bob:s3cr3tPassw0rd@example.com/feed.json", session="two") == ""


def test_the_git_hooks(repo, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    lore("hooks", "install")
    git("switch", "-c", "work")
    stage(repo, {PATH: "{}"})
    assert MASKED in git("commit", "-m", "Add a feed").stderr
    git("switch", "main")
    assert MASKED in git("switch", "work").stderr


@pytest.mark.anyio
async def test_the_server():
    async with server() as client:
        answer = json.dumps(await call(client, "lore_relevant_memories", paths=[PATH]))
    assert MASKED in answer
    assert TOKEN not in answer


def test_the_log_is_masked_whatever_the_setting(home, store):
    pin(store, f"key-{TOKEN}", "*.py")
    lore("config", "set", "secrets.mask", "false")
    assert f"which matches {TOKEN}.py" in read(f"{TOKEN}.py")
    assert TOKEN not in log(home).read_text()
    lore("mute", f"key-{TOKEN}")
    assert [one["muted"] for one in lore_json("reminders")] == [True]
    lore("forget", f"key-{TOKEN}", "--purge")
    assert lore_json("reminders") == []


def test_an_older_log_is_masked_when_read_and_when_written(home):
    read("a.json")
    log(home).write_text(log(home).read_text().replace("a.json", PATH))
    assert MASKED in lore("reminders").stdout
    read("b.json", session="two")
    assert MASKED in log(home).read_text()
