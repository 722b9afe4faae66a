"""Find and hide keys and tokens of the well-known shapes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MASK_OPENING = "[lore masked:"

# Not inside a word, unless that is the end of an escape such as \n or %3D.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_OTHER_PREFIXES = (
    "ya29. xapp- sbp_ sb_secret_ dop_v1_ shpat_ lin_api_ ntn_ tskey- sntrys_ gsk_ xai-"
)
_AWS_SECRET = r"(?i:secret[_ ]?access[_ ]?key)\W{1,6}([A-Za-z0-9/+]{40})"
# Kind, a fragment that must be present (far cheaper than the pattern), and the pattern.
# Where a pattern has a group, only the group is secret.
_SHAPES = [
    (
        "private key",
        "PRIVATE KEY",
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s*[A-Z][\w-]+: .*)*"
        r"(?:(?:[\s>]|\\n)*[A-Za-z0-9+/=]{16,})+"
        r"(?:(?:[\sA-Za-z0-9+/=>]|\\n){0,200}-----END [A-Z ]*-----)?",
    ),
    (
        "API key",
        "sk-",
        _START + r"sk-(?=[\w-]{0,99}\d)(?=[\w-]{0,99}(?:[A-Z]|[a-z0-9]{20}))[\w-]{20,}",
    ),
    *(
        ("API key", prefix, _START + re.escape(prefix) + r"(?=[\w-]{0,99}\d)[\w-]{28,}")
        for prefix in _OTHER_PREFIXES.split()
    ),
    ("Azure key", "AccountKey=", r"AccountKey=([A-Za-z0-9+/]{40,}=*)"),
    ("Discord webhook", "api/webhooks/", r"api/webhooks/\d+/([\w-]{40,})"),
    ("credentials", "asic ", r"(?i:authorization)\W{1,5}[Bb]asic ([A-Za-z0-9+/]{12,}=*)"),
    ("AWS key", "IA", _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("AWS secret", "ccess", _AWS_SECRET),
    ("AWS secret", "CCESS", _AWS_SECRET),
    ("GitHub token", "gh", _START + r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("GitHub token", "github_pat_", r"github_pat_\w{30,}"),
    ("GitLab token", "glpat-", r"glpat-[\w-]{20,}"),
    ("Google key", "AIza", _START + r"AIza[\w-]{30,}"),
    ("Google secret", "GOCSPX-", r"GOCSPX-[\w-]{20,}"),
    ("Slack token", "xox", _START + r"xox[abeprs]-\d[\w-]{10,}"),
    ("Slack webhook", "hooks.slack", r"hooks\.slack\.com/services/(T\w+/B\w+/\w{16,})"),
    ("Stripe key", "k_", _START + r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}"),
    ("Stripe secret", "whsec_", r"whsec_[A-Za-z0-9]{24,}"),
    ("npm token", "npm_", _START + r"npm_[A-Za-z0-9]{36,}"),
    ("PyPI token", "pypi-", r"pypi-AgE[\w-]{30,}"),
    ("Hugging Face token", "hf_", _START + r"hf_[A-Za-z0-9]{30,}"),
    ("SendGrid key", "SG.", _START + r"SG\.[\w-]{20,}\.[\w-]{20,}"),
    ("Telegram token", ":AA", r"(?<!\d)\d{8,10}:AA[\w-]{30,}"),
    ("JSON web token", "eyJ", r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
    ("bearer token", "earer ", r"[Bb]earer ((?=[\w.~+/-]*\d)[\w.~+/-]{24,}=*)"),
    ("password in a URL", "://", r"://[^\s:/@]*:(?!\$[A-Z{(])([^\s/@<{*\[%][^\s/`,]{3,200})@"),
]
_PLACEHOLDER = (
    r"(?i)(?:my|your|db)?[_-]?(?:pass(?:word|wd)?|secret|token|postgres)|[\w-]{0,14}x{8,}"
)


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


def _matches(text: str) -> Iterator[Secret]:
    for kind, fragment, pattern in _SHAPES:
        if fragment in text:
            for match in re.finditer(pattern, text, re.ASCII):
                group = match.lastindex or 0
                if not re.fullmatch(_PLACEHOLDER, match[group]):
                    yield Secret(*match.span(group), kind)


def find(text: str) -> list[Secret]:
    """The secrets in order, with overlapping ones merged."""
    found: list[Secret] = []
    for secret in sorted(_matches(text)):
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
