import json
import shutil

import growth
import pytest
from helpers import (
    TOKEN,
    commit,
    git,
    lore,
    lore_json,
    mirrors,
    names,
    new_repository,
    note,
    snapshot,
    store_of,
    transcript,
    write,
)

from lore_hooks.doctor import contents
from lore_hooks.util import masking


def findings(kind=None, **options):
    done = lore("doctor", "--format", "json", status=None, **options)
    found = json.loads(done.stdout)["findings"]
    assert done.returncode == any(one["needs_action"] for one in found)
    return [(one["file"], one["detail"]) for one in found if kind in (None, one["kind"])]


def indexed(store, name, body="A fact."):
    with (note(store, name, body).parent / "MEMORY.md").open("a") as index:
        index.write(f"- [{name}]({name}.md) — the hook\n")


def test_a_healthy_store_gets_a_short_report(repo, store):
    indexed(store, "a", "See src/never/existed.py and README.md.")
    lines = lore("doctor").stdout.splitlines()
    assert lines[1] == f"Store   claude-code: 1 memory in {store} (chosen by the default)"
    assert (len(lines), lines[-1]) == (7, "Nothing needs action.")


@pytest.mark.parametrize("evidence", ["lore's record", "transcript"])
def test_a_renamed_repository_gets_its_memories_back(repo, store, tmp_path, monkeypatch, evidence):
    indexed(store, "a")
    lore("memories") if evidence == "lore's record" else transcript(repo, "s1")
    before = snapshot(store, times=True)
    monkeypatch.chdir(renamed := repo.rename(tmp_path / "gadget"))
    assert [file for file, _ in findings()] == [str(store)]
    assert f"lore adopt {store}" in lore("memories").stdout
    assert "Would copy 1 memory" in lore("adopt", repo, "--dry-run").stdout
    assert not store_of(renamed).exists()
    lore("adopt", repo)
    assert snapshot(store_of(renamed)) == snapshot(store)
    assert snapshot(store, times=True) == before
    lore("remember", "a", "-d", "edited since", "x")
    assert findings() == []


def test_second_stores_of_this_repository(repo, store, home, tmp_path):
    indexed(store, "a")
    lore("memories")
    indexed(store_of(repo / "sub"), "b")
    transcript(repo / "sub", "s1")
    write(home / ".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/notes"}))
    assert {file for file, _ in findings("orphaned")} == {str(store), str(store_of(repo / "sub"))}


def test_other_projects_stores_are_not_orphans(repo, store, tmp_path):
    indexed(store, "a")
    for other in (new_repository(tmp_path / "alive"), tmp_path / "deleted", tmp_path / "far/away"):
        indexed(store_of(other), "theirs")
        transcript(other, "s1")
    assert findings() == []
    assert findings(cwd=shutil.copytree(repo, tmp_path / "copies/widget")) == []


def test_adopting_overwrites_nothing_and_merges_the_index(store, tmp_path):
    old = tmp_path / "old"
    for folder, body in ((store, "Ours."), (old, "Theirs.")):
        indexed(folder, "same")
        indexed(folder, "clash", body)
    note(old, "unlisted")
    write(old / "MEMORY.md", (old / "MEMORY.md").read_text() + "## Never\n- A fact of its own.\n")
    for _ in range(2):
        lore("adopt", old)
        assert [one["content"] for one in lore_json("memories")][:2] == ["Ours.", "Theirs."]
        assert (store / "MEMORY.md").read_text().splitlines()[2:] == [
            "- [clash](clash-adopted.md) — the hook",
            "## Never",
            "- A fact of its own.",
            "- [unlisted](unlisted.md) — About unlisted",
        ]


def test_adopt_refuses_what_is_no_other_store(repo, store, tmp_path):
    indexed(store, "a")
    assert "current store" in lore("adopt", store, status=1).stderr
    for path in (
        tmp_path / "nowhere",
        new_repository(tmp_path / "other"),
        note(tmp_path / "docs", "x").parent,
    ):
        assert "not a memory folder" in lore("adopt", path, status=1).stderr
    assert names() == ["a"]


@pytest.mark.parametrize(("ours", "theirs"), [("a-b", "a_b"), ("a-b", "a/b"), ("项目", "工具")])
def test_shared_by_accident(tmp_path, ours, theirs):
    repo, other = new_repository(tmp_path / ours), new_repository(tmp_path / theirs)
    assert [file for file, _ in findings("shared", cwd=repo)] == [str(other)]


