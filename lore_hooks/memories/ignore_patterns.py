"""Match the names of memories against regular expressions that a repository supplies.

A pattern can backtrack for years, and `re` has no time limit, so a child process does the work.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence

from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

MAX_SECONDS = 0.3
# After this many slow patterns, the rest are not tried.
MAX_SLOW_PATTERNS = 2
MAX_SHOWN = 80

# The child prints a line for each pattern: the names that match, or null if the pattern is invalid.
# It keeps its own time limit, because a hook's watchdog may end the parent first.
_PROGRAM = """
import faulthandler, json, re, sys
seconds, patterns, names = json.load(sys.stdin)
faulthandler.dump_traceback_later(seconds, exit=True)
for pattern in patterns:
    try:
        matched = list(filter(re.compile(pattern).fullmatch, names))
    except Exception:
        matched = None
    print(json.dumps(matched), flush=True)
"""


def matching(
    patterns: Sequence[str], names: Sequence[str], warn: Callable[[str], None]
) -> set[str]:
    """Return the names that a pattern matches in full. Warn about invalid or slow patterns."""
    found: set[str] = set()
    pending = list(patterns)
    for _ in range(MAX_SLOW_PATTERNS):
        if not pending or not names:
            return found
        answers = _run(pending, names)
        for pattern, matched in zip(pending, answers, strict=False):
            if matched is None:
                warn(f"{_left_out(pattern)}: it is not a valid regular expression")
            found.update(matched or [])
        pending = pending[len(answers) :]
        if pending:
            warn(f"{_left_out(pending.pop(0))}: it takes too long to match")
    if pending:
        warn(f"{_left_out(pending[0])} and any after it: too many before it were slow")
    return found


def _left_out(pattern: str) -> str:
    return f"left out the ignore pattern {text.clip(pattern, MAX_SHOWN)!r}"


def _run(patterns: Sequence[str], names: Sequence[str]) -> list[list[str] | None]:
    """Return an answer for each pattern that was finished in time."""
    try:
        done = subprocess.run(
            # With -I, Python imports nothing from the working folder.
            [sys.executable, "-I", "-S", "-c", _PROGRAM],
            input=json.dumps([MAX_SECONDS, patterns, names]).encode(),
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise LoreError(f"the ignore patterns could not be applied: {error.strerror}") from None
    # What follows the last line end is empty, or was cut short.
    return [json.loads(line) for line in done.stdout.split(b"\n")[:-1]]
