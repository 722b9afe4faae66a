"""A repository's objects, loose or packed, by their ids in hexadecimal.

Importing dulwich's object store would take a quarter of a hook's time, and it cannot tell a
blob's size without unpacking it.
"""

import os
import re
from binascii import unhexlify
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from lore_hooks.git import packing
from lore_hooks.git.layout import Layout
from lore_hooks.git.mapped import open_mapped
from lore_hooks.git.packs import Kept, Object, Pack
from lore_hooks.util import files
from lore_hooks.util.errors import LoreError

# A small blob may be stored as a delta of a large one, which then has to be unpacked too.
MAX_UNPACKED_BYTES = 32 * 1024 * 1024

_ID_LENGTHS = {"sha1": 20, "sha256": 32}
_SHA256 = re.compile(rb'(?im)^[ \t]*(?:\[extensions\][ \t]*)?objectformat[ \t]*=[ \t]*"?sha256')


class DamagedError(LoreError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} is damaged or cannot be read (`git fsck` checks it)")


class Objects:
    """As git does, it passes over a damaged file, and fails only if no other has the object."""

    def __init__(self, folders: list[str], hash_name: str, stack: ExitStack) -> None:
        """`stack` closes the files."""
        self.hash_name = hash_name
        self.id_length = _ID_LENGTHS[hash_name]
        self._folders = folders
        self._stack = stack
        self._packs: dict[str, Pack] = {}
        self._damaged_index: str | None = None
        self._kept = Kept()
        self._open_new_packs()

    def read(self, object_id: bytes, kind: bytes) -> bytes:
        """KeyError if there is no such object of that kind."""
        found = self._find(object_id, None)
        if not found or found[0] != kind:
            raise KeyError(object_id)
        return found[1]

    def blob(self, object_id: bytes, limit: int) -> bytes | None:
        """None if over `limit` bytes, too costly to unpack or no blob. KeyError if missing."""
        found = self._find(object_id, limit)
        if not found or found[0] != b"blob":
            return None
        return found[1]

    def __contains__(self, object_id: bytes) -> bool:
        try:
            self._find(object_id, 0)
        except (KeyError, DamagedError):
            return False
        return True

    @property
    def is_partial(self) -> bool:
        """Whether this is a clone that fetches some objects only when git needs them."""
        return any(os.path.exists(f"{stem}.promisor") for stem in self._packs)

    def _find(self, object_id: bytes, limit: int | None) -> Object | None:
        """None if it is too large, KeyError if it is missing, or a DamagedError."""
        binary_id = unhexlify(object_id)
        if len(binary_id) != self.id_length:
            raise ValueError("an id has the wrong length")
        damaged = self._damaged_index
        for stem, pack in self._packs.items():
            try:
                offset = pack.offset(binary_id)
                if offset is not None:
                    return self._read_packed(pack, offset, limit)
            except FileNotFoundError:
                continue  # Git has just repacked it.
            except Exception:  # Damaged data can fail in many ways.
                damaged = f"{stem}.pack"
        name = object_id.decode()
        for folder in self._folders:
            path = os.path.join(folder, name[:2], name[2:])
            try:
                return _read_loose(path, limit)
            except FileNotFoundError:
                continue
            except Exception:
                damaged = path
        if self._open_new_packs():
            return self._find(object_id, limit)
        if damaged:
            raise DamagedError(damaged)
        raise KeyError(object_id)

    def _read_packed(self, pack: Pack, offset: int, limit: int | None) -> Object | None:
        if limit is not None:
            sizes = pack.sizes(offset)
            size = next(sizes)
            if size > limit or size + sum(sizes) > MAX_UNPACKED_BYTES:
                return None
        return pack.read(offset, self._kept)

    def _open_new_packs(self) -> bool:
        count = len(self._packs)
        for folder in self._folders:
            for stem in _pack_stems(os.path.join(folder, "pack")):
                if stem not in self._packs:
                    self._open_pack(stem)
        return len(self._packs) > count

    def _open_pack(self, stem: str) -> None:
        try:
            self._packs[stem] = Pack(stem, self.hash_name, self.id_length, self._stack)
        except FileNotFoundError:
            return  # Git has not written its index yet.
        except Exception:
            self._damaged_index = f"{stem}.idx"


def _pack_stems(folder: str) -> list[str]:
    try:
        names = sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    paths = [os.path.join(folder, name) for name in names if name.endswith(".pack")]
    return [path.removesuffix(".pack") for path in paths]


def _read_loose(path: str, limit: int | None) -> Object | None:
    """The format is git's Documentation/gitformat-loose."""
    with open_mapped(path) as data:
        header, _, _ = packing.opening(data, 0).partition(b"\0")
        kind, _, size = header.partition(b" ")
        if limit is not None and int(size) > limit:
            return None
        start = len(header) + 1
        return kind, packing.inflate(data, 0, start + int(size))[start:]


def _alternates(folder: str) -> list[str]:
    """Every folder that this one borrows objects from, directly or not."""
    folders = [os.path.realpath(folder)]
    seen = set(folders)
    for borrower in folders:  # The list grows as it is read.
        for line in files.read_line(os.path.join(borrower, "info", "alternates")).splitlines():
            lender = os.path.join(borrower, line)
            if not os.path.isdir(lender):
                continue  # A comment, or a repository that is gone.
            lender = os.path.realpath(lender)
            if lender not in seen:
                seen.add(lender)
                folders.append(lender)
    return folders[1:]


def _hash_name(config: bytes) -> str:
    if _SHA256.search(config):
        return "sha256"
    return "sha1"


@contextmanager
def open_objects(layout: Layout) -> Iterator[Objects]:
    """The object store. Whatever cannot be read in it becomes a LoreError."""
    if not layout.common_dir:
        raise LoreError(f"{layout.top} is not a git repository")
    folder = os.path.join(layout.common_dir, "objects")
    try:
        config = files.read_if_present(os.path.join(layout.common_dir, "config"), files.ANY_SIZE)
        with ExitStack() as stack:
            yield Objects([folder, *_alternates(folder)], _hash_name(config or b""), stack)
    except LoreError:
        raise
    except KeyError as error:
        raise LoreError("a git object is missing (a partial or shallow clone?)") from error
    except Exception as error:
        cause = type(error).__name__
        raise LoreError(f"git's data cannot be read ({cause}; `git fsck` checks it)") from error
