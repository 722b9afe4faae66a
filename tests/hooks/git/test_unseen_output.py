"""What a hook says once is still due at a terminal after a pipe or an agent got it."""

import pytest
from helpers import BIN, commit, git, lore, run, stage, write_memory
from terminal import in_terminal

SWITCH = ("git", "switch", "-qC", "work")


def piped(*command):
    done = run(*command)
    return done.stdout + done.stderr


def by_agent(*command):
    return in_terminal(*command, env={"GEMINI_CLI": "1"}).text


def seen(*command):
    return in_terminal(*command, columns=120).text


@pytest.mark.parametrize("first", [seen, piped])
@pytest.mark.parametrize("unseen", [piped, by_agent])
def test_news_waits_for_a_terminal(store, first, unseen):
    lore("hooks", "install")
    write_memory(store, "edited")
    gone = write_memory(store, "gone", "Soon deleted.")
    first(*SWITCH)
    write_memory(store, "fresh", "Just saved.")
    write_memory(store, "edited", "Changed.")
    gone.unlink()
    said = [how(*SWITCH) for how in (unseen, unseen, seen, seen, unseen)]
    news = ["1 new, 1 changed and 1 deleted" in one for one in said]
    assert news == [True, False, True, False, False]


def test_what_a_terminal_showed_is_no_news_to_a_pipe(store):
    lore("hooks", "install")
    write_memory(store, "old")
    piped(*SWITCH)
    write_memory(store, "fresh")
    assert ["1 new" in how(*SWITCH) for how in (seen, piped)] == [True, False]


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
def test_news_through_a_framework(repo, store, framework):
    hook = (
        f"id: lore, name: lore, entry: {BIN}/lore-post-checkout, language: system, "
        "stages: [post-checkout], always_run: true, pass_filenames: false, verbose: true"
    )
    commit(repo, {".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks: [{{{hook}}}]\n"})
    run(framework, "install", "-t", "post-checkout")
    write_memory(store, "old")
    seen(*SWITCH)
    write_memory(store, "fresh")
    assert ["1 new" in how(*SWITCH) for how in (piped, seen, seen)] == [True, True, False]


def test_the_loss_alarm_waits_for_a_terminal(store):
    path = write_memory(store, "only")
    lore("hooks", "install")
    path.unlink()
    said = ["lore restore --deleted" in how(*SWITCH) for how in (piped, piped, seen, seen)]
    assert said == [True, False, True, False]


def test_the_daily_reminder_waits_for_a_terminal(repo, store):
    write_memory(store, "token", "Retry once, in src/token.py.")
    lore("hooks", "install")
    said = []
    for number, how in enumerate((piped, piped, seen, seen)):
        stage(repo, {"src/token.py": f"{number}\n"})
        said.append("About token" in how("git", "commit", "-m", "s"))
    assert said == [True, False, True, False]
    git("switch", "-c", "other")
    for number, how in enumerate((seen, piped)):
        stage(repo, {"src/token.py": f"{number}\n"})
        assert ("About token" in how("git", "commit", "-m", "s")) == (how is seen)
