"""Tell linear work from worse, whatever the machine's speed: by how its cost grows."""

import gc
import random
import time
from contextlib import suppress

SMALL = 4_000
FACTOR = 8
# Eight times the text costs a linear parser 8 times as much, and a quadratic one 64 times.
MAX_GROWTH = 24
ATTEMPTS = 3


def near_matches(pieces, count, seed=0):
    """Pairs of an opening and a unit to repeat: each piece alone, then seeded mixtures."""
    chosen = random.Random(seed)
    found = [("", piece) for piece in pieces]
    for _ in range(count):
        opening = "".join(chosen.choices(pieces, k=chosen.randint(0, 3)))
        unit = "".join(chosen.choices(pieces, k=chosen.randint(1, 3)))
        found.append((opening, unit))
    return found


def _cost(parse, text):
    """This thread's processor time, which other programs on the machine do not add to."""
    gc.disable()
    started = time.thread_time()
    try:
        with suppress(ValueError):  # Refusing the text is an answer too.
            parse(text)
        return time.thread_time() - started
    finally:
        gc.enable()


def _growth(parse, opening, unit, ending, size):
    small = opening + unit * (size // len(unit)) + ending
    large = opening + unit * (FACTOR * size // len(unit)) + ending
    return _cost(parse, large) / max(_cost(parse, small), 1e-6)


def assert_linear(parse, opening, unit, ending="", size=SMALL):
    """Fail if `parse` grows faster than the number of times that `unit` is repeated."""
    for _ in range(ATTEMPTS):
        growth = _growth(parse, opening, unit, ending, size)
        if growth < MAX_GROWTH:
            return
        size *= 2  # A cost that is bounded, but steep at first, levels out.
    raise AssertionError(f"{opening!r} + {unit!r} * n + {ending!r} grew {growth:.0f} times")
