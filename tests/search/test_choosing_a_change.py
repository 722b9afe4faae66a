"""Which change a request is about."""

from helpers import commit, git, lore, stage, write

from lore_hooks.project import open_project
from lore_hooks.search import git_changes


def chosen(*paths, **options):
    change, used = git_changes.choose(open_project(), paths, **options)
    return list(change.paths), change.about, used


def test_staged_then_unstaged_then_the_branch(repo):
    assert chosen() == ([], "", [])
    assert chosen(about="why") == ([], "why", ["about"])
    git("switch", "-c", "work")
    stage(repo, {"a": "1", "b": "1"})
    git("commit", "-m", "First", "-m", "Body")
    git("switch", "main")
    commit(repo, {"on-main": "1"})
    git("switch", "work")
    git("merge", "main", "-m", "Merge")
    git("commit", "--allow-empty", "-m", "Second")
    assert chosen(about="why") == (["a", "b"], "why\nSecond\nFirst", ["branch", "about"])
    write(repo / "a", "2")
    assert chosen() == (["a"], "", ["unstaged"])
    done = lore("relevant", "--format", "json")
    assert (done.stdout, done.stderr.splitlines()[0]) == ("[]\n", "lore: using the unstaged change")
    write(repo / "c", "1")
    git("add", "c")
    assert chosen() == (["c"], "", ["staged"])
    assert chosen("b", unstaged=True) == (["b", "a"], "", ["paths", "unstaged"])
    assert git_changes.choose(open_project(), ["b"], staged=True).change.named == ["b"]


def test_a_long_description_is_cut_with_a_warning(repo):
    project = open_project()
    assert git_changes.choose(project, [], about="x" * 3000).change.about == "x" * 2000
    assert "2,000 characters" in project.warnings[0]
