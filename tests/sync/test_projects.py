"""One project has one folder on the remote, and no other project gets into it."""

import json
import re
import shutil

import pytest
from helpers import commit, git, write_memory

WIDGET = "git@example.com:team/widget.git"


def point(machine, url):
    git("remote", "set-url", "origin", url, cwd=machine.repo)


def clone_again(machine, source, url, *flags):
    shutil.rmtree(machine.repo)
    git("clone", *flags, f"file://{source}", machine.repo)
    point(machine, url)


def names_offered(message):
    return re.findall(r"--name ([\w-]+)", message)


def as_the_second_release_wrote_it(machine):
    path = next(machine.home.glob(".local/state/lore/projects/*/sync.json"))
    record = json.loads(path.read_text())
    del record["notes"]["last"]["repository"], record["notes"]["last"]["told"]
    path.write_text(json.dumps(record))
    (machine.repo / ".git/lore/sync.json").unlink()


@pytest.fixture
def unrelated(tmp_path):
    git("init", tmp_path / "unrelated")
    commit(tmp_path / "unrelated", {"other.py": ""})
    return tmp_path / "unrelated"


@pytest.mark.parametrize("kind", ["unrelated", "shallow", "fork", "named", "old record"])
def test_another_repository_at_a_used_path_is_stopped(one, two, repo, unrelated, kind):
    for machine in (one, two):
        point(machine, WIDGET)
        machine.sync(name="mine" if kind == "named" else None)
    if kind == "old record":
        as_the_second_release_wrote_it(one)
    flags = ["--depth=1"] if kind == "shallow" else []
    clone_again(one, repo if kind == "fork" else unrelated, "git@example.com:client/x", *flags)
    write_memory(one.store, "client")
    for arguments in (["--all"], ["--force"], []):
        said = one.lore("sync", *arguments, status=1).stderr
        assert "a different repository" in said
    one.lore("sync", "--name", names_offered(said)[1])
    assert one.lore("sync").stdout == "Nothing to exchange.\n"
    assert not two.sync().received


def test_a_clone_that_is_turned_into_another_repository_is_stopped(one, unrelated):
    point(one, WIDGET)
    one.sync()
    git("fetch", unrelated, cwd=one.repo)
    git("reset", "--hard", "FETCH_HEAD", cwd=one.repo)
    one.sync()
    git("reset", "--hard", "origin/main", cwd=one.repo)
    point(one, "git@example.com:client/x")
    assert "a different repository" in one.lore("sync", status=1).stderr


@pytest.mark.parametrize("is_old_record", [False, True])
def test_a_renamed_remote_and_a_new_clone_go_on(one, two, repo, is_old_record):
    for machine in (one, two):
        point(machine, WIDGET)
        machine.sync()
    if is_old_record:
        as_the_second_release_wrote_it(one)
    point(one, "git@example.com:team/gizmo")
    one.sync()
    clone_again(one, repo, "https://example.com/team/gizmo")
    (one.store / "a.md").unlink()
    one.sync()
    assert two.sync().received == {"a.md": "deleted"}


@pytest.mark.parametrize(
    ("url", "flags"),
    [("git@example.com:team/gizmo", []), ("work:team/widget", ["--depth=1"])],
)
def test_a_lookalike_is_told_of_once_and_can_be_joined(one, two, repo, url, flags):
    commit(repo, {})
    point(one, WIDGET)
    one.sync()
    clone_again(two, repo, url, *flags)
    assert "example.com/team/widget" in two.lore("sync", "--dry-run").stderr
    (folder,) = names_offered(two.lore("sync").stderr)
    assert two.files() == {}
    assert two.lore("sync").stderr == ""
    assert "not a fork" in one.lore("sync").stderr
    assert two.lore("sync", "--name", folder).stderr == ""
    write_memory(two.store, "d")
    two.sync()
    assert one.sync().received == {"d.md": "added"}


@pytest.mark.parametrize("goes_first", [True, False])
@pytest.mark.parametrize(
    ("url", "rule"),
    [
        ("ex:team/widget", ("git@example.com:", "ex:")),
        ("https://old.example/team/widget", ("https://example.com/", "https://old.example/")),
        (WIDGET, ("https://proxy.example/cache/", "git@example.com:")),
        ("ssh://git@ssh.example.com:443/Team//widget.git/", None),
        ("https://www.example.com/team/%77idget", None),
    ],
)
def test_an_alias_or_another_spelling_is_the_same_project(one, two, url, rule, goes_first):
    point(one, WIDGET)
    point(two, url)
    if rule:
        two.configure(f"url.{rule[0]}.insteadOf", rule[1])
    if goes_first:
        two.sync()
    one.sync()
    two.sync()
    assert two.files() == one.files()


def test_one_shorthand_for_two_hosts_is_two_projects(one, two):
    for machine, host in ((one, "a.example"), (two, "b.example")):
        machine.configure(f"url.git@{host}:.insteadOf", "work:")
        point(machine, "work:team/widget")
        machine.sync()
    assert two.files() == {}
