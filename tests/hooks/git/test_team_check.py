"""The hook `lore-check`, alone and through the real pre-commit."""

import shutil

import pytest
import yaml
from helpers import BIN, CHECKOUT, commit, git, run, stage, write
from rule_helpers import write_rules

from lore_hooks.checks import in_force, versions
from lore_hooks.hooks import entry

TEAM = ["--memories", ".claude/memory"]
TRAILER = "Co-Authored-By: Claude"
PINNED = "---\nname: ours\ndescription: About ours\npaths: [a.js]\n---\nText.\n"
PAGE = (CHECKOUT / "docs/guides/working-as-a-team.md").read_text()
CONFIG, WORKFLOW = (block.partition("```")[0] for block in PAGE.split("```yaml\n")[1:])


@pytest.fixture(autouse=True)
def team(repo):
    write_rules(repo / ".claude/memory", "dialogs", {"adds": "alert("}, {"message": TRAILER})
    commit(repo, {"a.js": "one\n", "messages.js": "one\n"})


def check(*arguments, **options):
    return run(BIN / "lore-check", *TEAM, *arguments, **options).stderr


def test_a_teammates_fresh_clone_fails_a_commit(repo, tmp_path, published, monkeypatch):
    source, _, installing = published
    config = CONFIG.replace("GIT_URL_OF_THIS_REPOSITORY", str(source))
    config = config.replace("TAG_OR_COMMIT", "v1.0")
    config += f"      - id: lore-prepare-commit-msg\n        args: {TEAM}\n"
    commit(repo, {".pre-commit-config.yaml": config, ".claude/memory/ours.md": PINNED})
    clone, home = tmp_path / "clone", tmp_path / "empty"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    git("clone", "-c", "user.name=Mate", "-c", "user.email=mate@example.com", repo, clone)
    monkeypatch.chdir(clone)
    run("pre-commit", "install", "--install-hooks", env=installing)

    write(clone / "messages.js", "one\nalert(1)\n")
    said = git("commit", "-am", "Add a dialog", status=1).stderr
    assert (said.count("messages.js:2: alert(1)"), said.count("About dialogs")) == (1, 1)
    git("commit", "-am", "Add a dialog", env={"SKIP": "lore-check"})

    run("pre-commit", "install", "--hook-type", "commit-msg")
    stage(clone, {"a.js": "two\n"})
    assert git("commit", "-m", f"Fix\n\n{TRAILER}", status=1).stderr.count(TRAILER) == 1
    git("commit", "--no-verify", "-m", f"Fix\n\n{TRAILER}")

    said = run(
        "pre-commit", "run", "--from-ref", "origin/main", "--to-ref", "HEAD", status=1
    ).stdout
    assert (said.count("alert(1)"), said.count(TRAILER)) == (1, 1)

    run("pre-commit", "install", "--hook-type", "prepare-commit-msg")
    stage(clone, {"a.js": "three\n"})
    assert "About ours" in git("commit", "-m", "Fine").stderr


def test_each_stage_checks_its_own_part(repo, tmp_path):
    stage(repo, {"new-message.txt": f"{TRAILER}\nalert(1)\n"})
    for files in ([], ["new-message.txt"], ["messages.js"], ["messages.js", "new-message.txt"]):
        said = check(*files)
        assert ("alert(1)" in said, TRAILER in said) == (True, False)
    for file in (repo / ".git/COMMIT_EDITMSG", tmp_path / "msg"):
        said = check(write(file, f"Fix\n\n{TRAILER}\n# {TRAILER}\n"))
        assert ("alert(1)" in said, said.count(TRAILER)) == (False, 1)


def test_a_file_that_only_the_commits_own_index_has_is_no_message(repo):
    index = {"GIT_INDEX_FILE": shutil.copy(repo / ".git/index", repo / ".git/other-index")}
    write(repo / "msg.js", "alert(1)\n")
    git("add", "msg.js", env=index)
    assert "msg.js:1" in check("--strict", "msg.js", env=index, status=1)


def test_only_strict_fails_on_a_fault_or_a_gap(repo, monkeypatch, capfd):
    stage(repo, {"a.js": "harmless\n"})
    assert check("--strict") == ""
    monkeypatch.setattr(versions, "MAX_FILE_BYTES", 1)
    assert (entry.check(TEAM), entry.check([*TEAM, "--strict"])) == (0, 1)
    assert capfd.readouterr().err.count("could not be read") == 2
    monkeypatch.setattr(in_force, "load_for_check", lambda project: 1 / 0)
    assert (entry.check(TEAM), entry.check([*TEAM, "--strict"])) == (0, 1)
    assert capfd.readouterr().err.count("ZeroDivisionError") == 2


def test_a_mistake_in_the_config_fails(repo):
    assert "not a folder" in check("--memories", "gone", status=1)
    assert "--strikt" in check("--strikt", status=2)
    assert check("--memories", "gone", env={"LORE_HOOKS": "0"}) == ""


def test_an_invalid_rule_is_reported_and_fails_when_strict(repo):
    write_rules(repo / ".claude/memory", "broken", {"adds": "*"})
    assert "rule 1 was ignored" in check("--strict", status=1)


def test_the_pull_request_jobs_command(repo, tmp_path):
    base = git("rev-parse", "HEAD").stdout.strip()
    commit(repo, {"a.js": "one\nalert(1)\n"})
    step = yaml.safe_load(WORKFLOW)["jobs"]["check"]["steps"][-1]
    ends = dict(zip(step["env"], (base, "HEAD"), strict=True))
    said = run("sh", "-c", step["run"], env=ends, status=1).stdout
    assert said.startswith("::error file=a.js,line=2,")
    git("clone", "--depth", "1", repo.as_uri(), tmp_path / "shallow")
    done = run("sh", "-c", step["run"], env=ends, cwd=tmp_path / "shallow", status=1)
    assert (done.stdout, "cannot be read" in done.stderr) == ("", True)
