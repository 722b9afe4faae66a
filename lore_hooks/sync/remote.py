"""Read and write the repository that the user syncs with. docs/reference/sync.md shows its format.

Lore works on a bare copy in the cache, and never checks out any of its files.
"""

import json
import os
import re
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from lore_hooks.sync import git
from lore_hooks.util import dirs, encoding, files, locking, text
from lore_hooks.util.errors import LoreError

VERSION = 1
MARKER = "lore-sync.json"
PROJECTS = "projects"
PROJECT_FILE = "project.json"
CUES_FILE = "cues.json"
MUTES_FILE = "mutes.json"
METADATA_FILE = "metadata.json"
MEMORY_FOLDER = "memory"

MAX_JSON_BYTES = 16 * 1024 * 1024
MAX_PART_BYTES = 240
MAX_DEPTH = 10
# The characters and names that some operating system does not allow in a file's name.
_UNPORTABLE = r'(?i)[\\:*?"<>|]|[ .]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)'
# The files that a git host offers to put into a new repository.
_STARTER_FILE = (
    r"(?i)(readme|(un)?licen[sc]e|copying)(-[\w-]+)?(\.(md|markdown|txt|rst|adoc|org))?"
    r"|\.git(ignore|attributes)"
)

_OUTGOING = "refs/lore/outgoing"
_REFS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_FILE_MODES = ("100644", "100755")


class Entry(NamedTuple):
    """A file in a commit's tree."""

    blob: str
    # The size is None for a symbolic link or a submodule.
    size: int | None


