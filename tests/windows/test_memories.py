"""Reading, writing, the history, sync and the doctor."""

import json
import os

import pytest
from helpers import commit, git, stage, write, write_memory
from wine_helpers import SCRIPTS

EDITOR = "import sys\nopen(sys.argv[1], 'ab').write(b'Edited.\\n')\n"


def test_piped_output_is_utf8_with_plain_line_ends(wine, store):
    path = write_memory(store, "deep/café", "Déjà vu → 日本語\x1a and more.")
    (found,) = wine.json("search", "vu")
    assert found["id"].endswith(":deep/café")
    assert found["file_path"] == wine.spelled(path)
    shown = wine.lore("show", "deep/café")
    assert "Déjà vu → 日本語" in shown.stdout
    assert "and more." in shown.stdout
    assert "\r" not in shown.stdout
    assert not shown.stderr


def test_json_survives_any_code_page(wine, store):
    write_memory(store, "a", "日本語")
    printed = wine.lore("memories", "--format", "json").stdout
    assert printed.isascii()
    assert "日本語" in json.loads(printed)[0]["content"]


def test_a_reader_that_leaves_early_is_no_error(wine, store):
    write_memory(store, "a", "word\n" * 100_000)
    with wine.start(f"{SCRIPTS}/lore.exe", "show", "a") as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_change_in_a_packed_repository_finds_its_memory(wine, repo, store):
    commit(repo, {"src/net/retry.py": "a = 1\n"})
    git("gc")
    write_memory(store, "retries", "Keep `src/net/retry.py` free of sleeps.")
    stage(repo, {"src/net/retry.py": "a = 2\n"})
    assert "retries" in wine.lore("relevant").stdout
    write(store / "guard.md", "---\nname: guard\npaths: [src/net/*.py]\n---\n\nA fact.\n")
    found = wine.json("relevant", r"src\net\retry.py")
    assert {one["name"] for one in found} == {"guard", "retries"}


def test_only_a_changed_file_is_unstaged(wine, repo, store):
    git("config", "core.fileMode", "false")
    commit(repo, {"src/net/retry.py": "a = 1\n", "src/net/pool.py": "", "top.py": ""})
    for path in ("src/net/retry.py", "src/net/pool.py", "top.py"):
        write_memory(store, os.path.basename(path)[:-3], f"Keep `{path}` short.")
    write(repo / "src/net/retry.py", "a = 22\n")
    assert [one["name"] for one in wine.json("relevant", "--unstaged")] == ["retry"]


def test_a_memory_is_saved_deleted_and_restored(wine, store):
    wine.lore("remember", "deep/one", "-d", "First", "--path", r"src\*.py", stdin="Déjà →\n")
    wine.lore("remember", "two", "-d", "Second", stdin="Other.\n")
    saved = (store / "deep/one.md").read_bytes()
    assert "Déjà →\n".encode() in saved
    assert b"src/*.py" in saved
    assert b"\r" not in saved
    wine.lore("forget", "deep/one")
    assert "one.md" not in (store / "MEMORY.md").read_text()
    assert "deep/one" in wine.lore("log").stdout
    assert ":deep/one" in wine.lore("restore", "deep/one").stdout
    assert (store / "deep/one.md").read_bytes() == saved
    assert "(deep/one.md)" in (store / "MEMORY.md").read_text()
    assert sorted(os.listdir(store)) == ["MEMORY.md", "deep", "two.md"]


@pytest.mark.parametrize("name", ["con", "deep/NUL.txt", "aux/a", "dot./a"])
def test_a_name_that_windows_reserves_is_refused(wine, store, name):
    done = wine.lore("remember", name, "-d", "A memory", stdin="Text.", status=1)
    assert "Windows allows no file named" in done.stderr


def test_the_editor_gets_a_path_that_cmd_would_change(wine, repo, store):
    path = write_memory(store, "a")
    write(repo / "my editor.py", EDITOR)
    state = {"XDG_STATE_HOME": r"C:\src\a & %OS% b"}
    wine.lore("edit", "a", env={"EDITOR": f'"{SCRIPTS}/python.exe" "my editor.py"', **state})
    assert path.read_bytes().endswith(b"A fact.\nEdited.\n")


