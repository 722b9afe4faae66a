import shutil
import sys

import pytest
import yaml
from helpers import BIN, commit, git, lore, run, script, snapshot, stage, write, write_memory

from lore_hooks.git.layout import find_layout
from lore_hooks.installers import pre_commit, pre_commit_config
from lore_hooks.util.errors import LoreError

SUMMARY = "lore: 1 memory for widget"
CONFIG = ".pre-commit-config.yaml"
OTHER_HOOK = """\
# Ours.
repos:
-   repo: local  # stays
    hooks:
    -   {id: other, name: other, entry: sh -c 'echo x >> ../other-ran', language: system, always_run: true}
"""  # noqa: E501


@pytest.fixture(autouse=True)
def one_memory(store):
    write_memory(store, "token", "Retry once, in src/token.py.")


def switch(status=0, **options):
    done = git("switch", "-C", "work", status=status, **options)
    return done.stdout + done.stderr


def assert_both_hooks_speak_once(repo, tmp_path, **options):
    assert switch(**options).count(SUMMARY) == 1
    stage(repo, {"src/token.py": "x\n"})
    editor = script(
        tmp_path / "editor",
        f'#!/bin/sh\ncp "$1" {tmp_path}/shown; {{ echo s; cat {tmp_path}/shown; }} > "$1"\n',
    )
    git("commit", env={"GIT_EDITOR": editor})
    assert (tmp_path / "shown").read_text().count("About token") == 1
    assert git("log", "-1", "--format=%B").stdout.strip() == "s"
    stage(repo, {"src/token.py": "y\n"})
    done = git("commit", "-m", "s")
    assert (done.stdout + done.stderr).count("About token") == 1


def test_plain_hooks(repo, tmp_path):
    before = snapshot(repo / ".git/hooks")
    lore("hooks", "install")
    installed = snapshot(repo / ".git/hooks")
    assert lore("hooks", "install").stdout.count("already installed") == 2
    assert snapshot(repo / ".git/hooks") == installed
    assert lore("hooks", "status").stdout.count("installed via git") == 2
    assert_both_hooks_speak_once(repo, tmp_path, env={"PATH": shutil.which("git")[:-4]})
    assert git("status", "--porcelain").stdout == ""
    lore("hooks", "uninstall")
    assert snapshot(repo / ".git/hooks") == before


EXISTING = {
    "shell": lambda path: script(path, '#!/bin/bash -e\necho "ran $3" >&2\nexit 3'),
    "python": lambda path: script(
        path, f"#!{sys.executable}\nimport sys\nprint('ran', sys.argv[3])\nsys.exit(3)"
    ),
    "link": lambda path: path.symlink_to(EXISTING["shell"](path.parents[2] / "tracked.sh")),
}


@pytest.mark.parametrize("kind", EXISTING)
def test_an_existing_hook_keeps_its_arguments_and_status(repo, kind):
    hook = repo / ".git/hooks/post-checkout"
    EXISTING[kind](hook)
    failing = git("switch", "-C", "work", status=None).returncode
    before = snapshot(hook.parent)
    lore("hooks", "install")
    lore("hooks", "install")
    said = switch(status=failing)
    assert (bool(failing), said.count("ran 1"), said.count(SUMMARY)) == (True, 1, 1)
    lore("hooks", "uninstall")
    assert (snapshot(hook.parent), hook.is_symlink()) == (before, kind == "link")


def test_a_dispatcher_still_sees_its_name_and_its_neighbours(repo):
    hooks = repo / ".git/hooks"
    script(hooks / "dispatch", '#!/bin/sh\n"$(dirname "$0")/$(basename "$0").d/job"\n')
    script(hooks / "post-checkout.d/job", "#!/bin/sh\necho job ran\n")
    (hooks / "post-checkout").symlink_to("dispatch")
    lore("hooks", "install")
    assert f"{SUMMARY}\njob ran\n" in switch()
    lore("hooks", "uninstall")
    assert "job ran" in switch()
    assert not (repo / ".git/hooks.before-lore").exists()


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_beside_git_lfs(repo):
    lore("hooks", "install")
    git("lfs", "install", "--local", status=None)
    assert "git-lfs could not add its hook" in lore("hooks", "status").stdout
    lore("hooks", "uninstall")
    git("lfs", "install", "--local")
    lore("hooks", "install")
    said = switch(env={"GIT_TRACE": "1"})
    assert SUMMARY in said
    assert "git-lfs post-checkout" in said


