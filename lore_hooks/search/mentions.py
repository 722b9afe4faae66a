"""Which notes name the paths of a change."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks.search.corpus import Corpus
from lore_hooks.util import text

# A file name without its folder may mean another file.
BARE_NAME_STRENGTH = 0.7


class Mention(NamedTuple):
    strength: float
    # The path as the note spells it.
    spelling: str


def strongest(corpus: Corpus, paths: Sequence[str], *, folders: bool) -> dict[int, Mention]:
    """Each note's best mention of one of the paths. The more notes name a path, the weaker."""
    best: dict[int, Mention] = {}
    for path in paths:
        found = _of_path(corpus, text.from_file_name(path), folders)
        in_full = sum(mention.strength == 1 for mention in found.values())
        for rowid, mention in found.items():
            # A note with the whole path shares it only with the others that have it whole.
            sharing = len(found)
            if mention.strength == 1:
                sharing = in_full
            shared = mention._replace(strength=mention.strength / math.sqrt(sharing))
            best[rowid] = max(best.get(rowid, shared), shared)
    return best


def _of_path(corpus: Corpus, path: str, may_be_folder: bool) -> dict[int, Mention]:
    name = path.rpartition("/")[2]
    found: dict[int, Mention] = {}
    for rowid, spelling in corpus.mentions_of(name):
        is_its_end = f"/{path}".endswith(f"/{spelling}")
        is_absolute = "/" in path and spelling.endswith(f"/{path}")
        if not is_its_end and not is_absolute:
            continue
        mention = Mention(1.0, min(spelling, path, key=len))
        if spelling == name and name != path:
            mention = Mention(BARE_NAME_STRENGTH, name)
        found[rowid] = max(found.get(rowid, mention), mention)
    if may_be_folder and "." not in name[1:]:
        for rowid, spelling in corpus.mentions_below(path):
            found.setdefault(rowid, Mention(1.0, spelling))
    return found
