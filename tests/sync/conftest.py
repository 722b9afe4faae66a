import pytest
from helpers import git, write, write_memory
from machines import Machine, bare


@pytest.fixture
def remote(tmp_path):
    return bare(tmp_path / "notes.git")


@pytest.fixture
def one(tmp_path, repo, remote):
    machine = Machine(tmp_path / "one", repo, remote)
    for name in "abc":
        write_memory(machine.store, name, "First line.\nSecond line.")
    write(machine.store / "MEMORY.md", "".join(f"- [{name}]({name}.md)\n" for name in "abc"))
    return machine


@pytest.fixture
def two(tmp_path, repo, remote):
    return Machine(tmp_path / "two", repo, remote)


@pytest.fixture
def synced(one, two):
    one.sync()
    two.sync()


@pytest.fixture
def by_hand(remote, tmp_path, synced):
    """A clone of the remote, and the project's folder in it."""
    git("clone", remote, tmp_path / "by-hand")
    (folder,) = (tmp_path / "by-hand/projects").iterdir()
    return folder
