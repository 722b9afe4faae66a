"""What the doctor and the review say of the copy that a sync makes in a conflict."""

import pytest
from helpers import lore, lore_json, write, write_memory

from lore_hooks.sync import merging

LONG = " ".join(f"word{number}" for number in range(40))


def conflict(store, name, ours, theirs):
    """Merge two versions of a memory into the store, and return the copy's path."""
    sides = [{name: text.encode()} for text in (ours, theirs)]
    merged = merging.merge_stores({}, *sides, [])
    for path, data in merged.files.items():
        write(store / path, data)
    return store / merged.copies[name]


def paired():
    found = lore_json("doctor", status=None)["findings"]
    return [(one["kind"], one["file"]) for one in found if one["kind"] in ("conflict", "duplicate")]


@pytest.mark.parametrize("name", ["a.md", "sub/a.md", "sub/MEMORY.md", "a-conflict-notes.md"])
@pytest.mark.parametrize(("ours", "theirs"), [(f"{LONG} 1", f"{LONG} 2"), ("Yes.", LONG)])
def test_a_copy_is_a_conflict_however_alike_the_texts_are(store, name, ours, theirs):
    copy = conflict(store, name, ours, theirs)
    assert paired() == [("conflict", str(copy))]
    listed = lore("review").stdout
    assert f"conflict: a conflicting version of {name}" in listed
    assert "duplicate" not in listed


def test_two_copies_are_no_duplicates_even_once_the_original_is_gone(store):
    copies = [conflict(store, "a.md", f"{LONG} {number}", LONG) for number in (1, 2)]
    (store / "a.md").unlink()
    assert sorted(paired()) == sorted(("conflict", str(copy)) for copy in copies)
    assert "is gone" in lore("review").stdout


def test_a_conflict_is_reviewed_first_and_real_duplicates_are_still_found(store):
    write_memory(store, "b", LONG)
    write_memory(store, "c", LONG)
    conflict(store, "z.md", "Yes.", "No.")
    reasons = [line.split()[0] for line in lore("review").stdout.splitlines()[1::2]]
    assert reasons == ["conflict:", "duplicate:"]
