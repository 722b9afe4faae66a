import shutil
import sys

import pytest
import tomli
from helpers import git, lore, mirrors, new_repository, snapshot, store_of, write, write_memory

from lore_hooks import recall
from lore_hooks.project import open_project
from lore_hooks.state import projects


def visit(folder):
    """The id of the project there, after a read."""
    write_memory(store_of(open_project(folder).root), "a")
    before = open_project(folder).id
    recall.refresh(open_project(folder))
    assert open_project(folder).id == before
    return before


def listed():
    return {known.root: known.id for known in projects.known_projects()}


def test_the_list_is_toml_with_a_version(repo, home):
    project_id = visit(repo)
    document = tomli.loads((home / ".local/state/lore/projects.toml").read_text())
    assert document == {"version": 1, "projects": {project_id: {"root": str(repo)}}}
    assert [path.name.partition(".")[0] for path in mirrors()] == [project_id]


def test_a_move_and_a_worktree_keep_the_id(repo, tmp_path):
    project_id = visit(repo)
    moved = repo.rename(tmp_path / "moved")
    assert visit(moved) == project_id
    git("worktree", "add", tmp_path / "tree", cwd=moved)
    assert visit(tmp_path / "tree") == project_id
    assert listed() == {str(moved): project_id}
    assert visit(new_repository(repo)) != project_id


def test_a_fresh_clone_at_the_same_path_keeps_the_id(repo, tmp_path):
    project_id = visit(repo)
    git("clone", "--bare", repo, tmp_path / "remote.git")
    git("clone", tmp_path / "remote.git", tmp_path / "fresh")
    shutil.rmtree(repo)
    assert visit((tmp_path / "fresh").rename(repo)) == project_id


def test_a_copy_gets_its_own_id(repo, tmp_path):
    project_id = visit(repo)
    copy_id = visit(shutil.copytree(repo, tmp_path / "copy"))
    assert visit(repo) == project_id != copy_id
    assert listed() == {str(repo): project_id, str(tmp_path / "copy"): copy_id}


def test_of_two_copies_of_a_deleted_repository_only_one_is_taken_for_it(repo, tmp_path):
    project_id = visit(repo)
    first, second = (shutil.copytree(repo, tmp_path / name) for name in ("first", "second"))
    shutil.rmtree(repo)
    assert visit(first) == project_id != visit(second)


def test_a_folder_without_git_keeps_its_id_when_it_gets_one(tmp_path):
    (tmp_path / "plain").mkdir()
    project_id = visit(tmp_path / "plain")
    assert visit(new_repository(tmp_path / "plain")) == project_id


@pytest.mark.parametrize("content", ["", "not [toml", "projects = 1", "[projects.x]\nroot = 1"])
def test_a_lost_or_damaged_list_is_filled_again(repo, content):
    project_id = visit(repo)
    write(projects.list_file(), content)
    assert visit(repo) == project_id
    assert listed() == {str(repo): project_id}
    kept = b"".join(path.read_bytes() for path in projects.list_file().parent.glob("projects.*"))
    assert content.encode() in kept


def test_an_id_that_is_a_path_is_ignored(repo):
    record = f'{{"id": "../../../../evil", "common_dir": "{repo}/.git"}}'
    write(repo / ".git/lore/identity.json", record)
    assert projects.is_id(visit(repo))


def test_the_id_holds_where_nothing_can_be_recorded(repo, home):
    write(home / ".local", "a file")
    write(repo / ".git/lore", "a file")
    assert visit(repo) == visit(repo)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows no such name")
def test_a_root_that_is_not_utf8(tmp_path):
    repo = new_repository(tmp_path / "caf\udce9")
    project_id = visit(repo)
    assert listed() == {str(repo): project_id}


@pytest.mark.parametrize("has_mirror", [False, True])
def test_the_doctor_and_opening_a_project_write_nothing(store, tmp_path, has_mirror):
    write_memory(store, "a", session="s1")
    if has_mirror:
        lore("memories")
    write_memory(store, "b")
    git("worktree", "add", tmp_path / "tree")
    before = snapshot(tmp_path, times=True)
    assert open_project().id
    assert "claude-code: 2 memories" in lore("doctor", status=1).stdout
    lore("hooks", "status")
    assert snapshot(tmp_path, times=True) == before


def test_a_backup_put_back_beside_the_moved_original_is_a_copy(repo, tmp_path):
    project_id = visit(repo)
    backup = shutil.copytree(repo, tmp_path / "backup")
    moved = repo.rename(tmp_path / "moved")
    visit(moved)
    assert visit(backup.rename(repo)) != project_id == visit(moved)


def test_a_move_reaches_the_list_once_it_can_be_written(repo, home, tmp_path):
    project_id = visit(repo)
    moved = repo.rename(tmp_path / "moved")
    state = (home / ".local").rename(home / "away")
    blocker = write(home / ".local", "a file")
    visit(moved)
    blocker.unlink()
    state.rename(home / ".local")
    assert visit(moved) == project_id
    assert listed() == {str(moved): project_id}


def test_the_whole_entries_of_a_damaged_list_still_count(repo, tmp_path):
    project_id = visit(repo)
    write(projects.list_file(), projects.list_file().read_text() + "junk [\n")
    other_id = visit(new_repository(tmp_path / "other"))
    assert listed() == {str(repo): project_id, str(tmp_path / "other"): other_id}
