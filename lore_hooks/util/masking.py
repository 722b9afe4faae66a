"""Find and hide keys and tokens of the well-known shapes.

All of it is linear in the text. A pattern is compiled only once the text holds a fragment that
it needs, because compiling costs far more than masking a line.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lore_hooks.util import secret_shapes

MASK_OPENING = "[lore masked:"

# A shortened line ends in this, and can hold the first part of a secret.
_ELLIPSIS = "…"
_CUT_KEY = r"[\w.+/=~-]{4,150}(?=…)"
_SHORTEST_KEY = 15
# A prefix of this length means a key even in the middle of a word.
_LONG_PREFIX = 6

# Such as "token", "HTTP2", "readFile", "OAuth", "2026", "k8s" and "xxxx".
_WORD = (
    r"(?:[a-z]{1,15}|[A-Z]{1,12})\d{0,3}"
    r"|(?:[a-z]{2,15}|[A-Z]{1,5}(?=[A-Z][a-z]{3}))?(?:[A-Z][a-z]{2,15}){1,8}\d{0,3}"
    r"|\d{1,8}|[a-z]{1,4}\d\d?[a-z]{1,5}|[xX]+"
)
_PLACEHOLDER = (
    r"(?i:(?:my|your|db)?[_-]?(?:pass(?:word|wd)?|secret|token|postgres)|[\w-]{0,14}x{8,})"
    r"|\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|\$env:\w+|[$#]?\{.*\}|\$[{(].*|\{\{.*"
    r"|<.*>|\[.*\]|[<\[][A-Za-z_-]*|\[lore masked:.*|[*.xX…]+|%s|%\(\w+\)s|%[A-Z_]+%"
)

# A header too may be split over strings, or escaped for a URL.
_KEY_BEGINS = (
    r"-{4,5} ?BEGIN[^a-z-]{1,60}PRIVATE[^A-Za-z-]{1,20}KEY(?:(?: |%20)BLOCK)? ?-{4,5}"
    r"|Private-Lines: \d+"
)
_KEY_PART = r"(?P<end>-{4,5} ?END[^a-z-]{1,80}-{4,5}|Private-MAC: [0-9a-f]+)|[A-Za-z0-9+/=%]{16,}"
# What may stand between the lines of a key without being prose: its headers, and escapes.
_KEY_FILLER = r"(?:Proc-Type|DEK-Info|Version|Comment|Hash|Charset): [^\n\\]*|\\[nrt]"
_KEY_LAST_LINE = r"(?:\\{1,4}[nrt]|REM |[^A-Za-z0-9]){1,40}([A-Za-z0-9+/]{2,15}=*)(?![\w+/])"
_MAX_KEY_GAP = 500
# A run of random characters this long is a line of the key, whatever code stands before it.
_FULL_KEY_LINE = 40
_MAX_WORDS_IN_KEY_GAP = 2

_URL_LOGIN = r""":\\?/\\?/([^\s:/?#"`\[]{0,200}):((?:(?!://)[^\s"`])+)"""
# Up to the @ before the host. A later @ belongs to the path, unless no host came before it.
_URL_PASSWORD = r"[^@]*(?:@[^@/,]*(?=@))*(?:@[^@/,.:]*/[^@?=,]*[^@/](?=@))?(?=@)"

# After these, a port and a path with an @ in it are common.
_WEB_SCHEME = r"(?i)(?:https?|wss?|ftps?|git|ssh|docker|file|oci)\Z"

_CURL_COMMAND = r"\bcurl\b(?:\\\r?\n|\n(?=[ \t]*-)|.)*"
_CURL_LOGIN = (
    r"""[\s"'](?:--(?:proxy-)?user|-[a-zA-Z]{0,6}?[uU])(?:["'],|=)?(?:\s|\\\r?\n){0,20}"""
    r"""(?P<quote>\\?["'])?(?P<user>[^\s:+-][^\s:]{0,200}|):(?P<inner>["'])?"""
)

_AUTHORIZATION = (
    r"""(?i)authorization(?:[\\"',\s]{1,30}value[\\"' ]{0,3}[:=]"""
    r"""|[\\"'`*\] \t]{0,6}(?:=>|:=|[:=])|\\?["'],"""
    r"""|[\\"'`]{0,2}[ \t](?=[\\"'`]{0,2}(?:basic|bearer|token) ))"""
    r"""\**\s{0,20}(?:f?[\\"'`\[]{1,4}[ \t]{0,9})?"""
)
_SCHEME = (
    r"""(?i:basic|bearer|token) ?\\?\r?\n[ \t]{0,20}"""
    r"""|[A-Za-z][\w-]{0,30}(?:%20| ["'] ?\+ ?["']|[\\"'`]{0,2}[ \t]{1,9}[\\"'`]{0,2})"""
)
_CREDENTIALS = r"[\w+/~%-][\w.+/~%:|!=-]*(?<![.:!|])"
_PARAMETER = r"""[ ,]{0,3}(\w{1,40})=(?:\\?"([^"\\\n]{0,2000})\\?"|([^\s,"'`\\=][^\s,"'`\\]*))"""
_SECRET_PARAMETER = r"(?i).*(?:response|signature|sig|token|key|secret|password|mac)"
_BEARER = r"""(?i)bearer[`"'*:]{0,2}(?:\s{1,20}|%20)[\\`"']{0,2}([\w.~+/%|-]+(?<![.|])=*)"""


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """The cache in `re` is shared with everything else, and forgets."""
    return re.compile(pattern, re.ASCII)


def _is_words(value: str) -> bool:
    """Whether this reads as prose, a name or a path, which random characters hardly ever do."""
    word = _compiled(_WORD)
    return all(word.fullmatch(piece) for piece in _compiled("[A-Za-z0-9]+").findall(value))


def _is_placeholder(value: str) -> bool:
    return _compiled(_PLACEHOLDER).fullmatch(value) is not None


def _starts_word(text: str, start: int) -> bool:
    before = text[max(start - 6, 0) : start]
    if not before[-1:].isalnum() or not before[-1].isascii():
        return True
    escape = r"(?:\\[nrt]|%[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4}|\[[0-9;]{0,4}m)\Z"
    return _compiled(escape).search(before) is not None


def _keys_with_prefix(text: str, prefix: str, shape: secret_shapes.Shape) -> Iterator[Secret]:
    # Too many ordinary words start with "pat" or "SK" for a part of a key to be told from them.
    may_be_cut = _ELLIPSIS in text and (len(prefix) > 3 or not prefix.isalpha())
    start = text.find(prefix)
    while start != -1:
        position = start + len(prefix)
        if len(prefix) >= _LONG_PREFIX or _starts_word(text, start):
            rest = _compiled(shape.pattern).match(text, position)
            if may_be_cut and not rest:
                rest = _compiled(_CUT_KEY).match(text, position)
            if rest:
                # Words are skipped too, or each prefix among them would read them again.
                position = rest.end()
                if not _is_words(rest[0]):
                    yield Secret(start, position, shape.kind)
        start = text.find(prefix, position)


def _prefixed_keys(text: str) -> Iterator[Secret]:
    # Hundreds of prefixes are looked for, so first drop the words that cannot hold a key.
    words = {word for word in text.split() if len(word) >= _SHORTEST_KEY or _ELLIPSIS in word}
    if not words:
        return
    candidates = " ".join(words)
    for shape in secret_shapes.PREFIXED:
        for prefix in shape.fragments:
            if prefix in candidates:
                yield from _keys_with_prefix(text, prefix, shape)


def _other_keys(text: str) -> Iterator[Secret]:
    for shape in secret_shapes.OTHERS:
        for fragment in shape.fragments:
            if fragment in text:
                for match in _compiled(shape.pattern).finditer(text):
                    if match[1] and not _is_words(match[1]):
                        yield Secret(*match.span(1), shape.kind)
                break


def _is_prose(gap: str) -> bool:
    """Comment marks, quotes, line numbers and a word such as `echo` or `REM` are not."""
    rest = _compiled(_KEY_FILLER).sub(" ", gap)
    return len(_compiled("[A-Za-z]{2,}").findall(rest)) > _MAX_WORDS_IN_KEY_GAP


def _without_numbers(gap: str) -> str:
    return _compiled(r"\d").sub("0", gap)


def _private_key_end(text: str, start: int, limit: int) -> int:
    """Where the key ends whose header ends at `start`. That is `start` if no key follows."""
    last_line_end = start
    end = start  # Without an END line, the key ends where prose begins.
    gap = ""
    for part in _compiled(_KEY_PART).finditer(text, start, limit):
        if part.start() - last_line_end > _MAX_KEY_GAP:
            break
        if part["end"]:
            if last_line_end > start:
                return part.end()
            break
        if _is_words(part[0]) or _compiled("[0-9a-f]+").fullmatch(part[0]):
            continue
        before = text[last_line_end : part.start()]
        if end == last_line_end and (len(part[0]) >= _FULL_KEY_LINE or not _is_prose(before)):
            end = part.end()
            gap = before
        last_line_end = part.end()

    # The last line is short, but stands behind the same marks as the one before it.
    if gap and _without_numbers(text[end : end + len(gap)]) == _without_numbers(gap):
        last_line = _compiled(r"[A-Za-z0-9+/]{2,15}=*").match(text, end + len(gap), limit)
        if last_line and (last_line[0].endswith("=") or not _is_words(last_line[0])):
            return last_line.end()
    short_line = _compiled(_KEY_LAST_LINE).match(text, end, limit)
    if short_line and (short_line[1].endswith("=") or not _is_words(short_line[1])):
        is_cut = text.startswith(_ELLIPSIS, short_line.end())
        if end > start or is_cut:
            return short_line.end()
    return end


def _private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE" not in text and "Private-Lines" not in text:
        return
    limit = len(text)
    for header in reversed(list(_compiled(_KEY_BEGINS).finditer(text))):
        end = _private_key_end(text, header.end(), limit)
        if end > header.end():
            yield Secret(header.start(), end, "private key")
        limit = header.start()


def _is_address(scheme: str, user: str, password: str) -> bool:
    """Whether what looks like `user:password` is a host, and then a port or a path."""
    if user.startswith("git@"):
        return True
    if not _compiled(_WEB_SCHEME).search(scheme) and "=" not in password:
        return False
    port = _compiled(r"(?:\d{1,5}|port|PORT|\$\w+|\$?\{\w+\}|<\w+>)[/?#,;)']").match(password)
    if not port:
        return False
    is_host = user == "localhost" or ("." in user and "@" not in user)
    return is_host or _is_words(password)


def _url_passwords(text: str) -> Iterator[Secret]:
    if "://" not in text and ":\\/" not in text:
        return
    if "@" not in text and _ELLIPSIS not in text:
        return
    for login in _compiled(_URL_LOGIN).finditer(text):
        user, rest = login.groups()
        if "@" in rest:
            found = _compiled(_URL_PASSWORD).match(rest)
        else:
            found = _compiled(r"(?!\d{1,5}…)[^…]*(?=…)").match(rest)
        if not found or len(found[0]) < 3 or _is_placeholder(found[0]):
            continue
        is_image_tag = rest.startswith("@sha256:", found.end())
        scheme = text[max(login.start() - 10, 0) : login.start()]
        is_cut = "@" not in rest
        if is_cut:
            scheme = "http"  # Without the @, a port and a path are as likely after any scheme.
        if not is_image_tag and not _is_address(scheme, user, found[0]):
            yield Secret(login.start(2), login.start(2) + found.end(), "password in a URL")


def _curl_passwords(text: str, start: int, end: int) -> Iterator[Secret]:
    while True:
        login = _compiled(_CURL_LOGIN).search(text, start, end)
        if not login:
            return
        start = login.end()
        quote = login["inner"] or login["quote"]
        if quote:
            password = _compiled(rf"(?:(?!{re.escape(quote)}).)+").match(text, start, end)
        else:
            password = _compiled(r"""[^\s`"']+(?<![.,])""").match(text, start, end)

        if password:
            start = password.end()
            is_user_id = login["user"].isdigit() and password[0].isdigit()
            if not is_user_id and not _is_placeholder(password[0]):
                yield Secret(*password.span(), "credentials")
        elif not _is_words(login["user"]):
            # Some services take the key as the user's name, with no password.
            yield Secret(*login.span("user"), "credentials")


def _curl_logins(text: str) -> Iterator[Secret]:
    if "curl" in text:
        for command in _compiled(_CURL_COMMAND).finditer(text):
            yield from _curl_passwords(text, *command.span())


def _is_credentials(value: str, scheme: str) -> bool:
    if len(value) < 6 or _is_placeholder(value):
        return False
    if not _is_words(value):
        return True
    if scheme.startswith("basic") and ":" in value:
        return not _is_placeholder(value.partition(":")[2])
    # A chosen password can be a word and a number, but so can prose after any other word.
    if not scheme.startswith(("basic", "bearer", "token", "key", "api")):
        return False
    return _compiled(r"[a-z]\d").search(value) is not None


def _parameters(text: str, position: int) -> Iterator[re.Match[str]]:
    """The list of name=value that Digest, OAuth and AWS send."""
    while True:
        parameter = _compiled(_PARAMETER).match(text, position)
        # Base64 can end in = too.
        if not parameter or not _is_words(parameter[1]):
            return
        yield parameter
        position = parameter.end()


def _authorization_headers(text: str) -> Iterator[Secret]:
    position = 0
    while True:
        header = _compiled(_AUTHORIZATION).search(text, position)
        if not header:
            return
        position = header.end()

        scheme = ""
        first_word = _compiled(_SCHEME).match(text, position)
        if first_word and _is_words(first_word[0].removesuffix("%20")):
            scheme = first_word[0].lower()
            position = first_word.end()
        kind = "credentials"
        if scheme.startswith("bearer"):
            kind = "bearer token"

        parameters = list(_parameters(text, position))
        for parameter in parameters:
            group = parameter.lastindex or 0
            is_secret = _compiled(_SECRET_PARAMETER).fullmatch(parameter[1])
            if is_secret and _is_credentials(parameter[group], scheme):
                yield Secret(*parameter.span(group), kind)
            position = parameter.end()

        value = _compiled(_CREDENTIALS).match(text, position)
        if value and not parameters:
            if _is_credentials(value[0], scheme):
                yield Secret(*value.span(), kind)
            # Do not read it again, except that its last word may start the next header.
            position = max(position, value.end() - len("authorization="))


def _bearer_tokens(text: str) -> Iterator[Secret]:
    for match in _compiled(_BEARER).finditer(text):
        is_cut = text.startswith(_ELLIPSIS, match.end())
        if (len(match[1]) >= 16 or is_cut) and not _is_words(match[1]):
            yield Secret(*match.span(1), "bearer token")


def _matches(text: str) -> Iterator[Secret]:
    """Of two that start together, the earlier one here gives the kind."""
    yield from _private_keys(text)
    yield from _prefixed_keys(text)
    yield from _other_keys(text)
    yield from _url_passwords(text)
    yield from _curl_logins(text)
    lowered = text.lower()
    if "authorization" in lowered:
        yield from _authorization_headers(text)
    if "bearer" in lowered:
        yield from _bearer_tokens(text)


def find(text: str) -> list[Secret]:
    """The secrets in order, with overlapping ones merged."""
    found: list[Secret] = []
    for secret in sorted(_matches(text), key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = Secret(found[-1].start, max(found[-1].end, secret.end), found[-1].kind)
        else:
            found.append(secret)
    return found


def mask(text: str) -> str:
    pieces, position = [], 0
    for secret in find(text):
        pieces += [text[position : secret.start], f"{MASK_OPENING} {secret.kind}]"]
        position = secret.end
    return "".join(pieces) + text[position:]
