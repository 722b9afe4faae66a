from lore_hooks.search import matching
from lore_hooks.search.matching import Results


def words(coverage, guesses=None):
    rowids = sorted(coverage, key=coverage.get, reverse=True)
    weak = {rowid for rowid in rowids if coverage[rowid] < 0.45}
    return Results(rowids, dict.fromkeys(rowids, 1), coverage, weak, guesses or {}, [])


def store(closest, others=0.55):
    """Fifty memories about as close as each other, and memory 0."""
    return {rowid: others + rowid % 5 / 100 for rowid in range(1, 51)} | {0: closest}


def test_a_memory_that_stands_out_by_meaning_is_an_answer():
    fused = matching.fuse(words({}), store(0.75), None)
    assert fused.rowids[0] == 0
    assert fused.weak == set(fused.rowids[1:])
    assert len(fused.weak) == matching.MAX_WEAK_FUSED


def test_the_closest_memory_is_weak_unless_it_is_both_close_and_ahead():
    for cosines in (store(0.75, others=0.7), store(0.5, others=0.2)):
        fused = matching.fuse(words({}), cosines, None)
        assert fused.rowids[0] == 0
        assert fused.weak == set(fused.rowids)


def test_a_partial_match_of_words_is_weak_if_its_meaning_is_far():
    assert 0 in matching.fuse(words({0: 0.7}), store(0.57), None).weak
    assert 0 not in matching.fuse(words({0: 0.7}), store(0.6), None).weak
    assert 0 not in matching.fuse(words({0: 0.9}), store(0.57), None).weak


def test_a_memory_without_a_vector_is_judged_by_its_words():
    fused = matching.fuse(words({99: 0.5}), store(0.57), None)
    assert 99 in set(fused.rowids) - fused.weak


def test_a_filter_holds_for_hits_by_meaning():
    assert matching.fuse(words({}), store(0.75), {4}).rowids == [4]


def test_a_corrected_word_does_not_settle_a_search():
    assert matching.is_settled(words({0: 1}))
    assert not matching.is_settled(words({0: 1}, guesses={"gift": ["git"]}))
    assert not matching.is_settled(words({0: 0.5}))


def test_a_doubtful_match_counts_for_more_than_none():
    assert matching.fuse(words({0: 0}), store(0.58), None).rowids[0] == 0
