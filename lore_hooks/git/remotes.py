"""Read a repository's remotes, and normalize their URLs so that the protocol does not matter."""

import os
import re

from dulwich.config import ConfigFile

from lore_hooks.git.layout import Layout, read_config

_URL = r"(?i)[a-z][a-z0-9+.-]*://(?:[^/]*@)?(?P<host>\[[^]/]*\]|[^/:]*)(?::\d*)?(?P<path>/.*)?"
# As in `git@host:path`. One letter before the colon is a Windows drive.
_SCP = r"(?:[^/@]*@)?(?P<host>[^/:\\]{2,}):(?P<path>.*)"


def names(config: ConfigFile) -> list[str]:
    """Return the remotes' names in the order of the config file, but with `origin` first."""
    sections = [one for one in config.sections() if len(one) == 2 and one[0].lower() == b"remote"]
    return sorted((os.fsdecode(name) for _, name in sections), key=lambda name: name != "origin")


def urls(layout: Layout) -> list[str]:
    """Return the remotes' URLs, `origin`'s first. They may hold credentials."""
    config = read_config(layout) or ConfigFile()
    return [
        os.fsdecode(value)
        for name in names(config)
        for key, value in config.items((b"remote", os.fsencode(name)))
        if key.lower() in (b"url", b"pushurl")
    ]


def address(url: str) -> str | None:
    """Return a URL's host and path, such as `example.com/team/widget`, or None for a local path.

    The user, the port and the query are left out.
    """
    match = re.fullmatch(_URL, url) or re.fullmatch(_SCP, url)
    if not match or not match["host"] or url.lower().startswith("file:"):
        return None
    path = re.split("[?#]", match["path"] or "")[0].strip("/").lower().removesuffix(".git")
    return f"{match['host'].lower()}/{path}"


def normalize_url(url: str, base: str) -> str:
    """Return a remote's `address`, or a local one's real path, taken relative to `base`."""
    path = os.path.expanduser(re.sub(r"(?i)^file://(localhost)?", "", url))
    local = os.path.realpath(os.path.join(base, path))
    return address(url) or local.removesuffix(".git").rstrip(os.sep)


def normalized_urls(layout: Layout) -> set[str]:
    """Return the normalized URLs of all the repository's remotes."""
    return {normalize_url(url, layout.root) for url in urls(layout)}