class Remote:
    """The sync repository, accessed through its bare copy."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._folder = dirs.cache() / "sync" / f"{text.digest(url)}.git"
        self._branch = ""
        # The branch's last commit, which is None while the repository is empty.
        self.tip: str | None = None
        self.tree: dict[str, Entry] = {}

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other syncs out for the duration of the `with` block."""
        files.make_folder(dirs.cache(), 0o700)
        with locking.locked(self._folder.parent):
            # No other sync is running now, so any of git's locks were left by a killed one.
            for leftover in self._folder.glob("**/*.lock"):
                leftover.unlink()
            yield

    def fetch(self) -> None:
        """Clone or update the bare copy, and then load it."""
        try:
            if not self._folder.exists():
                self._clone()
            else:
                self._update()
        except git.GitError as error:
            raise git.GitError(f"{self.url} cannot be reached: {error}") from None
        self.look()

    def look(self) -> None:
        """Load the tip and its tree from the last fetch, and check that they are lore's data."""
        if not self._folder.exists():
            raise LoreError(f"{self.url} has not been fetched yet")
        listing = self._run_text("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads")
        tips = dict(row.split() for row in listing.splitlines())
        self._branch = self._run_text("symbolic-ref", "HEAD")
        # Two machines may disagree about an empty repository's default branch.
        for branch in [self._branch, *tips]:
            if branch in tips and self.has(f"{tips[branch]}:{MARKER}"):
                self._branch = branch
                break
        self.tip = tips.get(self._branch)
        self.tree = self.tree_of(self.tip)
        check_version(self.small_file(self.tree, MARKER), self.url)
        _check_contents(self.tree, self.url)
        others = self._run_text("rev-list", "--no-walk", "--branches", "--tags").split()
        for commit in sorted(set(others) - {self.tip}):
            _check_contents(self.tree_of(commit), self.url)

    def has(self, name: str) -> bool:
        """Return whether the bare copy has the object with this id or name."""
        return self._succeeds("cat-file", "-e", name)

    def descends_from(self, commit: str) -> bool:
        """Return whether `commit` is the tip or one of its ancestors."""
        if not self.tip:
            return False
        return self._succeeds("merge-base", "--is-ancestor", commit, self.tip)

    def tree_of(self, commit: str | None) -> dict[str, Entry]:
        """Return a commit's files by their paths, or no files for None."""
        if not commit:
            return {}
        found = {}
        for row in self._run("ls-tree", "-rlz", commit).split(b"\0")[:-1]:
            facts, _, path = row.partition(b"\t")
            mode, _, blob, size = facts.decode().split()
            found[os.fsdecode(path)] = Entry(blob, int(size) if mode in _FILE_MODES else None)
        return found

    def read(self, blobs: Sequence[str]) -> list[bytes]:
        """Return the contents of the blobs, in the same order."""
        if not blobs:
            return []
        asked = "".join(blob + "\n" for blob in blobs).encode()
        output = self._run("cat-file", "--batch", stdin=asked)
        found = []
        start = 0
        for _ in blobs:
            header_end = output.index(b"\n", start)
            size = output[start:header_end].split()[-1]
            if not size.isdigit():
                raise LoreError(f"{self._folder} is damaged. Delete it, and sync again.")
            end = header_end + 1 + int(size)
            found.append(output[header_end + 1 : end])
            start = end + 1
        return found

    def small_file(self, tree: Mapping[str, Entry], path: str) -> bytes | None:
        """Return the contents of one of lore's JSON files, or None if the tree lacks it."""
        entry = tree.get(path)
        if not entry:
            return None
        if entry.size is None or entry.size > MAX_JSON_BYTES:
            raise LoreError(f"{path} in {self.url} is a symlink, or too large. Fix it there.")
        return self.read([entry.blob])[0]

    def change_times(self, prefix: str) -> dict[str, int]:
        """Return the time of the last commit that changed each path under `prefix`."""
        if not self.tip:
            return {}
        commits = self._run("rev-list", self.tip, "--", prefix)
        options = ["--stdin", "--root", "-r", "-z", "--name-only", "--no-renames", "--format=%ct"]
        output = self._run("diff-tree", *options, "--", prefix, stdin=commits)
        found: dict[str, int] = {}
        seconds = 0
        for word in output.split(b"\0"):
            if word.isdigit():
                seconds = int(word)
            else:
                found.setdefault(os.fsdecode(word.lstrip(b"\n")), seconds)
        return found

    def push(
        self, changes: Mapping[str, bytes | None], message: str, warn: Callable[[str], None]
    ) -> None:
        """Commit the changes on top of the tip, and push that commit. None deletes a file."""
        commit = self._commit(changes, message)
        if self._is_on("commit.gpgSign"):
            try:
                commit = self._signed(commit, message)
            except git.GitError as error:
                warn(f"the commit is not signed, because {error}")
        # The user's settings for pushing are meant for other repositories. A remote that does
        # not take push options or certificates would refuse the whole push.
        options = ["-q", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"]
        if self._is_on("push.gpgSign"):
            options.append("--signed=if-asked")
        refspec = f"{commit}:{self._branch}"
        self._run("push", *options, "--", self.url, refspec, config=["push.pushOption="])
        self._run("update-ref", self._branch, commit)
        self.tip = commit
        self.tree = self.tree_of(commit)

    def _update(self) -> None:
        """Fetch into the bare copy, or clone it again if it is damaged."""
        try:
            self._run("fetch", "-q", "--prune", "--", self.url, *_REFS)
        except git.GitError:
            if self._succeeds("fsck", "--connectivity-only"):
                raise
            self._clone()

    def _clone(self) -> None:
        partial = self._folder.with_suffix(".partial")
        dirs.delete_tree(partial)
        options = ["-q", "--bare", "--no-local", "--template="]
        git.run(partial.parent, "clone", *options, "--", self.url, str(partial))
        dirs.delete_tree(self._folder)
        partial.rename(self._folder)

    def _run(self, *arguments: str, stdin: bytes = b"", config: Sequence[str] = ()) -> bytes:
        # GIT_DIR is set so that, if the copy is damaged, git does not find a repository above it.
        return git.run(self._folder, *arguments, stdin=stdin, is_git_dir=True, config=config)

    def _run_text(self, *arguments: str, config: Sequence[str] = ()) -> str:
        return os.fsdecode(self._run(*arguments, config=config)).strip()

    def _succeeds(self, *arguments: str) -> bool:
        try:
            self._run(*arguments)
        except git.GitError:
            return False
        return True

    def _is_on(self, setting: str) -> bool:
        return self._run_text("config", "--type=bool-or-str", "--default=false", setting) == "true"

    def _signed(self, commit: str, message: str) -> str:
        """Return the commit signed, and in the user's name, which hosts compare with the key."""
        parents = ["-p", self.tip] if self.tip else []
        identity = []
        if not self._succeeds("var", "GIT_COMMITTER_IDENT"):
            identity = ["user.name=lore", "user.email=lore@localhost"]
        tree = f"{commit}^{{tree}}"
        return self._run_text("commit-tree", "-S", *parents, "-m", message, tree, config=identity)

    def _commit(self, changes: Mapping[str, bytes | None], message: str) -> str:
        """Create a commit with the changes on top of the tip, and return its id."""
        stream = [b"reset %b\ncommit %b\n" % (_OUTGOING.encode(), _OUTGOING.encode())]
        stream.append(b"committer lore <lore@localhost> %d +0000\n" % time.time())
        stream.append(_data_command(message.encode()))
        if self.tip:
            stream.append(b"from %b\n" % self.tip.encode())
        for path, data in changes.items():
            if data is None:
                stream.append(b"D %b\n" % os.fsencode(path))
            else:
                stream += [b"M 100644 inline %b\n" % os.fsencode(path), _data_command(data)]
        # If it ignored case, git would take `Deploy.md` and `deploy.md` for one file.
        config = ["core.ignoreCase=false"]
        self._run("fast-import", "--quiet", "--force", stdin=b"".join(stream), config=config)
        return self._run_text("rev-parse", _OUTGOING)


def project_path(folder: str, *names: str) -> str:
    """Return the path on the remote of a file in a project's folder."""
    return "/".join([PROJECTS, folder, *names])


def is_portable_name(name: str) -> bool:
    """Return whether `name` is a Markdown file inside a store on every operating system."""
    *folders, file = name.split("/")
    if not file.lower().endswith(".md") or not name.isprintable() or len(folders) > MAX_DEPTH:
        return False
    if any(folder.lower().endswith(".md") for folder in folders):
        return False
    return all(map(_is_portable_part, [*folders, file]))


def to_json(value: object) -> bytes:
    return json.dumps(value, indent=1, sort_keys=True).encode() + b"\n"


def from_json(data: bytes | None, where: str) -> dict[str, Any]:
    """Parse a JSON object, or return an empty one for None. Errors name the file as `where`."""
    if data is None:
        return {}
    try:
        value = json.loads(encoding.decode(data))
    except (ValueError, RecursionError) as error:
        raise LoreError(f"{where} is not valid JSON ({error}). Mend it there.") from None
    if not isinstance(value, dict):
        raise LoreError(f"{where} is not a JSON object. Mend it there.")
    return value


def check_version(marker: bytes | None, url: str) -> None:
    """Raise LoreError unless the marker file has the version that this lore writes."""
    version = from_json(marker, f"{MARKER} in {url}").get("version", VERSION)
    if not isinstance(version, int | float):
        raise LoreError(f"the version in {MARKER} in {url} must be a number. Mend it there.")
    if version != VERSION:
        raise LoreError(f"{url} was written by a later version of lore. Upgrade lore to sync.")


def _is_portable_part(part: str) -> bool:
    if part[:1] in ("", ".") or len(part.encode()) > MAX_PART_BYTES:
        return False
    return not re.search(_UNPORTABLE, part)


def _check_contents(paths: Collection[str], url: str) -> None:
    """Refuse a repository that holds anything but lore's data: other people may read it."""
    for one in paths:
        is_lores = MARKER in paths and (one == MARKER or one.startswith(f"{PROJECTS}/"))
        if not is_lores and not re.fullmatch(_STARTER_FILE, one):
            raise LoreError(
                f"{url} holds {one!r}, which is not lore's data, so nothing was synced. Use a "
                "private repository that holds nothing else but a README or a licence."
            )


def _data_command(data: bytes) -> bytes:
    """Return the `data` command of `git fast-import` for these bytes."""
    return b"data %d\n%b\n" % (len(data), data)
