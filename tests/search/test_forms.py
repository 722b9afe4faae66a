import pytest
from helpers import write_memory

from lore_hooks import recall
from lore_hooks.project import open_project


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("pinning", "pinned"),
        ("retry", "retries"),
        ("settings", "setting"),
        ("generalization", "general"),
        ("configurações", "configuração"),
        ("миграцию", "миграции"),
        ("C++", "C++"),
        # The stemmer takes the last two bytes of this letter for a doubled consonant.
        ("aतing", "aतing"),
    ],
)
def test_the_form_that_is_found_is_highlighted(store, typed, written):
    write_memory(store, "one", f"About {written} here.")
    (hit,) = recall.search(open_project(), typed, 10).hits
    snippet = hit.snippet
    assert [snippet.text[start:end] for start, end in snippet.highlights] == [written]