def test_git_works_after_lore_is_removed(repo):
    lore("hooks", "install")
    hook = repo / ".git/hooks/post-checkout"
    hook.write_text(hook.read_text().replace(str(BIN), "/gone"))
    assert "lore" not in switch()
    assert "/gone/lore-post-checkout is gone" in lore("hooks", "status").stdout
    assert "will not fire" in lore("doctor", status=1).stdout
    lore("hooks", "install")
    assert SUMMARY in switch()


def test_a_shared_hooks_folder_is_left_alone(repo):
    lore("hooks", "install")
    git("config", "core.hooksPath", ".githooks")
    assert "never runs" in lore("hooks", "status").stdout
    lines = lore("hooks", "install").stdout.splitlines()
    assert not (repo / ".githooks").exists()
    script(repo / ".githooks/post-checkout", f"#!/bin/sh\n{lines[2]}\n")
    assert SUMMARY in switch()
    assert "yourself" in lore("hooks", "uninstall").stdout


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
@pytest.mark.parametrize("lore_first", [True, False])
def test_plain_hooks_beside_a_framework(repo, tmp_path, framework, lore_first):
    commit(repo, {CONFIG: OTHER_HOOK})
    steps = [["lore", "hooks", "install"], [framework, "install", "-t", "post-checkout"]]
    for step in (steps if lore_first else steps[::-1]) * 2:
        run(*step)
    assert switch().count(SUMMARY) == 1
    assert (tmp_path / "other-ran").read_text() == "x\n"
    lore("hooks", "uninstall")
    assert SUMMARY not in switch()
    assert (tmp_path / "other-ran").read_text() == "x\nx\n"


def test_through_pre_commit(repo, tmp_path, published):
    source, _, installing = published
    git("branch", "no-config")
    commit(repo, {CONFIG: OTHER_HOOK})
    flags = ["--via", "pre-commit", "--repo", source, "--rev", "v1.0"]
    assert "teammates" in lore("hooks", "install", *flags, env=installing).stdout
    assert lore("hooks", "status").stdout.count("installed via pre-commit\n") == 2
    assert_both_hooks_speak_once(repo, tmp_path)
    assert not (tmp_path / "other-ran").exists()
    git("switch", "no-config")
    git("switch", "work")

    git("switch", "-c", "both")
    (repo / ".git/lore/reminded.json").unlink()
    lore("hooks", "install")
    assert_both_hooks_speak_once(repo, tmp_path)
    lore("hooks", "uninstall")
    assert (repo / CONFIG).read_text() == OTHER_HOOK
    assert not list((repo / ".git/hooks").glob("p*-c*[!e]"))


def test_through_prek(repo, tmp_path, published):
    source, _, installing = published
    commit(repo, {CONFIG: OTHER_HOOK})
    run("prek", "install")
    lore(
        "hooks", "install", "--via", "pre-commit", "--repo", source, "--rev", "v1.0", env=installing
    )
    # In a hook file or in git's configuration, according to git's version.
    assert pre_commit.runners(find_layout(str(repo)))["post-checkout"].framework == "prek"
    assert lore("hooks", "status").stdout.count("installed via pre-commit\n") == 2
    assert_both_hooks_speak_once(repo, tmp_path)
    (repo / ".git/lore/reminded.json").unlink()
    lore("hooks", "install")
    assert_both_hooks_speak_once(repo, tmp_path)
    lore("hooks", "uninstall")
    assert (switch(), (repo / CONFIG).read_text()) == ("Reset branch 'work'\n", OTHER_HOOK)
    assert list(pre_commit.runners(find_layout(str(repo)))) == ["pre-commit"]


