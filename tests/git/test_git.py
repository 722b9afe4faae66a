"""Git's data is read as git reads it, at a cost that follows the job and not the repository."""

import os
import random
import tracemalloc

import pytest
from growth import assert_linear, near_matches
from helpers import commit, git, git_version, new_repository, stage, write

from lore_hooks.git import blobs, compare, history, ignore, objects, packed_refs, refs, staging
from lore_hooks.git import reftable as tables
from lore_hooks.git.layout import find_layout

LARGE = 40 * 1024 * 1024
SORTED = "# pack-refs with: peeled fully-peeled sorted \n"


def layout():
    return find_layout(os.getcwd())


def object_id(name):
    return git("rev-parse", name).stdout.strip()


def in_little_memory(work):
    tracemalloc.start()
    try:
        result = work()
        assert tracemalloc.get_traced_memory()[1] < LARGE / 8
    finally:
        tracemalloc.stop()
    return result


def counted(monkeypatch, module, name):
    calls = []
    original = getattr(module, name)

    def counting(*arguments):
        calls.append(name)
        return original(*arguments)

    monkeypatch.setattr(module, name, counting)
    return calls


@pytest.mark.parametrize("header", [SORTED, "# pack-refs with: peeled \n", ""])
def test_every_packed_ref_is_found_and_no_other(tmp_path, header):
    seeded = random.Random(0)
    expected = {f"refs/tags/v{number}": seeded.randbytes(20).hex() for number in range(300)}
    names = list(expected)
    if header == SORTED:
        names.sort()
    lines = [f"{expected[name]} {name}\n" + seeded.choice(["", f"^{'f' * 40}\n"]) for name in names]
    write(tmp_path / "packed-refs", header + "".join(lines))
    for name, value in expected.items():
        assert packed_refs.lookup(tmp_path, name) == value
        assert packed_refs.lookup(tmp_path, name + "x") == ""
    for name in ("refs/a", "refs/tags/v", "refs/z"):
        assert packed_refs.lookup(tmp_path, name) == ""


def test_packed_refs_that_are_empty_or_no_file(tmp_path):
    write(tmp_path / "empty/packed-refs", "")
    os.mkfifo(tmp_path / "packed-refs")
    for folder in (tmp_path / "empty", tmp_path / "missing", tmp_path):
        assert packed_refs.lookup(folder, "refs/heads/main") == ""


def test_few_of_many_packed_refs_are_read(repo, monkeypatch):
    head = object_id("HEAD")
    lines = [f"{head} refs/tags/{number:07}\n" for number in range(200_000)]
    write(repo / ".git/packed-refs", SORTED + "".join(lines))
    lines_read = counted(monkeypatch, packed_refs, "_line_around")
    assert in_little_memory(lambda: refs.resolve(layout(), "refs/tags/0199999")) == head.encode()
    assert 1 < len(lines_read) < 40


def test_few_refs_of_a_large_reftable_are_read(tmp_path, monkeypatch):
    if git_version() < (2, 45):
        pytest.skip("reftable needs git 2.45")
    monkeypatch.chdir(new_repository(tmp_path / "repo", "--ref-format=reftable"))
    head = object_id("HEAD")
    names = [f"refs/tags/{number:07}" for number in range(20_000)]
    git("update-ref", "--stdin", stdin="".join(f"create {name} {head}\n" for name in names))
    for name in names[::37]:
        assert refs.resolve(layout(), name) == head.encode()
        assert refs.resolve(layout(), name + "x") is None
    records_read = counted(monkeypatch, tables, "_key")
    assert refs.resolve(layout(), names[-1]) == head.encode()
    assert len(records_read) < 1000


def store_loose(repo):
    pass


def store_packed(repo):
    git("repack", "-adq", "--window=0")


def store_with_offset_deltas(repo):
    git("repack", "-adfq")


