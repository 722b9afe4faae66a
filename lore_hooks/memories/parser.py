"""Turn a memory file's text into a memory."""

import re

from lore_hooks import masking
from lore_hooks.memories import frontmatter, pointers
from lore_hooks.memories.memory import INDEX
from lore_hooks.memories.store import ParsedMemory
from lore_hooks.util import text

MAX_GUESSED_LENGTH = 160

_SENTENCE_END = r"(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])"


def parse(key: str, source: str, *, guess: bool = True) -> ParsedMemory | None:
    """Return the memory in a file's text, or None for an index that has no facts of its own.

    With `guess`, a file without frontmatter takes its name and description from its prose.
    """
    lines = source.split("\n")
    bounds = frontmatter.bounds(lines)
    fields = {}
    paths: tuple[str, ...] = ()
    body = lines
    if bounds:
        opening, closing = bounds
        fields = frontmatter.fields(lines[opening + 1 : closing])
        paths = frontmatter.path_globs(lines[opening + 1 : closing])
        body = lines[closing + 1 :]
    kind = fields.get("metadata.type") or fields.get("type")
    if pointers.is_index_of_any_folder(key):
        if not pointers.own_facts(body):
            return None
        kind = INDEX
    content = trim("\n".join(body))
    if guess and not bounds:
        guessed = from_prose(key, content)
        name = guessed.name
        description = guessed.description
    else:
        name = fields.get("name") or _stem(key)
        description = fields.get("description")
    if kind:
        kind = re.split(r"\s#", kind)[0].strip()  # Drop a YAML comment.
    return ParsedMemory(
        name=name,
        description=description,
        type=kind,
        content=content,
        origin=fields.get("metadata.originsessionid") or fields.get("originsessionid"),
        paths=paths,
    )


def from_prose(key: str, source: str) -> ParsedMemory:
    """Return a memory that is named by its first heading and described by its first sentence."""
    # Masked first, because a secret that is cut short can no longer be recognised.
    prose = re.sub(r"(?ms)^```.*?(?:^```|\Z)", "", masking.mask(source))
    heading = re.search(r"(?m)^#+[ \t]+(\S.*)", prose)
    name = heading[1].rstrip("# \t") if heading else ""
    sentence = _first_sentence(prose.split("\n"))
    return ParsedMemory(
        text.clip(name, MAX_GUESSED_LENGTH) or _stem(key),
        text.clip(sentence, MAX_GUESSED_LENGTH) or None,
        None,
        trim(source),
    )


def trim(body: str) -> str:
    """Return the body without the blank lines around it, keeping its first line's indent."""
    body = body.rstrip()
    blank = body[: len(body) - len(body.lstrip())]
    return body[blank.rfind("\n") + 1 :]


def _stem(key: str) -> str:
    return text.from_file_name(key.rpartition("/")[2])


def _first_sentence(lines: list[str]) -> str:
    paragraph: list[str] = []
    previous = None
    for at, line in pointers.own_facts(lines).items():
        bullet = re.match(r"\s*(?:[-*+>]|\d+[.)])\s+", line)
        if paragraph and (bullet or previous != at - 1):
            break
        if bullet:
            line = line[bullet.end() :]
        paragraph.append(line.strip())
        previous = at
    return re.split(_SENTENCE_END, " ".join(paragraph), maxsplit=1)[0]