def test_a_failed_install_keeps_the_teams_entry(repo):
    commit(repo, {CONFIG: pre_commit_config.add(OTHER_HOOK, "/no/such/repository", "v1", [])})
    lore("hooks", "install", "--via", "pre-commit", status=1)
    assert git("status", "--porcelain").stdout == ""


@pytest.mark.parametrize(
    "before",
    [
        "",
        "repos: []\n",
        OTHER_HOOK,
        OTHER_HOOK + "\n# The end.\nci:\n  skip: [other]\n",
        "---\ndefault_install_hook_types: [pre-commit, pre-push]  # both\n" + OTHER_HOOK,
        "default_install_hook_types:\n  - pre-push\ndefault_stages: [pre-push]\n" + OTHER_HOOK,
        OTHER_HOOK + "    # - id: switched-off\n",
        "repos:\n  - repo: local\n    hooks:\n      - id: a\n        entry: |\n          text\n",
    ],
)
def test_config_edit_round_trip(before):
    after = pre_commit_config.add(before, "https://example.com/lore", "1234567", [])
    config = yaml.safe_load(after)
    assert config["repos"][-1] == {
        "repo": "https://example.com/lore",
        "rev": "1234567",
        "hooks": [{"id": "lore-post-checkout"}, {"id": "lore-prepare-commit-msg"}],
    }
    assert config["default_install_hook_types"][-2:] == ["post-checkout", "prepare-commit-msg"]
    assert config["default_stages"] == config["default_install_hook_types"][:-2]
    assert after.find("switched-off") < after.find("example.com")
    assert pre_commit_config.add(after, "", "", []) == after
    assert pre_commit_config.remove(after) == before


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        ([], "Give --repo"),
        (["--repo", "https://me:secret@example.com/lore", "--rev", "v1"], "credentials"),
        (["--repo", "https://example.com/lore", "--rev", "main"], "moves"),
        (["--repo", "/no/such/repository", "--rev", "v1"], "nothing was changed"),
    ],
)
def test_refused_origins_leave_nothing_behind(repo, flags, error):
    before = snapshot(repo / ".git/hooks")
    assert error in lore("hooks", "install", "--via", "pre-commit", *flags, status=1).stderr
    assert (snapshot(repo / ".git/hooks"), (repo / CONFIG).exists()) == (before, False)


def test_the_origin_is_where_lore_was_installed_from(tmp_path, monkeypatch):
    record = '{"url": "https://token@example.com/lore.git", "vcs_info": {"commit_id": "abc123"}}'
    write(tmp_path / "lore_hooks-1.dist-info/direct_url.json", record)
    write(tmp_path / "lore_hooks-1.dist-info/METADATA", "Name: lore-hooks\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert pre_commit._origin(None, None) == ("https://example.com/lore.git", "abc123")


@pytest.mark.parametrize("source", ["repos: [\n", "repos:\n-\n", "repos: []#\n", "- a\n"])
def test_a_broken_config_is_refused(source):
    with pytest.raises(LoreError):
        pre_commit_config.add(source, "url", "v1", [])


@pytest.mark.parametrize("form", ["wheel", "git URL"])
def test_installed_outside_the_checkout(repo, tmp_path, published, form):
    source, wheel, installing = published
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "venv/bin/python"]
    package = wheel if form == "wheel" else f"git+file://{source}"
    run(*pip, "install", "--no-compile", package, env=installing)
    assert "About token" in run(tmp_path / "venv/bin/lore", "memories").stdout
    run(tmp_path / "venv/bin/lore", "setup", "--yes")
    assert f"{tmp_path}/venv/bin/" in (repo / ".git/hooks/post-checkout").read_text()
    assert_both_hooks_speak_once(repo, tmp_path)


def test_husky_and_a_global_folder_get_the_line_to_add(repo, home):
    git("config", "--global", "core.hooksPath", "~/hooks")
    assert f"top of {home}/hooks/post-checkout," in lore("hooks", "install").stdout
    git("config", "core.hooksPath", ".husky/_")
    assert f"top of {repo}/.husky/post-checkout," in lore("hooks", "install").stdout
    assert ((home / "hooks").exists(), (repo / ".husky").exists()) == (False, False)
