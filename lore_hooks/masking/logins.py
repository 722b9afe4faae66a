"""Find passwords and tokens in URLs, curl commands and `Authorization` headers."""

import re
from collections.abc import Iterator

from lore_hooks.masking.matches import ELLIPSIS, Secret, compiled, is_placeholder, looks_like_words

_URL_LOGIN = r""":\\?/\\?/([^\s:/?#"`\[]{0,200}):((?:(?!://)[^\s"`])+)"""
# Up to the @ before the host. A later @ belongs to the path, unless no host came before it.
_URL_PASSWORD = r"[^@]*(?:@[^@/,]*(?=@))*(?:@[^@/,.:]*/[^@?=,]*[^@/](?=@))?(?=@)"

# After these schemes, a port and a path with an @ in it are common.
_WEB_SCHEME = r"(?i)(?:https?|wss?|ftps?|git|ssh|docker|file|oci)\Z"

_CURL_COMMAND = r"\bcurl\b(?:\\\r?\n|\n(?=[ \t]*-)|.)*"
_CURL_USER_OPTION = (
    r"""[\s"'](?:--(?:proxy-)?user|-[a-zA-Z]{0,6}?[uU])(?:["'],|=)?(?:\s|\\\r?\n){0,20}"""
)
_CURL_LOGIN = _CURL_USER_OPTION + (
    r"""(?P<quote>\\?["'])?(?P<user>[^\s:+-][^\s:]{0,200}|):(?P<inner>["'])?"""
)

# What can stand between the header's name and its value.
_VALUE_FIELD = r"""[\\"',\s]{1,30}value[\\"' ]{0,3}[:=]"""
_ASSIGNMENT = r"""[\\"'`*\] \t]{0,6}(?:=>|:=|[:=])"""
_NEXT_ARGUMENT = r"""\\?["'],"""
_SPACE_BEFORE_SCHEME = r"""[\\"'`]{0,2}[ \t](?=[\\"'`]{0,2}(?:basic|bearer|token) )"""
_OPENING_QUOTES = r"""\**\s{0,20}(?:f?[\\"'`\[]{1,4}[ \t]{0,9})?"""
_AUTHORIZATION = (
    f"(?i)authorization(?:{_VALUE_FIELD}|{_ASSIGNMENT}|{_NEXT_ARGUMENT}|{_SPACE_BEFORE_SCHEME})"
    + _OPENING_QUOTES
)
_SCHEME = (
    r"""(?i:basic|bearer|token) ?\\?\r?\n[ \t]{0,20}"""
    r"""|[A-Za-z][\w-]{0,30}(?:%20| ["'] ?\+ ?["']|[\\"'`]{0,2}[ \t]{1,9}[\\"'`]{0,2})"""
)
_CREDENTIALS = r"[\w+/~%-][\w.+/~%:|!=-]*(?<![.:!|])"
_PARAMETER = r"""[ ,]{0,3}(\w{1,40})=(?:\\?"([^"\\\n]{0,2000})\\?"|([^\s,"'`\\=][^\s,"'`\\]*))"""
_SECRET_PARAMETER = r"(?i).*(?:response|signature|sig|token|key|secret|password|mac)"
_BEARER = r"""(?i)bearer[`"'*:]{0,2}(?:\s{1,20}|%20)[\\`"']{0,2}([\w.~+/%|-]+(?<![.|])=*)"""


def url_passwords(text: str) -> Iterator[Secret]:
    """Yield the password of each `scheme://user:password@host`."""
    if "@" not in text and ELLIPSIS not in text:
        return
    for login in compiled(_URL_LOGIN).finditer(text):
        user, rest = login.groups()
        if "@" in rest:
            found = compiled(_URL_PASSWORD).match(rest)
        else:
            found = compiled(r"(?!\d{1,5}…)[^…]*(?=…)").match(rest)
        if not found or len(found[0]) < 3 or is_placeholder(found[0]):
            continue
        is_image_tag = rest.startswith("@sha256:", found.end())
        scheme = text[max(login.start() - 10, 0) : login.start()]
        is_cut = "@" not in rest
        if is_cut:
            scheme = "http"  # Without the @, a port and a path are as likely after any scheme.
        if not is_image_tag and not _is_address(scheme, user, found[0]):
            yield Secret(login.start(2), login.start(2) + found.end(), "password in a URL")


