from hypothesis import given
from hypothesis import strategies as st

from lore_hooks.recall.budget import LEFT_OUT, Group, choose_levels

SIZES = st.lists(st.lists(st.integers(0, 50), min_size=1, max_size=3), max_size=8)


@given(st.lists(st.builds(Group, st.integers(1, 5), SIZES), max_size=4), st.integers(0, 300))
def test_never_takes_more_than_the_room(groups, room):
    used = sum(
        sizes[level]
        for group, levels in zip(groups, choose_levels(groups, room), strict=True)
        for sizes, level in zip(group.sizes, levels, strict=True)
        if level != LEFT_OUT
    )
    assert used <= room


def test_shares_by_weight_and_passes_on_what_a_group_does_not_need():
    groups = [Group(2, [[10]] * 20), Group(1, [[10]] * 20), Group(9, [[10]])]
    assert [levels.count(0) for levels in choose_levels(groups, 100)] == [6, 3, 1]


def test_every_item_gets_its_first_level_before_any_gets_its_second():
    assert choose_levels([Group(9, [[10, 20], [10, 20]]), Group(1, [[10]])], 40) == [[1, 0], [0]]
