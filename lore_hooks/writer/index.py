"""Edit `MEMORY.md`, keeping every line that is not the pointer in question."""

import os
import re
from collections.abc import Callable
from urllib.parse import quote

from lore_hooks import encoding, files, text
from lore_hooks.encoding import Document
from lore_hooks.errors import LoreError
from lore_hooks.stores import pointers
from lore_hooks.stores.store import Store
from lore_hooks.writer.paths import check_contained

MAX_HOOK = 150
MAX_ATTEMPTS = 10

# Lines without their ends go in, and come out.
Edit = Callable[[list[str]], list[str]]


def pointer_line(title: str, file_name: str, hook: str | None) -> str:
    title = re.sub(r"([\[\]\\])", r"\\\1", text.one_line(title))
    target = re.sub(r"[\s()<>%#]", lambda match: quote(match[0]), file_name)
    return f"- [{title}]({target})" + (f" — {_hook(hook)}" if hook else "")


def _hook(description: str) -> str:
    return text.clip(text.one_line(description), MAX_HOOK)


def with_pointer(lines: list[str], key: str, line: str, hook: str | None) -> list[str]:
    """Add `line`, or give the pointer that is there the new hook under its own title."""
    existing = next((pointer for pointer in pointers.find(lines) if pointer.key == key), None)
    if not existing:
        return [*lines, line]
    if not hook:
        return lines
    opening = existing.opening if existing.hook else existing.opening.rstrip(" -—–:") + " — "
    ending = " |" if opening.lstrip().startswith("|") else ""
    return [*lines[: existing.start], opening + _hook(hook) + ending, *lines[existing.end :]]


def without_pointer(lines: list[str], key: str) -> list[str]:
    gone = {at for p in pointers.find(lines) if p.key == key for at in range(p.start, p.end)}
    return [line for at, line in enumerate(lines) if at not in gone]


def check(store: Store) -> None:
    """Fail before anything is written if the index could not be edited."""
    path = pointers.index_path(store)
    check_contained(store, path)
    try:
        encoding.decode(data := files.read_if_present(path) or b"")
        Document.of(data)
    except ValueError:
        raise LoreError(f"{path} is not text, so nothing was changed. Mend it first.") from None


def edit(store: Store, change: Edit) -> None:
    path = pointers.index_path(store)
    for _ in range(MAX_ATTEMPTS):
        before = files.read_if_present(path) or b""
        document = Document.of(before)
        after = document.with_text("".join(line + "\n" for line in change(document.lines)))
        if after == before:
            return
        # Claude Code takes no lock of ours, so look again at the last moment.
        if files.replace(path, after, expected=before):
            if not after and not os.path.islink(path):
                os.unlink(path)
            return
    raise LoreError(f"{path} keeps changing. Try again when the other writer is done.")
