"""Which tracked files differ from the staging area. No link is followed and no filter is run."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator

from lore_hooks.git import refs, staging
from lore_hooks.git.layout import Layout, find_layout
from lore_hooks.git.objects import Objects
from lore_hooks.git.trees import FileChange
from lore_hooks.util import files, spelling

MAX_COMPARED_BYTES = 32 * 1024 * 1024

_SUBMODULE = 0o160000
# The staging area keeps only the low 32 bits of each number.
_LOW_BITS = 0xFFFFFFFF


class WorkingTree:
    def __init__(self, layout: Layout, objects: Objects) -> None:
        assert layout.git_dir
        self.top = os.fsencode(layout.top)
        self.objects = objects
        self.index = staging.index_file(layout.git_dir, layout.top, in_hook=False)
        config = files.read_if_present(f"{layout.common_dir}/config", files.ANY_SIZE) or b""
        self.trusts_modes = not _is_off(config, b"filemode")
        self.has_links = not _is_off(config, b"symlinks")
        self.real_folders: dict[bytes, bool] = {}
        # Files that were too large to compare, and count as unchanged.
        self.skipped: list[str] = []

    def changes(self) -> Iterator[FileChange]:
        """Each file with its staged blob. What it holds now is for `read` to give."""
        data = staging.read(self.index)
        if data is None:
            return
        written = os.stat(self.index).st_mtime_ns
        id_size = self.objects.id_length
        conflicted = set()
        for name, flags, fields in staging.entries(self.index, data, id_size):
            if flags & (staging.SKIP_WORKTREE | staging.ASSUME_UNCHANGED):
                continue
            blob = staging.blob_of(fields)
            if flags & staging.INTENT_TO_ADD:
                yield name, None, None
            elif flags & staging.STAGE:
                if name not in conflicted:
                    conflicted.add(name)
                    yield name, blob, None
            elif self._differs(name, fields, written):
                yield name, blob, None

    def read(self, name: bytes, limit: int) -> bytes | None:
        """A file's bytes or a link's target. Empty if it has gone, None if it cannot be read."""
        status = self._status(name)
        if status is None:
            return b""
        path = os.path.join(self.top, name)
        try:
            if stat.S_ISLNK(status.st_mode):
                return os.readlink(path)
            if stat.S_ISREG(status.st_mode):
                return files.read(os.fsdecode(path), limit)
        except OSError:
            return None
        return None

    def _status(self, name: bytes) -> os.stat_result | None:
        folder = os.path.dirname(name)
        if folder not in self.real_folders:
            # As for git, a file behind a link has gone. This also rules out `..` and `/`.
            path = spelling.plain(os.fsdecode(os.path.join(self.top, folder))).rstrip(os.sep)
            is_real = spelling.same(spelling.real(path), path)
            self.real_folders[folder] = is_real and not os.path.isabs(folder)
        if not self.real_folders[folder]:
            return None
        try:
            return os.lstat(os.path.join(self.top, name))
        except OSError:
            return None

    def _differs(self, name: bytes, fields: bytes, written: int) -> bool:
        status = self._status(name)
        if status is None:
            return True
        mode = staging.mode_of(fields)
        blob = staging.blob_of(fields)
        if mode == _SUBMODULE:
            return not stat.S_ISDIR(status.st_mode) or self._has_moved(name, blob)
        if self._mode_differs(mode, status.st_mode):
            return True
        # A file as new as the index file may have changed again within the same tick.
        if _is_as_recorded(fields, status) and status.st_mtime_ns < written:
            return False
        if status.st_size > MAX_COMPARED_BYTES:
            if status.st_size & _LOW_BITS != int.from_bytes(fields[36:40], "big"):
                return True
            self.skipped.append(os.fsdecode(name))
            return False
        data = self.read(name, MAX_COMPARED_BYTES)
        if data is None:
            return True
        if self._blob_id(data) == blob:
            return False
        return b"\0" in data or self._blob_id(data.replace(b"\r\n", b"\n")) != blob

    def _mode_differs(self, staged: int, present: int) -> bool:
        if stat.S_ISLNK(staged) and stat.S_ISREG(present):
            return self.has_links
        if stat.S_IFMT(staged) != stat.S_IFMT(present):
            return True
        is_flipped = bool((staged ^ present) & stat.S_IXUSR)
        return is_flipped and self.trusts_modes and stat.S_ISREG(present)

    def _has_moved(self, name: bytes, commit: bytes) -> bool:
        """Whether a submodule is at another commit. One that is not checked out has not moved."""
        folder = os.fsdecode(os.path.join(self.top, name))
        layout = find_layout(folder)
        if not spelling.same(layout.top, folder) or not layout.git_dir:
            return False
        return refs.resolve(layout, "HEAD") not in (None, commit)

    def _blob_id(self, data: bytes) -> bytes:
        digest = hashlib.new(self.objects.hash_name, usedforsecurity=False)
        digest.update(b"blob %d\0" % len(data))
        digest.update(data)
        return digest.hexdigest().encode()


def _is_off(config: bytes, key: bytes) -> bool:
    return bool(re.search(rb"(?im)^[ \t]*" + key + rb"[ \t]*=[ \t]*(false|no|off|0)\b", config))


def _is_as_recorded(fields: bytes, status: os.stat_result) -> bool:
    by_position = {
        0: status.st_ctime_ns // 10**9,
        4: status.st_ctime_ns % 10**9,
        8: status.st_mtime_ns // 10**9,
        12: status.st_mtime_ns % 10**9,
        20: status.st_ino,
        36: status.st_size,
    }
    for at, value in by_position.items():
        if int.from_bytes(fields[at : at + 4], "big") != value & _LOW_BITS:
            return False
    return True
