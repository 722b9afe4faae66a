"""Find private keys, also when they are quoted, commented out or cut short."""

from collections.abc import Iterator

from lore_hooks.masking.matches import ELLIPSIS, Secret, compiled, looks_like_words

# The BEGIN line may be split over strings, or escaped for a URL.
_KEY_BEGINS = (
    r"-{4,5} ?BEGIN[^a-z-]{1,60}PRIVATE[^A-Za-z-]{1,20}KEY(?:(?: |%20)BLOCK)? ?-{4,5}"
    r"|Private-Lines: \d+"
)
_KEY_ENDS = r"-{4,5} ?END[^a-z-]{1,80}-{4,5}|Private-MAC: [0-9a-f]+"
_KEY_LINE = r"[A-Za-z0-9+/=%]{16,}"
_KEY_PART = f"(?P<end>{_KEY_ENDS})|{_KEY_LINE}"
# What may stand between the lines of a key without being prose: its headers, and escapes.
_KEY_FILLER = r"(?:Proc-Type|DEK-Info|Version|Comment|Hash|Charset): [^\n\\]*|\\[nrt]"
_KEY_LAST_LINE = r"(?:\\{1,4}[nrt]|REM |[^A-Za-z0-9]){1,40}([A-Za-z0-9+/]{2,15}=*)(?![\w+/])"
_MAX_KEY_GAP = 500
# A run of random characters this long is a line of the key, whatever code stands before it.
_FULL_KEY_LINE = 40
_MAX_WORDS_IN_KEY_GAP = 2


def find_keys(text: str) -> Iterator[Secret]:
    """Yield the private keys in the text, last first."""
    limit = len(text)
    for header in reversed(list(compiled(_KEY_BEGINS).finditer(text))):
        end = _private_key_end(text, header.end(), limit)
        if end > header.end():
            yield Secret(header.start(), end, "private key")
        limit = header.start()


def _private_key_end(text: str, start: int, limit: int) -> int:
    """Return the end of the key whose header ends at `start`, or `start` if no key follows."""
    last_line_end = start
    end = start  # Without an END line, the key ends where prose begins.
    gap = ""
    for part in compiled(_KEY_PART).finditer(text, start, limit):
        if part.start() - last_line_end > _MAX_KEY_GAP:
            break
        if part["end"]:
            if last_line_end > start:
                return part.end()
            break
        if looks_like_words(part[0]) or compiled("[0-9a-f]+").fullmatch(part[0]):
            continue
        before = text[last_line_end : part.start()]
        if end == last_line_end and (len(part[0]) >= _FULL_KEY_LINE or not _is_prose(before)):
            end = part.end()
            gap = before
        last_line_end = part.end()

    # The last line is short, but has the same prefix as the line before it.
    if gap and _with_digits_zeroed(text[end : end + len(gap)]) == _with_digits_zeroed(gap):
        last_line = compiled(r"[A-Za-z0-9+/]{2,15}=*").match(text, end + len(gap), limit)
        if last_line and (last_line[0].endswith("=") or not looks_like_words(last_line[0])):
            return last_line.end()
    short_line = compiled(_KEY_LAST_LINE).match(text, end, limit)
    if short_line and (short_line[1].endswith("=") or not looks_like_words(short_line[1])):
        is_cut = text.startswith(ELLIPSIS, short_line.end())
        if end > start or is_cut:
            return short_line.end()
    return end


def _is_prose(gap: str) -> bool:
    """Return whether the text between two lines of a key is prose.

    Comment signs, quotes, line numbers and a word such as `echo` do not count as prose.
    """
    rest = compiled(_KEY_FILLER).sub(" ", gap)
    return len(compiled("[A-Za-z]{2,}").findall(rest)) > _MAX_WORDS_IN_KEY_GAP


def _with_digits_zeroed(gap: str) -> str:
    return compiled(r"\d").sub("0", gap)
