from helpers import write_memory

from lore_hooks import agents, recall
from lore_hooks.cli import render
from lore_hooks.memories.store import Store
from lore_hooks.project import open_project


def test_a_linked_copy_is_hidden_while_the_original_is_there(store, tmp_path, monkeypatch):
    stores = [Store("claude-code", store, ""), Store("linked", tmp_path / "team", "", "team")]
    monkeypatch.setattr(agents, "find_stores", lambda project: stores)

    def ids():
        return [memory.id for memory in recall.memories(open_project())]

    write_memory(tmp_path / "team", "a")
    assert "from team" in next(render.memory_details(recall.memories(open_project())[0]))
    original = write_memory(store, "a")
    assert ids() == ["claude-code:a"]
    original.unlink()
    assert ids() == ["linked@team:a"]
    write_memory(store, "a", "Another fact.")
    assert ids() == ["claude-code:a", "linked@team:a"]