def test_invisible(store):
    for name in ("late", "blank", "long"):
        indexed(store, name)
    write(store / "blank.md", "\n" + (store / "blank.md").read_text())
    write(store / "long.md", "---\n" + "a: b\n" * 30 + "---\n")
    note(store, "omitted")
    index = write(
        store / "MEMORY.md", "- [Gone](gone.md)\n" + "\n" * 199 + (store / "MEMORY.md").read_text()
    )
    assert findings("invisible") == [
        (str(index), "lines 201 to 203 are not loaded"),
        (str(index), "line 1: gone.md"),
        (str(store / "blank.md"), "blank lines come before it"),
        (str(store / "long.md"), "it closes on line 32"),
        (str(store / "omitted.md"), ""),
    ]


def test_many_findings_are_grouped(store):
    for number in range(30):
        note(store, f"n{number}")
    report = lore("doctor", status=1).stdout
    assert "Invisible (30)" in report
    assert "and 20 more" in report


def test_stale_needs_evidence_from_history(repo, store):
    commit(
        repo,
        {
            "src/old.py": "moved\n" * 9,
            "src/db/gone.py": "x",
            "src/back.py": "y",
            "src/local.env": "z",
        },
    )
    git("mv", "src/old.py", "src/mid.py")
    git("rm", "src/db/gone.py", "src/back.py", "src/local.env")
    commit(repo, {})
    at = git("rev-parse", "--short=7", "HEAD").stdout.strip()
    git("mv", "src/mid.py", "src/new.py")
    commit(repo, {"src/back.py": "again", ".gitignore": "*.env"})
    indexed(store, "a", "See src/old.py, db/gone.py, src/back.py and src/never.py.")
    indexed(store, "knows", "We removed src/db/gone.py.")
    indexed(store, "knows-where", "First src/old.py, then src/new.py, ignoring src/local.env.")
    assert [detail for _, detail in findings()] == [
        f"src/db/gone.py was deleted in {at}",
        f"src/old.py was moved to src/new.py in {at}",
    ]


def test_secrets_are_located_but_never_shown(store):
    indexed(store, "a", f"one\n{TOKEN}")
    assert findings() == [(str(store / "a.md"), "line 9: GitHub token")]
    assert TOKEN not in lore("doctor", status=1).stdout


def test_adopting_twice_and_moving_twice(repo, store, tmp_path, monkeypatch):
    indexed(store, "a")
    indexed(store, "b")
    write(store / "MEMORY.md", "# Title\n\n" + (store / "MEMORY.md").read_text() + "A fact.\n")
    lore("memories")
    monkeypatch.chdir(second := repo.rename(tmp_path / "second"))
    lore("adopt", repo)
    assert (snapshot(store_of(second)), findings()) == (snapshot(store), [])
    lore("forget", "b")
    note(store, "c")
    lore("adopt", repo)
    assert names() == ["a", "c", "MEMORY"]
    monkeypatch.chdir(second.rename(tmp_path / "third"))
    assert [file for file, _ in findings()] == [str(store_of(second))]
    lore("memories")
    assert mirrors() == []


def test_deleted_neighbours_are_no_call_to_action(repo, tmp_path):
    for name in ("one", "two"):
        indexed(store_of(tmp_path / name), name)
        transcript(tmp_path / name, "s1")
    assert lore("doctor").stdout.count("may be this repository's") == 2
    assert findings(cwd=new_repository(tmp_path / "made-later")) == []


def test_a_removed_worktrees_own_store_is_an_orphan(repo, tmp_path):
    git("worktree", "add", tree := tmp_path / "tree")
    lore("memories")
    indexed(store_of(tree), "a")
    git("worktree", "remove", tree)
    assert [file for file, _ in findings("orphaned")] == [str(store_of(tree))]


def test_memory_that_is_switched_off(repo, store, home):
    indexed(store, "fact")
    path = write(home / ".claude/settings.json", '{"autoMemoryEnabled": false}')
    assert findings() == [("", f"switched off by autoMemoryEnabled in {path}")]
    assert "Nothing needs action" in lore("doctor").stdout


def test_the_lines_of_many_secrets_are_counted_in_linear_time(tmp_path, monkeypatch):
    line = TOKEN + " " * 100 + "\n"
    (secret,) = masking.find(line)

    def one_a_line(source):
        """Cheap, so that the cost of finding secrets does not hide the cost of counting."""
        return [secret._replace(start=at) for at in range(0, len(source), len(line))]

    def details(source):
        return [one.detail for one in contents.secrets([write(tmp_path / "note.md", source)])]

    monkeypatch.setattr(masking, "find", one_a_line)
    assert [detail.split(":")[0] for detail in details(line * 3)] == ["line 1", "line 2", "line 3"]
    growth.assert_linear(details, "", line, size=60_000)
