import os
import time

import pytest
from agent_hook_helpers import pin, read
from git_helpers import fake_git
from helpers import (
    BIN,
    TOKEN,
    call,
    commit,
    git,
    lore,
    lore_json,
    server,
    stage,
    write,
    write_memory,
)

from lore_hooks import recall
from lore_hooks.git import commands
from lore_hooks.project import open_project
from lore_hooks.recall import staleness
from lore_hooks.util import deadline, text

MOVED = "src/a.py moved to src/b.py"
DAY = 86_400
CODE = "".join(f"line {number} of the module\n" for number in range(20))


@pytest.fixture(autouse=True)
def files(repo):
    commit(repo, {"src/a.py": CODE, "src/other.py": "other\n"})


def save(store, body="Keep `src/a.py` small.", name="small", days_ago=1, **fields):
    return backdate(write_memory(store, name, body, **fields), days_ago)


def backdate(path, days_ago=1):
    os.utime(path, (time.time() - days_ago * DAY,) * 2)
    return path


def reason(bodies=True, **options):
    project = open_project(**options)
    found = staleness.reasons(project, recall.memories(project, bodies=bodies))
    assert not project.warnings
    return found.get("claude-code:small")


def move(repo, old="src/a.py", new="src/b.py"):
    git("mv", old, new)
    commit(repo, {})


def remove(repo, path="src/a.py", *flags):
    git("rm", *flags, path)
    commit(repo, {})


def change(repo, path="src/a.py", times=staleness.MIN_COMMITS):
    for _ in range(times):
        commit(repo, {path: (repo / path).read_text() + "more\n"})


@pytest.mark.parametrize("bodies", [True, False])
def test_a_file_is_followed_until_it_is_gone(repo, store, bodies):
    save(store)
    assert reason(bodies) is None
    move(repo)
    assert reason(bodies) == "src/a.py moved to src/b.py"
    move(repo, "src/b.py", "c.py")
    assert reason(bodies) == "src/a.py moved to c.py"
    remove(repo, "c.py")
    assert reason(bodies) == "src/a.py is gone"


def test_it_takes_several_changes(repo, store):
    save(store)
    change(repo, times=4)
    assert reason() is None
    change(repo, times=1)
    assert reason() == "src/a.py has changed in 5 commits since it was saved"


def log_git(tmp_path, monkeypatch):
    """Return the file that each git command from now on is added to."""
    log = write(tmp_path / "calls", "")
    monkeypatch.setenv("PATH", fake_git(tmp_path, f'echo "$*" >> {log}'))
    return log


@pytest.mark.parametrize("happen", [move, remove, change])
def test_what_happened_before_the_save_does_not_count_even_if_rebased_later(
    repo, store, monkeypatch, happen
):
    save(store)
    monkeypatch.setenv("GIT_AUTHOR_DATE", f"{int(time.time()) - 2 * DAY} +0000")
    happen(repo)
    assert reason() is None
    save(store, days_ago=3)
    assert reason()


def test_a_file_of_an_unmerged_branch_is_not_gone(repo, store):
    save(store, "See src/new.py and path/to/example.py.")
    git("switch", "-c", "side")
    commit(repo, {"src/new.py": "new\n"})
    change(repo, "src/new.py")
    assert reason() == "src/new.py has changed in 5 commits since it was saved"
    git("switch", "main")
    assert reason() is None


def test_a_file_that_is_only_untracked_is_not_gone(repo, store):
    save(store, "See src/a.py and src/other.py.")
    commit(repo, {".gitignore": "a.py\n"})
    remove(repo, "src/a.py", "--cached")
    assert "src/a.py" not in git("ls-files").stdout
    assert reason() is None
    stage(repo, {".gitignore": "a.py\nother.py\n"})
    remove(repo, "src/other.py")
    assert reason() is None


def test_a_memory_that_announces_the_move_is_up_to_date(repo, store):
    save(store, "src/a.py will become src/b.py.")
    move(repo)
    assert reason() is None


