from helpers import mirrors, write_memory

from lore_hooks import recall
from lore_hooks.project import open_project
from lore_hooks.search.change import Change, Edit


def score():
    change = Change(["a.py"], [Edit("a.py", "drain the pool")], named=["a.py"])
    (found,) = recall.relevant(open_project(), lambda: change)
    return found.score


def test_a_store_that_has_grown_scores_as_a_fresh_mirror_does(store):
    write_memory(store, "pool", "Drain the pool in a.py before a deploy of the service.")
    score()
    for number in range(5):
        write_memory(store, f"n{number}", "A deploy of the service.")
    grown = score()
    mirrors()[0].unlink()
    assert score() == grown
