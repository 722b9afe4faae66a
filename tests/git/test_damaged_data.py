"""No contents of git's files make reading them slow, or give a wrong answer."""

import random
import shutil
import zlib
from contextlib import suppress
from types import SimpleNamespace

import pytest
from git_helpers import layout, object_id
from growth import assert_linear, near_matches
from helpers import commit, git, stage, write

from lore_hooks.git import commits, compare, history, ignore, objects, packing, staging, trees
from lore_hooks.git import reftable as tables
from lore_hooks.util.errors import LoreError


def holding(data):
    return SimpleNamespace(id_length=20, read=lambda name, kind: data)


PARSERS = {
    "config": (objects._hash_name, ["\n", " ", "objectformat", "=", "[extensions]", "sha25"]),
    "extensions": (lambda data: staging._extensions(data, 20), ["TREE\0\0\0\0", "link", "\0", "a"]),
    "varint": (lambda data: tables.varint(data + b"\0", 0), ["\xff", "\x80"]),
    "pack number": (lambda data: packing.number(data + b"\0", 0), ["\xff", "\x80"]),
    "tree": (lambda data: trees.entries(holding(data), b"id"), ["\0", "a", "40000 "]),
    "commit": (lambda data: commits.read(holding(data), b"id"), ["\ncommitter ", ">", " ", "1"]),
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
        list(staging._entries(b"DIRC\0\0\0\4" + (1000).to_bytes(4, "big") + entry * 1000, 20))


def test_a_tree_inside_itself(repo):
    git("switch", "-c", "work")
    commit(repo, {"new": "new"})
    name = object_id("HEAD^{tree}")
    entry = b"40000 " + b"a" * 200 + b"\0" + bytes.fromhex(name)
    path = repo / ".git/objects" / name[:2] / name[2:]
    path.unlink()
    write(path, zlib.compress(b"tree %d\0%s" % (len(entry), entry)))
    with pytest.raises(LoreError, match="cannot be read"):
        compare.on_branch(layout())
    with pytest.raises(LoreError, match="cannot be read"):
        history.removals(layout(), ["a/gone"])


def test_a_damaged_pack_gives_an_error_or_the_right_lines(repo):
    lines = "".join(f"line {number}\n" for number in range(100))
    commit(repo, {"a/file": lines})
    git("switch", "-c", "work")
    commit(repo, {"a/file": lines + "needle\n"})
    git("repack", "-adfq")
    (pack,) = (repo / ".git/objects/pack").glob("*.pack")
    whole = pack.read_bytes()
    pack.chmod(0o600)
    chance = random.Random(0)
    answers = set()
    for at in range(0, len(whole), 3):
        for damaged in (whole[:at], whole[:at] + chance.randbytes(1) + whole[at + 1 :]):
            pack.write_bytes(damaged)
            with suppress(LoreError):
                answers.add(compare.on_branch(layout()).lines)
    assert answers - {""} == {"needle"}


@pytest.mark.parametrize("delta", [b"\3\4\x90\3", b"\3\2\x90\3", b"\3\3\x91\2\3"])
def test_a_delta_must_make_the_size_that_it_names(delta):
    assert packing.apply_delta(b"abc", b"\3\3\x91\1\2\1d") == b"bcd"
    with pytest.raises(ValueError, match="wrong size"):
        packing.apply_delta(b"abc", delta)


@pytest.mark.parametrize("emptied", [".idx", ".pack"])
def test_a_damaged_pack_matters_only_if_no_other_copy_is_left(repo, emptied):
    git("switch", "-c", "work")
    commit(repo, {"file": "needle\n"})
    git("repack", "-aq")
    (path,) = (repo / ".git/objects/pack").glob(f"*{emptied}")
    path.unlink()
    path.touch()
    assert compare.on_branch(layout()).lines == "needle"
    shutil.rmtree(repo / ".git/objects" / object_id("HEAD")[:2])
    with pytest.raises(LoreError, match=f"{path.name} is damaged.*git fsck"):
        compare.on_branch(layout())


def test_a_damaged_blob_costs_only_its_own_lines(repo):
    stage(repo, {"bad": "one\n", "good": "two\n"})
    name = object_id(":bad")
    path = repo / ".git/objects" / name[:2] / name[2:]
    path.chmod(0o600)
    path.write_bytes(path.read_bytes()[:-6])
    change = compare.staged(layout())
    assert (change.paths, change.lines) == (["bad", "good"], "two")
    assert f"as in bad: {path} is damaged" in change.cuts[0]


@pytest.mark.parametrize(("date", "time"), [(b"17 +0100", 17), (b"", 0), (b"soon", 0)])
def test_a_mangled_date_counts_as_the_oldest(date, time):
    data = b"tree a\ncommitter A <a@example.com> %s\n\nSubject\n" % date
    assert commits.read(holding(data), b"id").time == time


def test_a_damaged_cached_tree_gives_way_to_the_entries(repo):
    stage(repo, {"file": "needle\n"})
    name = git("write-tree").stdout.strip()
    path = repo / ".git/objects" / name[:2] / name[2:]
    path.unlink()
    path.touch()
    assert compare.staged(layout()).lines == "needle"
