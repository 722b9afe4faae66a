"""`uninstall --purge` deletes what lore made, and nothing else in its folders."""

from helpers import git, lore, write, write_memory

from lore_hooks.project import open_project
from lore_hooks.semantic import model
from lore_hooks.semantic.model import FILES


def files_in(folders):
    return {path for folder in folders for path in folder.rglob("*") if path.is_file()}


def test_only_lores_own_files_go(home, repo, store, tmp_path):
    write_memory(store, "a")
    git("init", "--bare", tmp_path / "remote.git")
    lore("sync", "init", tmp_path / "remote.git")
    lore("sync")
    lore("mute", "a")
    lore("search", "key", "--all")
    lore("config", "set", "history.days", "0")
    lore("config", "set", "--global", "commit.show", "off")
    lore("forget", "a")
    cache, state = home / ".cache/lore", home / ".local/state/lore"
    project_id = open_project().id
    earlier = [cache / "idle/123", cache / "widget-0123abcd.v1.sqlite3"]
    earlier += [state / "saved/widget-0123abcd/20240101T000000Z-0123ab/sub/a.md"]
    for path in earlier + [one.folder / name for one in model.MODELS for name in FILES]:
        write(path, "lore's")
    tops = [cache, state, home / ".config/lore", repo / ".git/lore"]
    folders = [*tops, *(state / name / project_id for name in ("history", "projects", "saved"))]
    folders += [cache / "idle", cache / "models", model.MODELS[0].folder, *cache.glob("sync/*")]
    mine = {
        write(folder / name, "mine")
        for folder in folders
        for name in ("mine.md", "mine.json", "mine.sqlite3", "notes/config.toml")
    }
    assert f"{cache}/notes stays" in lore("uninstall", "--purge", "--yes").stdout
    assert files_in(tops) == mine
    assert not (state / "saved/widget-0123abcd").exists()


def test_a_link_is_not_followed(home, repo, tmp_path):
    mine = write(tmp_path / "elsewhere/123", "mine")
    (home / ".cache/lore").mkdir(parents=True)
    (home / ".cache/lore/idle").symlink_to(mine.parent)
    assert "idle is a link" in lore("uninstall", "--purge", "--yes", status=1).stderr
    assert mine.exists()
