"""For the tests of the doctor and of adopting."""

import json

from helpers import lore, write_memory


def findings(kind=None, **options):
    done = lore("doctor", "--format", "json", status=None, **options)
    found = json.loads(done.stdout)["findings"]
    assert done.returncode == any(one["needs_action"] for one in found)
    return [(one["file"], one["detail"]) for one in found if kind in (None, one["kind"])]


def indexed(store, name, body="A fact."):
    with (write_memory(store, name, body).parent / "MEMORY.md").open("a") as index:
        index.write(f"- [{name}]({name}.md) — the hook\n")
