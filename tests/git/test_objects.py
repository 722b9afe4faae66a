"""Objects are read at a cost that follows the job and not the repository."""

import pytest
from git_helpers import LARGE, in_little_memory, layout, object_id
from helpers import commit, git, new_repository, stage, write

from lore_hooks.git import blobs, compare, history, objects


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
