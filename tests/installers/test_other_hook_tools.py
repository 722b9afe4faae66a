"""Lore beside tools that replace, rename or copy git hooks."""

import shutil
import sys
import textwrap

import pytest
import yaml
from doctor_helpers import indexed
from helpers import commit, git, lore, run, script, snapshot, stage, write

from lore_hooks.installers import pre_commit_config
from lore_hooks.installers.git_hooks import STAGES

LEFTHOOK = '#!/bin/sh\n[ "$LEFTHOOK" = 0 ] && exit 0\n'
MINE = f"#!{sys.executable}\nimport sys\nprint('mine', sys.argv[3])\n"


@pytest.fixture
def hooks(repo, store):
    indexed(store, "token", "Retry once, in src/token.py.")
    return repo / ".git/hooks"


def switch():
    return git("switch", "-C", "work").stderr


def pasted(output):
    output = output.partition("uses lefthook")[2]
    return textwrap.dedent("".join(line for line in output.splitlines(True) if line[:4] == "    "))


@pytest.mark.parametrize("command", [("hooks", "install"), ("setup", "--yes")])
@pytest.mark.parametrize("sign", ["lefthook.yml", ".config/lefthook.yaml", ".git/hooks/pre-push"])
def test_lefthook_is_detected(repo, hooks, command, sign):
    write(repo / sign, LEFTHOOK if "hooks/" in sign else "# run: lore-post-checkout\n")
    assert tuple(yaml.safe_load(pasted(lore(*command).stdout))) == STAGES
    assert "1 memory" in switch()


def test_lefthooks_files_are_left_alone_and_its_commands_work(repo, hooks):
    for name in STAGES:
        script(hooks / name, LEFTHOOK)
    before = snapshot(hooks)
    config = pasted(lore("hooks", "install").stdout)
    assert snapshot(hooks) == before
    assert "lefthook writes" in lore("doctor", status=1).stdout
    assert "nothing that --fix can mend" in lore("doctor", "--fix", "-y", status=1).stdout
    write(repo / "lefthook.yml", config)
    assert lore("doctor").stdout.count("installed via lefthook") == 2
    assert "not on PATH" in lore("doctor", env={"PATH": "/usr/bin:/bin"}, status=1).stdout

    # For a commit in the editor, lefthook fills in only the first placeholder.
    command = yaml.safe_load(config)["prepare-commit-msg"]["commands"]["lore"]["run"]
    stage(repo, {"src/token.py": "x\n"})
    git("commit", env={"GIT_EDITOR": "true"}, status=1)
    run("sh", "-c", command.replace("{1}", ".git/COMMIT_EDITMSG"))
    assert "|lore|   token" in (repo / ".git/COMMIT_EDITMSG").read_text()
    assert "lefthook.yml yourself" in lore("hooks", "uninstall").stdout


@pytest.mark.parametrize("ending", [("hooks", "uninstall"), ("uninstall", "--yes")])
@pytest.mark.parametrize("way", ["overwritten", "deleted", "renamed by an earlier release"])
def test_the_doctor_misses_replaced_hooks_until_they_are_uninstalled(repo, hooks, way, ending):
    lore("hooks", "install")
    for name in STAGES:
        if way.startswith("renamed"):
            (hooks / name).rename(hooks / f"{name}.old")
            (repo / ".git/lore/hooks.json").unlink(missing_ok=True)
        if way == "deleted":
            (hooks / name).unlink()
        else:
            script(hooks / name, "#!/bin/sh\necho other\n")
    assert "Hook (2)" in lore("doctor", status=1).stdout
    lore(*ending)
    assert lore("doctor").stdout.endswith("Nothing needs action.\n")
    assert not list(hooks.glob("*.old"))


def test_fix_puts_a_replaced_hook_back(hooks):
    lore("hooks", "install")
    script(hooks / "post-checkout", "#!/bin/sh\necho other\n")
    lore("doctor", "--fix", "-y")
    assert "1 memory for widget\nother\n" in switch()


def test_a_hook_that_is_turned_off_is_not_missed(hooks):
    lore("hooks", "install")
    (hooks / "post-checkout").unlink()
    lore("config", "set", "checkout.show", "off")
    assert "Nothing needs action." in lore("doctor").stdout


@pytest.mark.parametrize("fault", ["not set up", "not checked", "git-lfs"])
def test_a_broken_hook_that_the_doctor_names_needs_action(repo, hooks, fault):
    config = pre_commit_config.add("", "https://example.com/lore", "v1", [])
    if fault == "git-lfs":
        lore("hooks", "install")
        script(hooks / "pre-push", "#!/bin/sh\ngit lfs pre-push\n")
    else:
        commit(repo, {".pre-commit-config.yaml": config})
    if fault == "not checked":
        run("pre-commit", "install", "-t", "post-checkout")
        write(repo / ".pre-commit-config.yaml", config + "[")
    report = lore("doctor", status=1).stdout
    assert fault in report
    assert "Nothing needs action" not in report


@pytest.mark.parametrize("way", ["all files", "only hooks", "moved"])
def test_the_users_hook_runs_from_a_copy(repo, hooks, way):
    script(hooks / "post-checkout", MINE)
    lore("hooks", "install")
    ignored = shutil.ignore_patterns("*.*") if way == "only hooks" else None
    shutil.copytree(hooks, repo / ".tool/hooks", ignore=ignored)
    if way == "moved":
        shutil.rmtree(hooks)
    git("config", "core.hooksPath", ".tool/hooks")
    said = switch()
    assert (said.count("mine 1"), said.count("1 memory")) == (1, 1)
    assert "Nothing needs action." in lore("doctor").stdout
    assert "with your own hook" in lore("hooks", "uninstall").stdout


def test_the_users_hook_runs_when_a_tool_renames_and_calls_lores(hooks):
    script(hooks / "post-checkout", MINE)
    lore("hooks", "install")
    (hooks / "post-checkout").rename(hooks / "post-checkout.old")
    script(hooks / "post-checkout", '#!/bin/sh\nexec "$0.old" "$@"\n')
    assert switch().count("mine 1") == 1
    lore("hooks", "uninstall")
    assert (hooks / "post-checkout.old").read_text() == MINE


def test_a_hook_that_calls_lores_renamed_file_does_not_loop(hooks):
    # It stops by itself after a few rounds, so that a loop fails the test and does not hang it.
    caller = f'echo round; export N=x$N; [ $N = xxxxx ] || {hooks}/post-checkout.old "$@"\n'
    script(hooks / "post-checkout", caller)
    lore("hooks", "install")
    shutil.copy(hooks / "post-checkout", hooks / "post-checkout.old")
    assert switch().count("round") == 2


def test_an_earlier_releases_script_is_reported_when_copied_and_is_upgraded(repo, hooks):
    hook = script(hooks / "post-checkout", MINE)
    before = snapshot(hooks)
    lore("hooks", "install")
    current = hook.read_text()
    write(hook, "".join(line for line in current.splitlines(True) if "LORE_CHAINED" not in line))
    assert "mine 1" in switch()
    shutil.copytree(hooks, repo / ".tool/hooks")
    git("config", "core.hooksPath", ".tool/hooks")
    assert "no longer finds your own hook" in lore("doctor", status=1).stdout
    git("config", "--unset", "core.hooksPath")
    lore("hooks", "install")
    assert hook.read_text() == current
    lore("hooks", "uninstall")
    assert snapshot(hooks) == before