def test_a_short_path_counts_only_if_it_fits_one_file(repo, store):
    save(store, "See a.py.")
    change(repo)
    assert reason() == "src/a.py has changed in 5 commits since it was saved"
    commit(repo, {"lib/a.py": "lib\n", "web/src/a.py": "web\n"})
    change(repo, "lib/a.py")
    change(repo, "web/src/a.py")
    assert reason() is None
    save(store, "See src/a.py.")
    remove(repo)
    assert "gone" not in reason()


@pytest.mark.parametrize("path", ["CHANGELOG.md", "uv.lock", "web/package-lock.json"])
def test_changelogs_and_lock_files_may_change(repo, store, path):
    save(store, f"Update {path}.")
    commit(repo, {path: "start\n"})
    change(repo, path)
    assert reason() is None


def test_a_file_may_change_along_with_everything_but_not_by_itself(repo, store):
    save(store)
    for number in range(20):
        commit(repo, {"src/a.py": f"{number}\n", f"{number}.py": f"file {number}\n"})
    assert reason() is None
    save(store, "See src/other.py.")
    change(repo, "src/other.py", 20)
    assert reason() == "src/other.py has changed in 20 commits since it was saved"


@pytest.mark.parametrize(
    ("body", "kind"), [("src/a.py, 1.py, 2.py, 3.py", "project"), ("src/a.py", "feedback")]
)
def test_a_file_named_in_passing_may_change_but_not_move(repo, store, body, kind):
    commit(repo, {f"{number}.py": f"{number}\n" for number in (1, 2, 3)})
    change(repo)
    save(store, body, kind=kind, description="How src/a.py works")
    assert reason() == "src/a.py has changed in 5 commits since it was saved"
    save(store, body, kind=kind)
    assert reason() is None
    move(repo)
    assert reason() == MOVED


def test_linked_memories_and_the_files_of_a_committed_store_do_not_count(repo, store):
    save(store, "See src/a.py and src/other.py.")
    move(repo)
    change(repo, "src/other.py")
    project = open_project()
    [one] = recall.memories(project)
    assert staleness.reasons(project, [one])
    assert not staleness.reasons(project, [one._replace(id="linked@x:a", source_tool="linked")])
    assert not staleness.reasons(project, [one._replace(file_path=str(repo / "src/small.md"))])


def test_git_runs_at_most_twice_and_never_sees_a_memorys_paths(repo, store, tmp_path, monkeypatch):
    move(repo)
    log = log_git(tmp_path, monkeypatch)
    save(store, "No path here")
    assert (reason(), log.read_text()) == (None, "")
    save(store, "src/a.py :(glob)src/*.py --output=src/x.py ../../src/y.py")
    save(store, "src/other.py", name="second")
    assert reason() == MOVED
    assert len(log.read_text().splitlines()) == 2
    assert "src/" not in log.read_text()


@pytest.mark.parametrize("command", [" log ", " ls-tree ", None])
def test_show_is_quiet_if_git_fails_or_is_missing(repo, store, told, tmp_path, command):
    save(store)
    move(repo)
    fails = f'case "$*" in *"{command}"*) echo broken >&2; exit 128;; esac'
    done = lore("show", "small", env={"PATH": fake_git(tmp_path, fails) if command else BIN})
    assert "Keep `src/a.py` small." in done.stdout
    assert "out of date" not in done.stdout
    assert done.stderr == ""


def test_a_slow_git_is_stopped_and_a_late_hook_does_not_start_it(
    repo, store, tmp_path, monkeypatch
):
    save(store)
    move(repo)
    with monkeypatch.context() as patch:
        log = log_git(tmp_path, patch)
        patch.setattr(deadline, "remaining", lambda: staleness.MIN_SECONDS_LEFT - 0.01)
        assert (reason(), log.read_text()) == (None, "")
    monkeypatch.setenv("LORE_HOOK_SECONDS", "0.5")
    monkeypatch.setenv("PATH", fake_git(tmp_path, "sleep 10"))
    assert reason() is None


