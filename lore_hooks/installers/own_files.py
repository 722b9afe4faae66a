"""Tell the files that lore made in its folders from those that somebody else put there.

The lists cover every release. Add each new kind of file, or `uninstall --purge` will leave it.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lore_hooks.mirror.location import MIRROR_NAME
from lore_hooks.util import dirs, files

_ID = "[0-9a-f]{16}"
_DAMAGED = r"(\.damaged-\d+)?"
_JOURNAL = "(-journal)?"
_MODEL = "models/(granite-embedding-107m-multilingual|paraphrase-multilingual-MiniLM-L12-v2)"
_CLONE = rf"sync/{_ID}\.(git|partial)"
_SAVING = rf"saved/({_ID}|.*-[0-9a-f]{{8}})/\d{{8}}T\d{{6}}Z-[0-9a-f]{{6}}"
_TEMPORARY = re.escape(files.TEMPORARY_PREFIX) + ".*"

# Each pattern has a regular expression for each part of a path. `**` is any run of folders.
_CACHE = [
    MIRROR_NAME.pattern + _JOURNAL,
    rf"{_ID}\.vectors\.v\d+\.sqlite3{_JOURNAL}",
    r"idle/\d+",
    rf"models/{_ID}\.vocabulary\.v\d+\.npy",
    rf"{_MODEL}/(config\.json|tokenizer\.json|model\.safetensors)",
    rf"{_MODEL}/1_Pooling/config\.json",
    rf"{_MODEL}/\.cache/huggingface/**/.*",
    rf"{_CLONE}/([A-Z_]*HEAD|config|description|index|packed-refs|shallow|gc\.(log|pid))(\.lock)?",
    rf"{_CLONE}/fast_import_crash_\d+",
    rf"{_CLONE}/(objects|refs|reftable|info|logs|branches|hooks)/**/.*",
]
_CONFIG = [r"config\.toml"]
_STATE = [
    r"footprint\.json",
    "history-notice",
    rf"projects\.toml{_DAMAGED}",
    rf"projects/{_ID}/(clock|cues|mutes|reminders|reviews|sync)\.json{_DAMAGED}",
    rf"history/{_ID}/(seen|deleted|versions\.sqlite3{_DAMAGED}{_JOURNAL})",
    r"conversations/for\..*\.(json|prompt)",
    rf"{_SAVING}/**/.*\.[mM][dD]",
    # With the swap files and backups that an editor leaves beside a draft.
    rf"drafts/{_ID}/{_ID}/.*-[0-9a-f]{{6}}-[0-9a-f]{{8}}\.md.*",
]
_REPOSITORY = [
    r"config\.toml",
    r"(adopted|branches|checkouts|hooks|identity|made-folders|reminded|stores|sync)\.json",
    r"(seen|seen-piped|alarm-piped)\.json",
]


@dataclass
class Contents:
    own_files: list[Path] = field(default_factory=list)
    own_folders: list[Path] = field(default_factory=list)
    # What lore did not make. A folder stands for all that is in it.
    foreign: list[Path] = field(default_factory=list)
    # Links in the place of one of lore's files or folders, whose data is then somewhere else.
    links: list[Path] = field(default_factory=list)


def contents(folder: Path) -> Contents:
    """Sort what is in one of lore's folders by who made it. No link is followed."""
    # The XDG variables may all name the same folder.
    kinds = [(dirs.cache(), _CACHE), (dirs.config(), _CONFIG), (dirs.state(), _STATE)]
    patterns = [pattern for place, own in kinds if place == folder for pattern in own]
    found = Contents()
    _sort(folder, [pattern.split("/") for pattern in patterns or _REPOSITORY], found)
    return found


def _sort(folder: Path, patterns: Sequence[list[str]], found: Contents) -> None:
    found.own_folders.append(folder)
    for path in sorted(folder.iterdir()):
        rests = [rest for pattern in patterns for rest in _after(path.name, pattern)]
        below = [rest for rest in rests if rest]
        if os.path.islink(path):
            (found.links if rests else found.foreign).append(path)
        elif path.is_dir() and below:
            _sort(path, below, found)
        elif path.is_file() and ([] in rests or re.fullmatch(_TEMPORARY, path.name)):
            found.own_files.append(path)
        else:
            found.foreign.append(path)


def _after(name: str, pattern: list[str]) -> list[list[str]]:
    """Return what may be left of the pattern once it has matched this name."""
    if pattern[0] == "**":
        return [pattern, *_after(name, pattern[1:])]
    return [pattern[1:]] if re.fullmatch(pattern[0], name, re.DOTALL) else []
