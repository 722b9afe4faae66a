"""Find exact evidence, which brings a memory up whatever its score.

Each test here looks at one memory and one piece of the change. So no message, prompt or other
memory can take such evidence away.
"""

import re
from collections.abc import Iterator, Mapping

from lore_hooks.search import globs, reasons, terms
from lore_hooks.search.change import Change
from lore_hooks.search.corpus import Corpus
from lore_hooks.search.reasons import Reason
from lore_hooks.search.signals import Comparison, cue_words_in
from lore_hooks.search.terms import STOP_WORDS
from lore_hooks.state.cues import Cues
from lore_hooks.util import text

# A path in this many first characters of a memory is its subject. A later one is often an aside.
OPENING_LENGTH = 150
# A memory quotes an error if it has this many of its telling words in a row.
QUOTED_WORDS = 3
# What countless unrelated failures print.
_COMMON_ERRORS = re.compile(
    "no such file or directory|command not found|most recent call last|short test summary info"
    "|(?:exit(?:ed)?|failed) with (?:exit )?(?:code|status)|non-zero exit (?:code|status)",
    re.IGNORECASE,
)


def pinned(corpus: Corpus, change: Change) -> dict[int, Reason]:
    """Return a reason for each memory whose own `paths` match the change."""
    paths = [*change.paths, *change.further_paths]
    found: dict[int, Reason] = {}
    for rowid, glob in corpus.listed_paths():
        matching = globs.matching(glob, paths)
        if matching:
            found.setdefault(rowid, _listed_path_reason(glob, text.encodable(matching[0])))
        elif any(globs.is_inside(glob, folder) for folder in change.named):
            found.setdefault(rowid, _listed_path_reason(glob, glob))
    return found


def find(corpus: Corpus, comparison: Comparison) -> dict[int, Reason]:
    """Return a reason for each memory with other exact evidence. A later test's reason wins."""
    change, cues = comparison.change, comparison.cues
    found = {
        rowid: Reason(f"the request names {word}, which it warns about", word)
        for rowid, word in cue_words_in(change.about, cues).items()
    }
    found |= _only_cue_path(change, cues)
    found |= _opening_with_path(corpus, comparison)
    for rowid, match in comparison.cue_matches.items():
        if any(word.is_in_its_file for word in match.words):
            found[rowid] = reasons.cue_word_reason(match.words, change)
    if change.is_command:
        for rowid, word in cue_words_in(change.lines, cues).items():
            found[rowid] = Reason(f"runs {word}, which it warns about", word)
    for quote in dict.fromkeys(_quotes(change.error)):
        for rowid in corpus.with_exact_phrase(quote):
            found[rowid] = Reason("quotes the error", quote)
    return found


def _listed_path_reason(glob: str, path: str) -> Reason:
    if glob == path:
        return Reason(f"lists {path} in its paths", path)
    return Reason(f"lists {glob} in its paths, which matches {path}", path)


def _only_cue_path(change: Change, cues: Mapping[int, Cues]) -> dict[int, Reason]:
    """Return the memories whose cues have a single path, which is a file that was named."""
    return {
        rowid: Reason(f"applies to {one.paths[0]}", one.paths[0])
        for rowid, one in cues.items()
        if len(one.paths) == 1 and one.paths[0] in change.named
    }


def _opening_with_path(corpus: Corpus, comparison: Comparison) -> dict[int, Reason]:
    """Return the memories whose description or opening has the whole path of a changed file.

    A file at the root does not count, because `README.md` may mean any file of that name.
    """
    paths = {text.from_file_name(path) for path in comparison.change.paths if "/" in path}
    found = {}
    for rowid, opening in corpus.openings(comparison.mentions, OPENING_LENGTH).items():
        if shared := paths & terms.paths(opening):
            found[rowid] = Reason(f"mentions {min(shared)}", min(shared))
    return found


def _quotes(error: str) -> Iterator[str]:
    """Yield the runs of words in a command's output that only a memory about it would have."""
    for part in re.split(r"\n|: | [(\[]", _COMMON_ERRORS.sub("\n", error)):
        # A path in a traceback says where the error was, and not what it was.
        prose = [word for word in part.split() if "/" not in word and "\\" not in word]
        words, _ = terms.words(" ".join(prose))
        telling = [at for at, word in enumerate(words) if word not in STOP_WORDS and word.isalpha()]
        for first, last in zip(telling, telling[QUOTED_WORDS - 1 :], strict=False):
            yield " ".join(words[first : last + 1])
        # A message may be as short as "database is locked".
        if len(telling) == QUOTED_WORDS - 1 and len(words) >= QUOTED_WORDS:
            yield " ".join(words)
