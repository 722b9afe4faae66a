import os
import time

import pytest
from helpers import commit, git, write_memory

from lore_hooks import recall
from lore_hooks.project import open_project
from lore_hooks.recall import staleness

DAY = 86_400
CODE = "".join(f"line {number} of the module\n" for number in range(20))


@pytest.fixture(autouse=True)
def files(repo):
    commit(repo, {"src/a.py": CODE, "src/other.py": "other\n"})


def save(store, body="Keep `src/a.py` small.", name="small", days_ago=1):
    path = write_memory(store, name, body)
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
    assert reason() == "src/a.py has changed in 5 commits since"