def curl_logins(text: str) -> Iterator[Secret]:
    """Yield the credentials in the `--user` and `--proxy-user` options of curl commands."""
    for command in compiled(_CURL_COMMAND).finditer(text):
        yield from _curl_passwords(text, *command.span())


def authorization_headers(text: str) -> Iterator[Secret]:
    """Yield the credentials of `Authorization` headers, in HTTP, code or configuration."""
    position = 0
    while header := compiled(_AUTHORIZATION).search(text, position):
        position = header.end()

        scheme = ""
        first_word = compiled(_SCHEME).match(text, position)
        if first_word and looks_like_words(first_word[0].removesuffix("%20")):
            scheme = first_word[0].lower()
            position = first_word.end()
        kind = "bearer token" if scheme.startswith("bearer") else "credentials"

        parameters = list(_parameters(text, position))
        for parameter in parameters:
            group = parameter.lastindex or 0
            is_secret = compiled(_SECRET_PARAMETER).fullmatch(parameter[1])
            if is_secret and _is_credentials(parameter[group], scheme):
                yield Secret(*parameter.span(group), kind)
            position = parameter.end()

        value = compiled(_CREDENTIALS).match(text, position)
        if value and not parameters:
            if _is_credentials(value[0], scheme):
                yield Secret(*value.span(), kind)
            # Skip the value, except for its last word, which may start the next header.
            position = max(position, value.end() - len("authorization="))


def bearer_tokens(text: str) -> Iterator[Secret]:
    """Yield each token that follows the word "Bearer", with or without a header."""
    for match in compiled(_BEARER).finditer(text):
        is_cut = text.startswith(ELLIPSIS, match.end())
        if (len(match[1]) >= 16 or is_cut) and not looks_like_words(match[1]):
            yield Secret(*match.span(1), "bearer token")


def _is_address(scheme: str, user: str, password: str) -> bool:
    """Return whether what looks like `user:password` is really a host with a port or a path."""
    if user.startswith("git@"):
        return True
    if not compiled(_WEB_SCHEME).search(scheme) and "=" not in password:
        return False
    port = compiled(r"(?:\d{1,5}|port|PORT|\$\w+|\$?\{\w+\}|<\w+>)[/?#,;)']").match(password)
    if not port:
        return False
    is_host = user == "localhost" or ("." in user and "@" not in user)
    return is_host or looks_like_words(password)


def _curl_passwords(text: str, start: int, end: int) -> Iterator[Secret]:
    while login := compiled(_CURL_LOGIN).search(text, start, end):
        start = login.end()
        quote = login["inner"] or login["quote"]
        if quote:
            password = compiled(rf"(?:(?!{re.escape(quote)}).)+").match(text, start, end)
        else:
            password = compiled(r"""[^\s`"']+(?<![.,])""").match(text, start, end)

        if password:
            start = password.end()
            is_user_id = login["user"].isdigit() and password[0].isdigit()
            if not is_user_id and not is_placeholder(password[0]):
                yield Secret(*password.span(), "credentials")
        elif not looks_like_words(login["user"]):
            # Some services take the key as the user's name, with no password.
            yield Secret(*login.span("user"), "credentials")


def _is_credentials(value: str, scheme: str) -> bool:
    """Return whether a header's value is a secret, rather than prose or a placeholder."""
    if len(value) < 6 or is_placeholder(value):
        return False
    if not looks_like_words(value):
        return True
    if scheme.startswith("basic") and ":" in value:
        return not is_placeholder(value.partition(":")[2])
    # A chosen password can be a word and a number, but so can prose after any other word.
    if not scheme.startswith(("basic", "bearer", "token", "key", "api")):
        return False
    return compiled(r"[a-z]\d").search(value) is not None


def _parameters(text: str, position: int) -> Iterator[re.Match[str]]:
    """Yield the `name=value` pairs at `position`, which Digest, OAuth and AWS headers hold."""
    while True:
        parameter = compiled(_PARAMETER).match(text, position)
        # Base64 can end in = too.
        if not parameter or not looks_like_words(parameter[1]):
            return
        yield parameter
        position = parameter.end()
