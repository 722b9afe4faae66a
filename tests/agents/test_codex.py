from agents.sample_stores import codex, gemini, ids
from helpers import git, lore, stage

from lore_hooks import recall
from lore_hooks.memories import scanner
from lore_hooks.project import open_project
from lore_hooks.util import files


def test_histories_stay_out_of_hooks(repo, home):
    lore("hooks", "install")
    codex(home, "task", repo, "Fixed src/queue.py")
    assert git("switch", "-qc", "work").stderr == ""
    gemini(home, "widget", repo, "# Queue\n\nMind src/queue.py")
    stage(repo, {"src/queue.py": "x"})
    said = git("commit", "-m", "x").stderr
    assert ("Queue: Mind" in said, "Task" in said) == (True, False)


def test_one_thread_is_one_memory(repo, home):
    codex(home, "old", repo, version="memories", thread="t")
    newer = codex(home, "new", repo, thread="t")
    assert ids() == ["codex:new"]
    newer.unlink()
    assert ids() == ["codex:old"]


def test_other_projects_summaries_are_read_once(repo, home, monkeypatch):
    monkeypatch.setattr(scanner, "SETTLE_NANOSECONDS", 0)
    for number in range(2000):
        codex(home, f"n{number}", f"/elsewhere/{number % 50}")
    recall.memories(open_project())
    ours, opened, read = codex(home, "ours", repo), [], files.read
    monkeypatch.setattr(files, "read", lambda path, *a: opened.append(str(path)) or read(path, *a))
    assert [memory.id for memory in recall.memories(open_project())] == ["codex:ours"]
    # Once for the history, and once for the mirror.
    assert [path for path in opened if path.endswith(".md")] == [str(ours)] * 2


def test_a_folder_too_long_to_exist_is_nobodys(repo, home):
    codex(home, "task", repo / ("a/" * 5000))
    assert ids() == []
