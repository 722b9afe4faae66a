"""Find the files that a shell command or a prompt names. Nothing is run or expanded."""

import os
import re

MAX_WORDS = 300
MAX_FILES = 50

# Quoted text is one word. Brackets may be part of a path, as in `app/[id]/page.tsx`.
_WORD = r"""'[^'\n]{1,300}'|"[^"\n]{1,300}"|(?:\\ |[^\s'"`;|&<>()=,])+"""
_BARE_WORD = r"""[^\s'"`;|&<>()=,]+"""
_SHOW = r"""\blore +show +('[^'\n]{1,300}'|"[^"\n]{1,300}"|[^\s;|&]{1,300})"""


def _words(text: str) -> list[str]:
    """Quoted text may be a path with spaces, or a whole command, so it is read both ways."""
    found = [word.strip("'\"").replace("\\ ", " ") for word in re.findall(_WORD, text)]
    found += re.findall(_BARE_WORD, text)
    return list(dict.fromkeys(found))[:MAX_WORDS]


def _full(word: str, folder: str) -> str:
    if word.startswith("~/"):
        return os.path.expanduser(word)
    return os.path.join(folder, word)


def files(command: str, folder: str) -> list[str]:
    """The files that exist. `cd` is not followed, but its folder is tried as well."""
    folders = [folder]
    for target in re.findall(r"\bcd +([^\s;&|]+)", command)[:1]:
        folders.append(_full(target.strip("'\""), folder))
    found = []
    for word in _words(command):
        for start in folders:
            if os.path.isfile(_full(word, start)):
                found.append(_full(word, start))
    return list(dict.fromkeys(found))[:MAX_FILES]


def paths_in_prose(prompt: str, folder: str) -> list[str]:
    """The words that look like paths, and exist or have both a folder and an extension."""
    found = []
    for word in _words(prompt):
        path = word.lstrip("@").rstrip(".!?").partition(":")[0].partition("#")[0]
        has_folder = "/" in path.strip("/") or path.endswith("/")
        has_extension = "." in path.rpartition("/")[2]
        if not path.strip("./") or not (has_folder or has_extension):
            continue
        if os.path.exists(_full(path, folder)) or (has_folder and has_extension):
            found.append(_full(path, folder))
    return list(dict.fromkeys(found))[:MAX_FILES]


def shown_notes(command: str) -> list[str]:
    """The names given to `lore show`."""
    return [name.strip("'\"") for name in re.findall(_SHOW, command)]
