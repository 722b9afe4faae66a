"""`[[links]]` that lead to no memory."""

import re
from collections.abc import Iterator, Sequence

from lore_hooks import masking
from lore_hooks.doctor.finding import Finding
from lore_hooks.memories.memory import HISTORY, INDEX, Memory

_FENCED = r"(?ms)^[ \t>]*(`{3,}(?=[^`\n]*$)|~{3,}).*?(?:^[ \t>]*\1|\Z)"
_INDENTED = r"\n\n(?:(?: {4}|\t)(?![ \t]*[-*+] ).*\n?)+"
_INLINE = r"(?<!`)(`{1,3})(?!`)(?:[^\n]|\n(?!\n)){1,500}?\1"
# A name begins and ends with a letter or a digit, unlike `[[ -f x ]]` and `[[:alpha:]]`.
_LINK = r"(?<![\w\]\\])\[\[(\w(?:[\w ./:-]{0,200}\w)?)(?:[|#][^\[\]\n]{0,200})?\]\]"


def dead(memories: Sequence[Memory]) -> Iterator[Finding]:
    known: set[str] = set()
    for one in memories:
        known.update(map(_loose, (one.id, one.key, one.stem, one.name)))
    for one in memories:
        # The index's links are checked with the index.
        if "[[" not in one.content or one.memory_type in (HISTORY, INDEX):
            continue
        for name in _linked_names(one.content):
            if _loose(name) not in known:
                yield Finding(
                    "link",
                    "a link leads to no memory, perhaps to one that is yet to be written",
                    "",
                    one.file_path,
                    masking.mask(f"[[{name}]]"),
                    needs_action=False,
                )


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", name.strip().casefold()).removesuffix(".md")


def _linked_names(content: str) -> list[str]:
    for code in (_FENCED, _INDENTED, _INLINE):
        content = re.sub(code, " ", content)
    return list(dict.fromkeys(re.findall(_LINK, content)))
