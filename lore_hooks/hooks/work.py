"""What surrounds a hook's work, once it is known that there is some."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from lore_hooks.hooks import backstop


@contextmanager
def begun() -> Iterator[None]:
    # A hook ends within seconds, and looking for garbage would take a tenth of its time.
    gc.disable()
    try:
        with backstop.armed():
            yield
    finally:
        gc.freeze()  # Spares Python a last collection at exit.
        gc.enable()
