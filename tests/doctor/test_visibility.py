from doctor_helpers import findings, indexed
from helpers import (
    lore,
    write,
    write_memory,
)


def test_invisible(store):
    for name in ("late", "blank", "long"):
        indexed(store, name)
    write(store / "blank.md", "\n" + (store / "blank.md").read_text())
    write(store / "long.md", "---\n" + "a: b\n" * 30 + "---\n")
    write_memory(store, "omitted")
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


def test_memory_that_is_switched_off(repo, store, home):
    indexed(store, "fact")
    path = write(home / ".claude/settings.json", '{"autoMemoryEnabled": false}')
    assert findings() == [("", f"switched off by autoMemoryEnabled in {path}")]
    assert "Nothing needs action" in lore("doctor").stdout
