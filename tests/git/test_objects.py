"""Objects are read at a cost that follows the job and not the repository."""

import random
import subprocess
from contextlib import ExitStack

import pytest
from git_helpers import LARGE, in_little_memory, layout, object_id
from helpers import commit, git, new_repository, stage, write

from lore_hooks.git import compare, history, objects, pack_index, packs


def store_loose(repo):
    pass


def store_packed(repo):
    git("repack", "-adq", "--window=0")


def store_with_offset_deltas(repo):
    git("repack", "-adfq")


def store_with_id_deltas(repo):
    git("-c", "repack.useDeltaBaseOffset=false", "repack", "-adfq")


def store_with_the_oldest_index(repo):
    git("-c", "pack.indexVersion=1", "repack", "-adfq")


def store_as_if_beyond_2_gb(repo):
    git("repack", "-adfq")
    (pack,) = (repo / ".git/objects/pack").glob("*.pack")
    pack.with_suffix(".idx").unlink()
    git("index-pack", "--index-version=2,12", pack)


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
RARE_STORES = [store_with_the_oldest_index, store_as_if_beyond_2_gb]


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
        assert in_little_memory(lambda: opened.blob(blob, len(small))) is None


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
            assert opened.blob(blob, len(text)) == text
            assert opened.blob(blob, len(text) - 1) is None
        assert opened.blob(object_id("HEAD").encode(), LARGE) is None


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


def as_git_reads_them(repo):
    """Every object's kind and bytes, by its id."""
    command = ["git", "-C", repo, "cat-file", "--batch", "--batch-all-objects"]
    rest = subprocess.check_output(command)
    found = {}
    while rest:
        header, _, rest = rest.partition(b"\n")
        name, kind, size = header.split()
        found[name] = kind, rest[: int(size)]
        rest = rest[int(size) + 1 :]
    return found


@pytest.mark.parametrize("keep", STORES + RARE_STORES)
def test_every_object_is_read_as_git_reads_it(repo, monkeypatch, keep):
    # Noise does not compress, and is long enough for a delta's longest copy and highest start.
    noise = random.Random(0).randbytes(300_000)
    for turn in range(4):
        texts = {
            f"folder/{number}": f"{'text ' * 50}{number // (turn + 1)}" for number in range(99)
        }
        commit(repo, texts | {"empty": "", "noise": noise[:-turn] + b"new" + noise[-turn:]})
    keep(repo)
    monkeypatch.setattr(pack_index, "_FEW_IDS", 1)
    monkeypatch.setattr(packs, "MAX_KEPT_BYTES", 1000)
    with objects.open_objects(layout()) as opened:
        for name, (kind, data) in as_git_reads_them(repo).items():
            assert opened.read(name, kind) == data


@pytest.mark.parametrize("keep", [store_loose, store_packed])
def test_git_may_repack_in_the_meantime(repo, keep):
    keep(repo)
    blob = object_id("HEAD:README.md").encode()
    with objects.open_objects(layout()) as opened:
        commit(repo, {"more": "more"})
        git("repack", "-adq")
        assert opened.blob(blob, 100) == b"hello\n"


def test_many_packs_need_few_open_files(repo):
    resource = pytest.importorskip("resource")
    stream = "".join(f"blob\ndata 2\n{number:02}\ncheckpoint\n" for number in range(99))
    git("-c", "fastimport.unpackLimit=0", "fast-import", stdin=stream)
    expected = as_git_reads_them(repo)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (80, limits[1]))
    try:
        with objects.open_objects(layout()) as opened:
            found = {name: (kind, opened.read(name, kind)) for name, (kind, _) in expected.items()}
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert found == expected


def test_only_the_whole_id_and_the_right_kind_find_an_object(repo):
    store_packed(repo)
    write(repo / ".git/objects/pack/unfinished.pack", "PACK")
    head = object_id("HEAD").encode()
    with objects.open_objects(layout()) as opened:
        assert opened.read(head, b"commit").endswith(b"\n\nchange\n")
        with pytest.raises(KeyError):
            opened.read(head, b"tree")
        with pytest.raises(ValueError, match="wrong length"):
            opened.read(head[:8], b"commit")


def test_an_id_that_spans_two_others_is_not_in_the_index(tmp_path):
    ids = [b"\0" * 10 + b"\0" + b"\1" * 9, b"\0" + b"\2" * 19]
    counts = (2).to_bytes(4, "big") * 256
    offsets = (12).to_bytes(4, "big") + (99).to_bytes(4, "big")
    path = write(
        tmp_path / "a.idx", b"\xfftOc\0\0\0\2" + counts + b"".join(ids) + bytes(8) + offsets
    )
    offset = pack_index.load(str(path), "sha1", ExitStack())
    assert [offset(one) for one in (*ids, ids[0][10:] + ids[1][:10])] == [12, 99, None]


@pytest.mark.parametrize("entry", [b"\x61\x7f", b"\x71" + bytes(20), b"\x51"])
def test_a_delta_needs_a_base_in_its_pack(tmp_path, entry):
    write(tmp_path / "a.idx", b"\xfftOc\0\0\0\2" + bytes(1024))
    write(tmp_path / "a.pack", bytes(12) + entry + bytes(200))
    with pytest.raises(ValueError, match="no base"):
        packs.Pack(str(tmp_path / "a"), "sha1", 20, ExitStack()).read(12, packs.Kept())
