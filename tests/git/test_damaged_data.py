"""No contents of git's files make reading them slow."""

import pytest
from growth import assert_linear, near_matches

from lore_hooks.git import blobs, ignore, objects, staging
from lore_hooks.git import reftable as tables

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
        list(staging._entries(b"DIRC\0\0\0\4" + (1000).to_bytes(4, "big") + entry * 1000, 20))
