"""Memories and indexes that are not saved as UTF-8."""

from collections.abc import Iterable, Iterator

from lore_hooks.doctor.finding import Finding
from lore_hooks.util import encoding, files


def find(paths: Iterable[str]) -> Iterator[Finding]:
    """Yield a finding for each of the files that is text, but not UTF-8."""
    for path in paths:
        try:
            codec = encoding.codec_of(files.read(path))
        except (OSError, ValueError):
            continue  # The refresh has reported it.
        if codec != encoding.UTF_8:
            yield Finding(
                "encoding",
                "a file is not UTF-8, so agents and lore may misread some of its characters",
                "Open it in an editor, correct any garbled characters, and save it as UTF-8.",
                path,
                f"read as {codec}",
                needs_action=False,
            )
