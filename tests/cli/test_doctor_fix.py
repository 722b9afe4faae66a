import codecs
import os
import shlex

import pytest
from doctor_helpers import findings, indexed
from helpers import TOKEN, commit, git, lore, snapshot, write, write_memory
from terminal import lore_in_terminal

from lore_hooks.cli import doctor_command
from lore_hooks.doctor import fixes
from lore_hooks.installers.transaction import FileUpdate
from lore_hooks.project import open_project
from lore_hooks.util.errors import LoreError


def test_fixes_keep_other_bytes_and_can_be_undone(repo, store, home):
    commit(repo, {"src/old.py": "moved\n"})
    git("mv", "src/old.py", "src/new.py")
    commit(repo, {})
    body = b"See ./src/old.py.\nNot src/old.py.bak or v1:src/old.py \xe9"
    head = b"---\r\nName: a\r\ndescription: About a\r\n---\r\n"
    write(store / "a.md", codecs.BOM_UTF8 + b"\r\n" + head + body)
    os.utime(store / "a.md", (1e9, 1e9))
    write_memory(store, "my_b")
    write(store / "MEMORY.md", "# Notes\r\n- [Gone](gone.md) — x\r\n- [B](my-b.md) — mine\r\n")
    everything = snapshot(home)
    before = snapshot(store)
    assert "`lore doctor --fix` can mend" in lore("doctor", status=1).stdout
    assert "+See ./src/new.py." in lore("doctor", "--fix", "--dry-run", status=1).stdout
    assert "Add --yes" in lore("doctor", "--fix", status=2).stderr
    assert snapshot(home) == everything
    shown = lore("doctor", "--fix", "--yes").stdout
    mended = head.replace(b"Name", b"name") + body.replace(b"./src/old", b"./src/new")
    assert (store / "a.md").read_bytes() == codecs.BOM_UTF8 + mended
    index = "# Notes\r\n- [B](my_b.md) — mine\r\n- [a](a.md) — About a\r\n"
    assert (store / "MEMORY.md").read_bytes() == index.encode()
    for line in shown.splitlines():
        if line.startswith("  lore restore"):
            lore(*shlex.split(line)[1:])
    assert snapshot(store) == before


@pytest.mark.parametrize(("answer", "status"), [("y\n", 0), ("\n", 1)])
def test_it_asks_once(store, answer, status):
    write_memory(store, "a")
    write_memory(store, "b")
    screen = lore_in_terminal("doctor", "--fix", answers=[("[y/N]", answer)], status=status)
    assert screen.text.count("[y/N]") == 1
    assert screen.text.index("+- [a](a.md)") < screen.text.index("[y/N]")
    assert (store / "MEMORY.md").exists() == (status == 0)


def test_a_file_that_changed_after_it_was_shown_is_refused(repo, store):
    path = write_memory(store, "a")
    other = write_memory(store, "b")
    changes = [FileUpdate(one, one.read_bytes(), b"mended") for one in (path, other)]
    write(path, "newer")
    with pytest.raises(LoreError, match=r"a\.md was changed meanwhile"):
        doctor_command._apply_fixes(open_project(repo), changes)
    assert (path.read_text(), other.read_text()) == ("newer", "mended")


def test_nothing_is_changed_that_could_not_be_undone(store):
    write_memory(store, "a")
    lore("config", "set", "history.days", "0")
    assert "history is off" in lore("doctor", "--fix", "--yes", status=1).stderr
    assert not (store / "MEMORY.md").exists()


def test_a_link_out_of_the_store_is_left(store, tmp_path):
    indexed(store, "a")
    outside = write(tmp_path / "outside.md", "\n" + (store / "a.md").read_text())
    (store / "a.md").unlink()
    (store / "a.md").symlink_to(outside)
    assert "nothing that --fix can mend" in lore("doctor", "--fix", "--yes", status=1).stdout


def test_a_diff_shows_no_secret(store):
    indexed(store, "a")
    write(store / "a.md", f"---\nName: a\n---\n{TOKEN}\n")
    shown = lore("doctor", "--fix", "--dry-run", status=1).stdout
    assert "+name: a" in shown
    assert TOKEN not in shown


def test_a_broken_hook(repo):
    lore("hooks", "install")
    hook = repo / ".git/hooks/post-checkout"
    good = hook.read_text()
    hook.write_text(good.replace("/lore-post-checkout", "/gone/lore-post-checkout"))
    hook.chmod(0o644)
    assert "becomes executable" in lore("doctor", "--fix", "--dry-run", status=1).stdout
    assert findings("hook")
    repair = doctor_command._plan_hook_repair(open_project(repo).layout)
    lore("doctor", "--fix", "--yes")
    assert hook.read_text() == good
    assert os.access(hook, os.X_OK)
    with pytest.raises(LoreError, match="changed after it was shown"):
        repair.check()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("---\nname: é\n---\n".encode("utf-16"), "---\nname: é\n---\n".encode()),
        (b"---\r\nname: a\r\n\r\nProse.", b"---\r\nname: a\r\n---\r\n\r\nProse."),
        (b"---\nname: a\nWhy: it may be prose\n\nProse.", None),
        (b"---\nname: a\n\ntype: user\n", None),
        (b"---\nName: a\nname: b\n---\n", None),
    ],
)
def test_frontmatter_is_mended_only_if_there_is_one_way(old, new):
    assert fixes.with_readable_frontmatter(old) == (new or old)
