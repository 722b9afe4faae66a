from doctor_helpers import findings, indexed

from lore_hooks import recall
from lore_hooks.doctor import contents
from lore_hooks.project import open_project

TEXT = " ".join(f"word{number}" for number in range(40))


def test_twins_are_named(store):
    indexed(store, "a", TEXT)
    indexed(store, "b", TEXT.upper() + ", and more.")
    indexed(store, "half", TEXT[: len(TEXT) // 2])
    indexed(store, "short", "Use tabs here.")
    indexed(store, "short-too", "Use tabs here.")
    assert findings() == [(str(store / "b.md"), "95% the same as a.md")]


def test_each_of_many_like_memories_meets_only_a_few(repo, store, monkeypatch):
    indexed(store, "a", TEXT)
    (one,) = recall.memories(open_project(repo))
    met = []

    class Votes(contents.Counter):
        def most_common(self, count):
            met.append(len(self))
            return super().most_common(count)

    monkeypatch.setattr(contents, "Counter", Votes)
    notes = [one._replace(id=f"claude-code:n{number}") for number in range(100)]
    assert len(list(contents.find_duplicates(notes))) == 99
    assert max(met) == contents.MAX_BUCKET_SIZE