def store_with_id_deltas(repo):
    git("-c", "repack.useDeltaBaseOffset=false", "repack", "-adfq")


def store_in_an_alternate(repo):
    git("repack", "-adfq")
    lender = repo.parent / "lender"
    (repo / ".git/objects").rename(lender)
    write(repo / ".git/objects/info/alternates", f"{lender}\n")


STORES = [
    store_loose,
    store_packed,
    store_with_offset_deltas,
    store_with_id_deltas,
    store_in_an_alternate,
]


@pytest.mark.parametrize("keep", STORES)
def test_a_large_blob_is_never_unpacked(repo, keep):
    opening = "".join(f"line {number}\n" for number in range(5000))
    text = "x" * 99 + "\n"
    large = opening + text * (LARGE // len(text))
    commit(repo, {"grows": large, "shrinks": large + "more\n"})
    git("switch", "-c", "work")
    commit(repo, {"grows": large + "needle\n", "shrinks": opening + text})
    keep(repo)
    change = in_little_memory(lambda: compare.on_branch(layout()))
    assert change.paths == ["grows", "shrinks"]
    assert not change.lines.strip()


def test_a_small_delta_of_a_large_blob_is_not_unpacked(repo):
    small = "".join(f"line {number}\n" for number in range(5000))
    # Unlike repack, fast-import makes a delta of the blob before, however large that is.
    stream = "".join(f"blob\ndata {len(text)}\n{text}\n" for text in (small + "x" * LARGE, small))
    git("-c", "fastimport.unpackLimit=0", "fast-import", stdin=stream)
    blob = git("hash-object", "--stdin", stdin=small).stdout.strip().encode()
    with objects.open_objects(layout()) as opened:
        assert in_little_memory(lambda: blobs.read(opened, blob, len(small))) is None


@pytest.mark.parametrize("keep", STORES)
@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_a_blob_is_read_up_to_the_limit(tmp_path, monkeypatch, keep, hashes):
    repo = new_repository(tmp_path / "repo", f"--object-format={hashes}")
    monkeypatch.chdir(repo)
    versions = {}
    for count in range(500, 505):
        text = "".join(f"line {number}\n" for number in range(count)).encode()
        commit(repo, {"file": text})
        versions[object_id("HEAD:file").encode()] = text
    keep(repo)
    with objects.open_objects(layout()) as opened:
        for blob, text in versions.items():
            assert blobs.read(opened, blob, len(text)) == text
            assert blobs.read(opened, blob, len(text) - 1) is None
        assert blobs.read(opened, object_id("HEAD").encode(), LARGE) is None


def test_renames_are_followed_past_a_large_blob(repo):
    text = "".join(f"line {number}\n" for number in range(50))
    commit(repo, {"a/small": text, "a/large": b"1" * LARGE, "a/same": b"2" * LARGE, "a/gone": "?"})
    git("mv", "a", "b")
    (repo / "b/gone").unlink()
    commit(repo, {"b/small": text + "more\n", "b/large": b"1" * LARGE + b"\n"})
    mentions = ["a/small", "a/large", "a/same", "a/gone"]
    found, _ = in_little_memory(lambda: history.removals(layout(), mentions))
    assert [found[path].moved_to for path in mentions] == ["b/small", None, "b/same", None]
    assert [found[path].may_have_moved for path in mentions] == [False, True, False, False]


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_alternates_of_alternates_in_a_circle(tmp_path, monkeypatch, hashes):
    first = new_repository(tmp_path / "first", f"--object-format={hashes}")
    git("gc", cwd=first)
    git("clone", "--shared", first, "second")
    git("clone", "--shared", "second", "third")
    monkeypatch.chdir(tmp_path / "third")
    stage(tmp_path / "third", {"README.md": "goodbye\n"})
    write(first / ".git/objects/info/alternates", "# note\n\n/gone\n../../../third/.git/objects\n")
    assert compare.staged(layout()).lines == "goodbye\nhello"
    with objects.open_objects(layout()) as opened:
        assert b"0" * len(object_id("HEAD")) not in opened


@pytest.mark.parametrize("remote", ["upstream", "team/mirror"])
@pytest.mark.parametrize("branch", ["trunk", "main"])
def test_any_remote_names_the_default_branch(repo, tmp_path, monkeypatch, remote, branch):
    git("branch", "-M", branch)
    git("clone", "--origin", remote, repo, tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    commit(repo, {"theirs": "1"})
    git("fetch", remote)
    git("switch", "-c", "work", f"{remote}/{branch}")
    commit(tmp_path / "clone", {"ours": "1"})
    if branch == "main":
        git("remote", "set-head", remote, "--delete")
    assert refs.default_branch(layout()) == branch
    assert compare.on_branch(layout()).paths == ["ours"]


def test_origin_comes_first_unless_its_head_is_gone(repo):
    for remote in ("backup", "origin"):
        folder = f"refs/remotes/{remote}"
        git("update-ref", f"{folder}/{remote}-trunk", "HEAD")
        git("symbolic-ref", f"{folder}/HEAD", f"{folder}/{remote}-trunk")
    assert refs.default_branch(layout()) == "origin-trunk"
    git("update-ref", "-d", "refs/remotes/origin/origin-trunk")
    assert refs.default_branch(layout()) == "backup-trunk"


def test_ignoring_agrees_with_git(repo):
    rules = ["*.py", "a", "a/", "/a", "b/", "a/*", "a/**", "**/b", "a/**/c.py", "/*.py", "*", "#a"]
    rules += ["?.py", "[a-c].py", "[^c].py", "\\#a", "\\*", "a  ", "b/c.py", "*/", "a\\ ", "**"]
    paths = ["c.py", "a/c.py", "a/b/c.py", "b/a", "b/c.py", "d/a/e", "#a", "*", "a "]
    seeded = random.Random(0)
    cases = list(rules)
    for _ in range(60):
        cases.append("{}\n!{}\n{}".format(*seeded.sample(rules, 3)))
    for text in cases:
        write(repo / ".gitignore", text + "\n")
        asked = "".join(f"./{path}\0" for path in paths)
        answer = git("check-ignore", "--no-index", "-z", "--stdin", stdin=asked, status=None)
        found = [path for path in paths if history.is_ignored(layout(), path)]
        assert "".join(f"./{path}\0" for path in found) == answer.stdout, text


def test_ignore_rules_do_not_backtrack():
    assert not ignore.matches("*a" * 30 + "b", "a" * 200)
    assert not ignore.matches("**/a/" * 30 + "b", "a/" * 200 + "c")


PARSERS = {
    "config": (objects._object_format, ["\n", " ", "objectformat", "=", "[extensions]", "sha25"]),
    "extensions": (lambda data: staging._extensions(data, 20), ["TREE\0\0\0\0", "link", "\0", "a"]),
    "varint": (lambda data: tables.varint(data + b"\0", 0), ["\xff", "\x80"]),
    "pack number": (lambda data: blobs._little_endian(data + b"\0", 0), ["\xff", "\x80"]),
    "ignore": (lambda data: ignore.matches(data.decode(), "a/a"), ["[", "*a", "**/", "\\", "\n"]),
}


@pytest.mark.parametrize("name", PARSERS)
def test_parsers_are_linear(name):
    parser, pieces = PARSERS[name]
    for opening, unit in near_matches(pieces, 15):
        assert_linear(lambda text: parser(text.encode("latin-1")), opening, unit, "!" * 21)


def test_paths_in_an_index_cannot_grow_without_end():
    entry = bytes(63) + b"a" * 100 + b"\0"
    with pytest.raises(ValueError, match="too long"):
        list(staging._entries(b"DIRC\0\0\0\4" + (1000).to_bytes(4) + entry * 1000, 20))
