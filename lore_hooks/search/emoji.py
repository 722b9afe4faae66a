"""Emoji, which a search takes for words. Reminders do not."""

import re

# A flag is two letters of a kind of its own. Skin tones, joiners and variation selectors are
# not in the pattern, so an emoji is the same with or without them.
_EMOJI = (
    "[\U0001f1e6-\U0001f1ff]{2}"
    "|[\u00a9\u00ae\u203c\u2049\u20e3\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf"
    "\u2934\u2935\u2b05-\u2b55\u3030\u303d\u3297\u3299"
    "\U0001f000-\U0001f1e5\U0001f200-\U0001f3fa\U0001f400-\U0001faff]"
)
# What may follow an emoji as a part of it.
MODIFIERS = "\ufe0e\ufe0f\u200d\U0001f3fb\U0001f3fc\U0001f3fd\U0001f3fe\U0001f3ff"


def find(text: str) -> list[str]:
    if text.isascii():
        return []
    return re.findall(_EMOJI, text)


def without(text: str) -> str:
    if text.isascii():
        return text
    return re.sub(_EMOJI, " ", text)