def test_the_pager_may_have_a_windows_path(wine, repo):
    write(repo / "pager.py", "import sys\nprint(sys.stdin.read().upper())\n")
    code = (
        "from lore_hooks.cli import output; output.show_in_pager(output.pager_command(), ['paged'])"
    )
    program = SCRIPTS.replace("/", "\\") + r"\python.exe"
    assert "PAGED" in wine.python(code, env={"PAGER": f'"{program}" pager.py'}).stdout


def test_a_file_in_use_is_left_whole_with_a_clear_error(wine, store):
    path = write_memory(store, "a")
    before = path.read_bytes()
    with wine.holding("open", path):
        done = wine.lore("forget", "a", status=1)
    assert "open in another program" in done.stderr
    assert path.read_bytes() == before


def test_a_replacement_waits_for_a_file_in_use(wine, repo):
    # The file is let go at the first wait, so that the machine's speed does not matter.
    code = (
        "import time; from lore_hooks.util import files\n"
        "held = open('README.md'); time.sleep = lambda _: held.close()\n"
        "files.replace('README.md', b'new\\n'); assert held.closed"
    )
    wine.python(code)
    assert (repo / "README.md").read_bytes() == b"new\n"


def test_writers_take_turns_and_a_dead_one_frees_the_lock(wine, store):
    code = (
        "import sys; from pathlib import Path; from lore_hooks.util.locking import locked\n"
        "try:\n with locked(Path(sys.argv[1]), 0.1): print('got it')\n"
        "except BlockingIOError: print('busy')"
    )
    with wine.holding("locked", store):
        assert "busy" in wine.python(code, wine.spelled(store).upper()).stdout
    wine.python(code.replace("print('got it')", "import os; os._exit(0)"), wine.spelled(store))
    assert "got it" in wine.python(code, wine.spelled(store)).stdout
    assert not os.listdir(store)


def test_a_damaged_mirror_and_history_are_replaced(wine, store):
    write_memory(store, "a")
    wine.lore("list")
    databases = list(wine.home.glob(".*/**/*.sqlite3"))
    assert len(databases) == 2
    for path in databases:
        path.write_bytes(b"rubbish" * 1000)
    write_memory(store, "b")
    done = wine.lore("search", "fact")
    assert "About b" in done.stdout
    assert "set aside" in done.stderr
    assert not any(path.exists() and b"rubbish" in path.read_bytes() for path in databases)


def test_the_doctor_reads_both_databases_and_mends_the_index(wine, store):
    write_memory(store, "deep/a")
    wine.lore("list")
    report = wine.lore("doctor", status=None).stdout
    assert wine.spelled(store) in report
    assert "cannot" not in report
    wine.lore("doctor", "--fix", "--yes", status=None)
    assert "(deep/a.md)" in (store / "MEMORY.md").read_text()


def test_sync_exchanges_memories_and_a_purge_removes_the_clone(wine, repo, store):
    remote = wine.drive / "src/notes.git"
    git("init", "--bare", remote)
    git("remote", "add", "origin", "https://example.com/acme/widget.git")
    path = write_memory(store, "deep/a")
    wine.lore("sync", "init", wine.spelled(remote))
    wine.lore("sync")
    names = git("ls-tree", "-r", "--name-only", "HEAD", cwd=remote).stdout.split()
    (name,) = [name for name in names if name.endswith("/memory/deep/a.md")]
    assert git("show", f"HEAD:{name}", cwd=remote).stdout == path.read_text()
    other = wine.drive / "src/other"
    git("clone", remote, other)
    commit(other, {name.replace("deep/a.md", "deep/er/b.md"): "From elsewhere.\n"})
    git("push", cwd=other)
    wine.lore("sync")
    assert (store / "deep/er/b.md").read_bytes() == b"From elsewhere.\n"
    wine.lore("uninstall", "--purge", "--yes")
    assert not list(wine.home.glob(".*/**/lore"))