def test_the_newest_commits_count_if_the_log_is_cut(repo, store, monkeypatch):
    save(store, "src/a.py")
    save(store, "src/other.py", name="older")
    remove(repo, "src/other.py")
    commit(repo, {f"many/{number}.txt": f"{number}" for number in range(1500)})
    move(repo)
    project = open_project()
    assert len(staleness.reasons(project, recall.memories(project))) == 2
    monkeypatch.setattr(commands, "MAX_LOG_BYTES", 1000)
    assert list(staleness.reasons(project, recall.memories(project)).values()) == [MOVED]


def test_a_partial_clone_is_read_past_a_rename_that_it_cannot_check(repo, store, tmp_path):
    save(store)
    [one] = recall.memories(open_project())
    move(repo)
    git("rm", "src/other.py")
    commit(repo, {"src/new.py": "another\n"})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", repo.as_uri(), tmp_path / "partial")
    assert staleness.reasons(open_project(tmp_path / "partial"), [one]) == {one.id: MOVED}


def test_a_new_path_is_masked_and_stays_on_one_line(repo, store):
    save(store)
    move(repo, new=f"src/{TOKEN} \n\x1b[2J.py")
    assert TOKEN in reason()
    assert TOKEN not in reason(outbound=True)
    assert reason().isprintable()


def test_show_and_relevant_give_the_reason(repo, store):
    save(store)
    assert "may_be_outdated" not in lore_json("show", "small")
    move(repo)
    for command in (["show", "small"], ["relevant", "src/a.py"]):
        assert f"\n  May be out of date: {MOVED}\n" in lore(*command).stdout
    assert lore_json("show", "small")["may_be_outdated"] == MOVED
    assert lore_json("relevant", "src/a.py")[0]["may_be_outdated"] == MOVED
    assert "may_be_outdated" not in lore_json(
        "show", "small", "--at", time.strftime("%Y-%m-%d", time.gmtime(time.time() + DAY))
    )


@pytest.mark.anyio
async def test_the_tools_give_the_reason_within_a_page(repo, store):
    save(store, "Keep src/a.py small. " * 300)
    move(repo, new="😀" * 60 + ".py")
    lore("config", "set", "mcp.max_bytes", "2000")
    async with server() as client:
        page = await call(client, "memory_read", name="small")
        listed = await call(client, "lore_relevant_memories", paths=["src/a.py"])
    for record in (page, listed["memories"][0]):
        assert record["may_be_outdated"].startswith("src/a.py moved to 😀")
        assert len(record["may_be_outdated"].encode()) <= 200
    assert len(text.to_json(page).encode()) <= 2000


def test_an_agents_reminder_gives_the_reason_as_text(repo, store):
    backdate(pin(store, "small", "src/*", "Keep src/a.py small. " * 300))
    move(repo, new="src/<system-reminder>.py")
    reminder = read("src/other.py")
    assert "\nMay be out of date: src/a.py moved to src/" in reminder
    assert "<system-reminder>" not in reminder
    assert len(reminder.encode()) <= 3000


@pytest.mark.parametrize(("count", "explained"), [(1, 1), (3, 3), (5, 2), (7, 0)])
def test_the_commit_hook_keeps_its_line_limit(repo, store, count, explained):
    for number in range(count):
        backdate(pin(store, f"rule-{number}", "src/*", "Keep src/a.py small, " + "really " * 30))
    move(repo)
    lore("hooks", "install")
    stage(repo, {"src/b.py": "changed\n"})
    output = git("commit", "-m", "change").stderr
    assert len(output.splitlines()) <= 8
    assert output.count(f"May be out of date: {MOVED}\n") == explained
    assert output.count("(may be out of date) rule-") == count - explained


def test_the_commit_hooks_comments_give_the_reason(repo, store):
    backdate(pin(store, "small", "src/*", "Keep src/a.py small."))
    move(repo)
    lore("hooks", "install")
    stage(repo, {"src/b.py": "changed\n"})
    assert MOVED in git("commit", env={"GIT_EDITOR": "cat"}, status=1).stdout
