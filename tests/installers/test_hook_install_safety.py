"""Installing hooks breaks no other hook, and a clone cannot steer it."""

import os
import sys

import pytest
from helpers import TOKEN, commit, git, lore, run, script, snapshot, write

from lore_hooks.git.layout import find_layout
from lore_hooks.hooks.git import script as hook_script
from lore_hooks.installers import pre_commit, pre_commit_config, programs
from lore_hooks.util.errors import LoreError

CONFIG = ".pre-commit-config.yaml"


@pytest.mark.parametrize(
    "line",
    [
        "/bin/sh",
        " /bin/bash -e",
        "/opt/python/bin/zsh-5.9",
        "/usr/bin/env bash",
        "/usr/bin/env -S bash -eu",
        "/usr/bin/env -Sbash -eu",
        "/usr/bin/env -S -i -u python A='b c' dash",
        "/bin/busybox sh",
        "/bin/busybox env ash",
    ],
)
def test_shells(line):
    assert programs.is_shell_script(f'#!{line}\nexec other "$0"\n'.encode())


@pytest.mark.parametrize(
    "line",
    [
        "/home/dash-app/bin/python",
        "/opt/sh/python",
        "/usr/bin/bash-language-server",
        "/usr/bin/python3 -X sh",
        "/usr/bin/env -S -u bash python",
        "/usr/bin/env -S SHELL=/bin/bash python",
        "/usr/bin/env -S A='x sh y' python",
        "/usr/bin/env -S uv run --with sh",
        "/bin/busybox awk -f",
        "/usr/bin/env",
        "/usr/bin/fish",
        "/bin/sh\r",
        "/bin/sh\n'''exec' /long/python \"$0\" \"$@\"\n' '''",
    ],
)
def test_other_interpreters(line):
    assert not programs.is_shell_script(f"#!{line}\n".encode())


@pytest.mark.parametrize("broken", [True, False])
@pytest.mark.parametrize("steps", [["install", "uninstall"], ["uninstall"]])
def test_a_python_hook_below_a_shells_name(repo, tmp_path, broken, steps):
    python = tmp_path / "dash-app"
    python.symlink_to(sys.executable)
    hook = script(repo / ".git/hooks/prepare-commit-msg", f"#!{python}\nprint('mine')\n")
    before = snapshot(hook.parent)
    if broken:
        line = hook_script.hook_line(programs.script_path("lore-prepare-commit-msg"))
        write(hook, f"#!{python}\n{hook_script.BEGIN}\n{line}\n{hook_script.END}\nprint('mine')\n")
        assert "lore's lines break it" in lore("hooks", "status").stdout
    for step in steps:
        lore("hooks", step)
        assert "mine" in git("commit", "--allow-empty", "-m", "s").stderr
    assert snapshot(hook.parent) == before


@pytest.mark.parametrize("way", ["direct", "link", "folder", "git folder", "own link first"])
def test_a_clones_link_is_not_followed(repo, tmp_path, way):
    content = pre_commit_config.add("", "/no/such/repository", "v1", [])
    target = write(tmp_path / "outside/config.yml", content)
    (repo / "link").symlink_to(target)
    (repo / "folder").symlink_to(target.parent)
    if way == "git folder":
        target = write(repo / ".git/config.yml", content)
    if way == "own link first":
        commit(repo, {})
    through = {"link": "link", "own link first": "link", "folder": "folder/config.yml"}
    (repo / CONFIG).symlink_to(through.get(way, target))
    if way != "own link first":
        commit(repo, {})
    assert "leads out" in lore("hooks", "install", "--via", "pre-commit", status=1).stderr
    assert "leads out" in lore("hooks", "status").stdout
    assert "leads out" in lore("hooks", "uninstall").stdout
    assert target.read_text() == content


@pytest.mark.parametrize("tracked", [True, False])
def test_harmless_links_are_followed(repo, tmp_path, tracked):
    if tracked:
        (repo / CONFIG).symlink_to("ci/config.yml")
        commit(repo, {"ci/config.yml": "repos: []\n"})
    else:
        (repo / CONFIG).symlink_to(write(tmp_path / "dotfiles.yml", "repos: []\n"))
    assert pre_commit.read_config(find_layout(str(repo))) == "repos: []\n"


@pytest.mark.parametrize(
    ("line", "placed"),
    [
        ("b: hunter2: x", True),
        ("b: *hunter2", True),
        ("b: !hunter2 x", True),
        ("b: hunter2\x01", True),
        ("b: !!int hunter2", False),
        ("b: !!bool hunter2", False),
    ],
)
def test_a_yaml_error_quotes_nothing(line, placed):
    with pytest.raises(LoreError) as caught:
        pre_commit_config.load(f"a: 1\n{line}\n")
    assert "hunter2" not in str(caught.value)
    assert ("line 2, column" in str(caught.value)) == placed


def test_aliases_cannot_multiply():
    lines = [f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(15)]
    with pytest.raises(LoreError, match="aliases"):
        pre_commit_config.load("a0: &a0 {x: 1}\n" + "".join(lines))


def test_another_programs_failure_is_masked(tmp_path):
    with pytest.raises(LoreError) as caught:
        programs.run([str(script(tmp_path / "p", f"#!/bin/sh\necho {TOKEN}; exit 1"))], tmp_path)
    assert TOKEN not in str(caught.value)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_takes_nothing_over_through_pre_commit(repo, tmp_path):
    hook = "- {{id: {0}, name: a, entry: 'true', language: system}}\n"
    source = tmp_path / "source"
    git("init", source)
    commit(
        source, {".pre-commit-hooks.yaml": "".join(map(hook.format, pre_commit_config.HOOK_IDS))}
    )
    git("tag", "v1", cwd=source)
    commit(repo, {CONFIG: "repos: []\n"})
    git("config", "--global", "safe.directory", "*")
    run("chown", "-R", "1234:1234", repo)
    lore("hooks", "install", "--via", "pre-commit", "--repo", source, "--rev", "v1")
    assert run("find", repo, "!", "-uid", "1234").stdout == ""
