"""Find the files that a shell command or a prompt names. Nothing is run or expanded."""

import os
import re

from lore_hooks import masking
from lore_hooks.util import system

MAX_WORDS = 300
MAX_FILES = 50

# Quoted text is one word. Brackets may be part of a path, as in `app/[id]/page.tsx`.
_WORD = r"""'[^'\n]{1,300}'|"[^"\n]{1,300}"|(?:\\ |[^\s'"`;|&<>()=,])+"""
_BARE_WORD = r"""[^\s'"`;|&<>()=,]+"""
_SHOW = r"\blore +show +([^\n;|&)`]{1,300})"
_PRINTS = r"\b(?:cat|bat|sed|head|tail|nl|less|more|Get-Content)\s"
_COLON = re.compile(":")
if system.IS_WINDOWS:
    # A drive's is part of the path.
    _COLON = re.compile(r"(?<!\b[A-Za-z]):|:(?![/\\])")


def _words(text: str) -> list[str]:
    """Quoted text may be a path with spaces, or a whole command, so it is read both ways."""
    found = [word.strip("'\"").replace("\\ ", " ") for word in re.findall(_WORD, text)]
    found += re.findall(_BARE_WORD, _COLON.sub(" ", text))
    # Where there are too many, those that look like paths are kept.
    found.sort(key=lambda word: "/" not in word and "." not in word)
    return list(dict.fromkeys(found))[:MAX_WORDS]


def _full(word: str, folder: str) -> str:
    if word.startswith("~/"):
        return os.path.expanduser(word)
    return os.path.join(folder, system.from_shell(word))


def folder_after(command: str, folder: str) -> str:
    """Only the first `cd` is followed."""
    match = re.search(r"""\bcd +('[^'\n]+'|"[^"\n]+"|[^\s;&|]+)""", command)
    if not match:
        return folder
    return _full(match[1].strip("'\""), folder)


def prints_files(command: str) -> bool:
    return bool(re.search(_PRINTS, command))


def files(command: str, folder: str) -> list[str]:
    """The files that exist, before or after a `cd`."""
    folders = dict.fromkeys([folder, folder_after(command, folder)])
    found = []
    for word in _words(command):
        for start in folders:
            if os.path.isfile(_full(word, start)):
                found.append(_full(word, start))
    return list(dict.fromkeys(found))[:MAX_FILES]


def paths_in_prose(prompt: str, folder: str) -> list[str]:
    """The words that look like paths, and exist or have both a folder and an extension."""
    found = []
    masked = masking.mask(prompt)
    for word in _words(prompt):
        # Cut out of its URL, `password@host/a.json` looks like a path and could not be masked.
        if masked != prompt and masking.mask(word) not in masked:
            continue
        drive, rest = os.path.splitdrive(system.with_slashes(word.lstrip("@")))
        path = drive + rest.rstrip(".!?").partition(":")[0].partition("#")[0]
        has_folder = "/" in path.strip("/") or path.endswith("/")
        has_extension = "." in path.rpartition("/")[2]
        if not path.strip("./") or not (has_folder or has_extension):
            continue
        if os.path.exists(_full(path, folder)) or (has_folder and has_extension):
            found.append(_full(path, folder))
    return list(dict.fromkeys(found))[:MAX_FILES]


def shown_notes(command: str) -> list[str]:
    """The words given to `lore show`."""
    return _words(" ".join(re.findall(_SHOW, command)))
