"""Tell a store that was wiped from one whose memories were deleted on purpose."""

from pathlib import Path

from lore_hooks.memories import pointers
from lore_hooks.memories.pointers import INDEX_FILE
from lore_hooks.sync.merging import Files
from lore_hooks.util import encoding, text
from lore_hooks.util.errors import LoreError

# An index with no more facts than this may well have all of them reworded between two syncs.
FEW_FACTS = 2


def refuse(store: Path, base: Files, ours: Files, theirs: Files) -> None:
    """Stop if over half of the memories have gone or been emptied here, or the index has."""
    shared = _shared(base, theirs)
    # A memory that was renamed is not lost.
    texts = set(ours.values())
    lost = [name for name in _missing(base, ours, theirs) if base[name] not in texts]
    if 2 * len(lost) > len(shared):
        what = f"{len(lost)} of {text.count(len(shared), 'note')}"
    elif INDEX_FILE in theirs and _lost_index(base, ours):
        what = f"the text of {INDEX_FILE}"
    else:
        return
    raise LoreError(
        f"{what} went from {store}, which looks like an accident, so nothing was synced. "
        "`lore sync --restore` brings back what went, and `lore sync --force` deletes it on "
        "every machine."
    )


def undo(base: Files, ours: Files, theirs: Files) -> list[str]:
    """Change `base` so that the merge fetches back the missing memories, and return them."""
    missing = _missing(base, ours, theirs)
    emptied = {name for name in _shared(base, theirs) & ours.keys() if not ours[name].strip()}
    # Without a base, the index keeps the lines of both sides.
    for name in [*missing, INDEX_FILE]:
        base.pop(name, None)
    base.update({name: ours[name] for name in emptied})
    return missing


def _shared(base: Files, theirs: Files) -> set[str]:
    return (base.keys() & theirs.keys()) - {INDEX_FILE}


def _missing(base: Files, ours: Files, theirs: Files) -> list[str]:
    had_text = (name for name in _shared(base, theirs) if base[name].strip())
    return sorted(name for name in had_text if not ours.get(name, b"").strip())


def _lost_index(base: Files, ours: Files) -> bool:
    """Return whether the index was wiped, even if an agent has begun a new one since."""
    old, new = (encoding.decode(side.get(INDEX_FILE, b"")).split("\n") for side in (base, ours))
    if not ours:
        return any(map(str.strip, old))
    if not any(map(str.strip, new)) and any(f"{key}.md" in ours for key in pointers.listed(old)):
        return True
    facts = len(pointers.own_facts(old))
    if not facts or set(map(str.strip, old)) & set(map(str.strip, new)) - {""}:
        return False
    return facts > FEW_FACTS or not pointers.own_facts(new)
