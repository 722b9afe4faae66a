"""Turn a memory file's text into a memory."""

import re

from lore_hooks import masking
from lore_hooks.memories import frontmatter, pointers, superseded
from lore_hooks.memories.memory import CORRECTION, INDEX
from lore_hooks.memories.rules import UNCLOSED
from lore_hooks.memories.store import ParsedMemory
from lore_hooks.util import text

MAX_GUESSED_LENGTH = 160

SENTENCE_END = r"(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])"


def parse(key: str, source: str, *, guess: bool = True) -> ParsedMemory | None:
    """Return the memory in a file's text, or None for an index that has no facts of its own.

    With `guess`, a file without frontmatter takes its name and description from its prose.
    """
    lines = source.split("\n")
    bounds = frontmatter.bounds(lines)
    fields = {}
    paths: tuple[str, ...] = ()
    rules = []
    body = lines
    if bounds:
        opening, closing = bounds
        fields = frontmatter.fields(lines[opening + 1 : closing])
        paths = frontmatter.path_globs(lines[opening + 1 : closing])
        rules = frontmatter.rule_values(lines[opening + 1 : closing])
        body = lines[closing + 1 :]
    elif frontmatter.has_rules(lines[: frontmatter.MAX_LINES]):
        rules = [UNCLOSED]
    kind = fields.get("metadata.type") or fields.get("type")
    if pointers.is_index_of_any_folder(key):
        if not pointers.own_facts(body):
            return None
        kind = INDEX
    content = trim("\n".join(body))
    if guess and not bounds:
        return from_prose(key, content)._replace(type=kind, rules=rules)
    if kind:
        kind = re.split(r"\s#", kind)[0].strip()  # Drop a YAML comment.
    return ParsedMemory(
        name=fields.get("name") or _stem(key),
        description=fields.get("description"),
        type=kind,
        content=content,
        origin=fields.get("metadata.originsessionid") or fields.get("originsessionid"),
        paths=paths,
        is_superseded=superseded.is_superseded(fields, content, is_correction=kind == CORRECTION),
        rules=rules,
    )


def from_prose(key: str, source: str) -> ParsedMemory:
    """Return a memory that is named by its first heading and described by its first sentence."""
    prose = _prose(source)
    heading = re.search(r"(?m)^#+[ \t]+(\S.*)", prose)
    name = heading[1].rstrip("# \t") if heading else ""
    return ParsedMemory(
        name=text.clip(name, MAX_GUESSED_LENGTH) or _stem(key),
        description=_first_sentence(prose),
        type=None,
        content=trim(source),
        is_description_guessed=True,
        is_superseded=superseded.is_superseded({}, source),
    )


def described(memory: ParsedMemory) -> ParsedMemory:
    """Return the memory, described by its first sentence if it has no description."""
    if memory.description:
        return memory
    sentence = _first_sentence(_prose(memory.content))
    return memory._replace(description=sentence, is_description_guessed=True)


def trim(body: str) -> str:
    """Return the body without the blank lines around it, keeping its first line's indent."""
    body = body.rstrip()
    blank = body[: len(body) - len(body.lstrip())]
    return body[blank.rfind("\n") + 1 :]


def _stem(key: str) -> str:
    return text.from_file_name(key.rpartition("/")[2])


def _prose(source: str) -> str:
    """Return the text without code blocks, and masked, since a secret cut short is not found."""
    return re.sub(r"(?ms)^```.*?(?:^```|\Z)", "", masking.mask(source))


def _first_sentence(prose: str) -> str | None:
    paragraph: list[str] = []
    previous = None
    for at, line in pointers.own_facts(prose.split("\n")).items():
        bullet = re.match(r"\s*(?:[-*+>]|\d+[.)])\s+", line)
        if paragraph and (bullet or previous != at - 1):
            break
        if bullet:
            line = line[bullet.end() :]
        paragraph.append(line.strip())
        previous = at
    sentence = re.split(SENTENCE_END, " ".join(paragraph), maxsplit=1)[0]
    return text.clip(sentence, MAX_GUESSED_LENGTH) or None
