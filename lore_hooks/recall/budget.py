"""Share a page of limited size among several groups of items, each of which has several lengths."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

# The level of an item that got no room.
LEFT_OUT = -1


class Group(NamedTuple):
    """Items that compete with other groups for room."""

    # While all groups want more, the room is shared in proportion to their weights.
    weight: int
    # For each item, most important first, its size at each level of detail, from the shortest.
    # A size of 0 makes an item wait for the next level.
    sizes: Sequence[Sequence[int]]


def choose_levels(groups: Sequence[Group], room: int) -> list[list[int]]:
    """Return the level of detail of each item in each group, or LEFT_OUT.

    Every item is offered its first level before any is offered its second, and so on.
    """
    levels = [[LEFT_OUT] * len(group.sizes) for group in groups]
    deepest = max((len(sizes) for group in groups for sizes in group.sizes), default=0)
    for level in range(deepest):
        waiting = {
            number: deque(at for at, reached in enumerate(own) if reached == level - 1)
            for number, own in enumerate(levels)
        }
        spent = [0] * len(groups)
        while turns := [number for number in waiting if waiting[number]]:
            number = min(turns, key=lambda one: spent[one] / groups[one].weight)
            at = waiting[number].popleft()
            sizes = groups[number].sizes[at]
            if level >= len(sizes):
                continue
            growth = sizes[level] - (sizes[level - 1] if level else 0)
            if growth <= room:
                room -= growth
                spent[number] += growth
                levels[number][at] = level
    for group, own in zip(groups, levels, strict=True):
        for at, level in enumerate(own):
            if level != LEFT_OUT and not group.sizes[at][level]:
                own[at] = LEFT_OUT
    return levels
