"""A repository's remotes, and one spelling for each, whatever the protocol."""

import os
import re
from io import BytesIO

from lore_hooks.git.layout import Layout
from lore_hooks.util import files

_URL = r"(?i)[a-z][a-z0-9+.-]*://(?:[^/]*@)?(?P<host>\[[^]/]*\]|[^/:]*)(?::\d*)?(?P<path>/.*)?"
# As in `git@host:path`. One letter before the colon is a Windows drive.
_SCP = r"(?:[^/@]*@)?(?P<host>[^/:\\]{2,}):(?P<path>.*)"


def urls(layout: Layout) -> list[str]:
    """`origin`'s comes first. They may hold credentials."""
    from dulwich.config import ConfigFile

    try:
        data = files.read(f"{layout.common_dir}/config", files.ANY_SIZE)
        config = ConfigFile.from_file(BytesIO(data))
    except (OSError, ValueError):
        return []
    sections = [one for one in config.sections() if one[0].lower() == b"remote"]
    found = []
    for section in sorted(sections, key=lambda one: one[1:] != (b"origin",)):
        for key, value in config.items(section):
            if key.lower() in (b"url", b"pushurl"):
                found.append(os.fsdecode(value))
    return found


def address(url: str) -> str | None:
    """Such as `example.com/team/widget`, without user, port or query. None for a local path."""
    match = re.fullmatch(_URL, url) or re.fullmatch(_SCP, url)
    if not match or not match["host"] or url.lower().startswith("file:"):
        return None
    path = re.split("[?#]", match["path"] or "")[0].strip("/").lower().removesuffix(".git")
    return f"{match['host'].lower()}/{path}"


def spelled_alike(url: str, base: str) -> str:
    """Its address, or else its real path. A relative path starts at `base`."""
    path = os.path.expanduser(re.sub(r"(?i)^file://(localhost)?", "", url))
    local = os.path.realpath(os.path.join(base, path))
    return address(url) or local.removesuffix(".git").rstrip(os.sep)


def of(layout: Layout) -> set[str]:
    return {spelled_alike(url, layout.root) for url in urls(layout)}
