"""Install and remove lore's plain git hooks, keeping whatever hooks are there.

Lore's lines go in a marked block at the top of a shell script. Any other hook is set aside under a
new name, and a wrapper in its place runs lore and then chains to it.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lore_hooks.git.layout import Layout
from lore_hooks.hooks.git import script
from lore_hooks.hooks.git.script import ENFORCING_STAGE
from lore_hooks.installers import other_tools, programs, transaction
from lore_hooks.state import footprint, projects
from lore_hooks.util import dirs, files, locking, system
from lore_hooks.util.errors import LoreError

# The hooks that only remind. `lore hooks install` adds these, and `lore enforce` the third.
STAGES = ("post-checkout", "prepare-commit-msg")
_ALL_STAGES = (*STAGES, ENFORCING_STAGE)

_ASIDE_SUFFIX = ".before-lore"
# What other tools rename a hook to when they take its place. They may put it back later.
_DISPLACED_SUFFIXES = (".old", ".backup")

_POSIX_HEADER = b"#!/bin/sh\n# Added by `lore hooks install`.\n"
# pre-commit reads the first line of the hook beside its own, and Windows has no /bin/sh.
_WINDOWS_HEADER = _POSIX_HEADER.replace(b"/bin/sh", b"/usr/bin/env sh")
_HEADERS = (_POSIX_HEADER, _WINDOWS_HEADER)
_HEADER = _WINDOWS_HEADER if system.IS_WINDOWS else _POSIX_HEADER

# A hook that was set aside runs through a link in this folder beside `hooks`, so that it still
# sees its own name and its neighbours in $0.
_LINKS_FOLDER = "hooks.before-lore"
_NAME = f'$(basename "$0" {script.LEGACY_SUFFIX})'
_RUN_OLD = '[ ! -x "$old" ] || exec "$old" "$@"'
_LINK_CHAIN = f'old="${{0%/*}}/../{_LINKS_FOLDER}/{_NAME}"; {_RUN_OLD}'
# Making a link takes a privilege on Windows, so there the hook runs under its new name.
_DIRECT_CHAIN = f'old="$(dirname "$0")/{_NAME}{_ASIDE_SUFFIX}"; {_RUN_OLD}'
_CHAIN = _DIRECT_CHAIN if system.IS_WINDOWS else _LINK_CHAIN

_BEGIN = f"{script.BEGIN}\n".encode()
_END = f"{script.END}\n".encode()


def install(layout: Layout) -> list[str]:
    """Install the two hooks that remind, and return the lines to show to the user."""
    report = _install(layout, STAGES)
    if not is_shared(layout, hooks_folder(layout)):
        footprint.set_has_hooks(layout.common_dir or "", True)
    return report


def install_enforcing(layout: Layout) -> list[str]:
    """Install the hook that stops a commit, and return the lines to show to the user."""
    if any(is_shared(layout, path.parent) for path in _enforcing_files(layout)):
        register_repository(layout)
        return []
    return _install(layout, [ENFORCING_STAGE])


def update_enforcing(layout: Layout) -> list[str]:
    """Install the hook that stops a commit again, if it is there, since lore may have moved."""
    return install_enforcing(layout) if _enforcing_files(layout) else []


def uninstall(layout: Layout) -> list[str]:
    """Remove lore from all the hooks, and return the lines to show to the user."""
    report = _uninstall(layout, _ALL_STAGES)
    record_uninstalled(layout)
    return report


def uninstall_enforcing(layout: Layout) -> list[str]:
    """Remove only the hook that stops a commit, and return the lines to show to the user."""
    report = _uninstall(layout, [ENFORCING_STAGE])
    footprint.remove_git_folders(layout.common_dir or "")
    return report


def remove_from(layout: Layout, path: Path) -> bool:
    """Remove lore from one hook file. Return False if its lines were changed by hand."""
    removed = _uninstall_file(path)
    record_uninstalled(layout)
    return removed


def record_uninstalled(layout: Layout) -> None:
    """Record that the hooks are no longer wanted, so that the doctor does not miss them."""
    footprint.set_has_hooks(layout.common_dir or "", False)
    footprint.remove_git_folders(layout.common_dir or "")


def manual_steps(layout: Layout, folder: Path, stages: Sequence[str] = STAGES) -> list[str]:
    """Return what the user has to add by hand, and what keeps installed hooks from running."""
    lines = other_tools.lefthook_instructions(layout, folder, stages)
    if is_shared(layout, folder) and not any(map(other_tools.is_lefthook_file, folder.glob("*"))):
        lines = _shared_folder_instructions(folder, stages)
    if other_tools.jujutsu_workspace(layout):
        lines.append(other_tools.JUJUTSU_RUNS_NO_HOOKS)
    return lines


def register_repository(layout: Layout) -> None:
    """List the repository even if it has no memories, so that `lore uninstall` finds it."""
    footprint.add()
    projects.record_identity(layout, projects.identify(layout), has_memories=True)


def make_folder(layout: Layout, folder: Path) -> None:
    """Create the hooks folder, and record that for uninstalling."""
    footprint.add_git_folder(layout.common_dir or "", folder)
    files.make_folder(folder)


def own_folder(layout: Layout) -> Path:
    """Return the hooks folder in the git directory, whatever `core.hooksPath` says."""
    return Path(layout.common_dir or "", "hooks")


def hooks_folder(layout: Layout) -> Path:
    """Return the folder in which git looks for this repository's hooks."""
    if not layout.common_dir:
        if other_tools.jujutsu_workspace(layout):
            raise LoreError(
                f"{layout.start} is not in a git repository. {other_tools.JUJUTSU_RUNS_NO_HOOKS}"
            )
        raise LoreError(f"{layout.start} is not in a git repository")
    command = ["git", "config", "--path", "core.hooksPath"]
    configured = programs.run(command, Path(layout.top), check=False)[1]
    if configured:
        return Path(layout.top, configured)
    return own_folder(layout)


def usable_folder(layout: Layout) -> Path:
    """Return the hooks folder, or raise LoreError if something else is at its path."""
    folder = hooks_folder(layout)
    if folder.exists() and not folder.is_dir():
        raise LoreError(f"git runs no hooks, because {folder} is no folder. See core.hooksPath.")
    return folder


def is_shared(layout: Layout, folder: Path) -> bool:
    """Return whether the folder is tracked or serves other repositories. Lore never edits those."""
    return not dirs.is_inside(os.path.realpath(folder), layout.common_dir or "")


def hook_files(folder: Path, stage: str) -> list[Path]:
    """Return the files that may run lore at this stage."""
    found = [folder / stage, folder / (stage + script.LEGACY_SUFFIX)]
    if folder.name == "_":
        # Husky's hooks in `.husky/_` run the user's files in `.husky`.
        found.insert(0, folder.parent / stage)
    return found


def installed_files(layout: Layout) -> list[Path]:
    """Return the hook files that hold lore's line."""
    found = []
    for folder in dict.fromkeys([own_folder(layout), hooks_folder(layout)]):
        for stage in _ALL_STAGES:
            found += _files_to_clean(folder, stage)
    return [path for path in found if script.program_in(str(path))]


def was_installed(layout: Layout) -> bool:
    """Return whether the plain hooks were installed here, and not uninstalled since."""
    if footprint.has_hooks(layout.common_dir or ""):
        return True
    # Earlier releases kept no record, but always installed both hooks.
    paths = [path for stage in STAGES for path in _files_to_clean(own_folder(layout), stage)]
    return any(script.BEGIN in files.read_line(path) for path in paths)


def has_lost_chain(layout: Layout, path: Path) -> bool:
    """Return whether this file stands in for a user's hook that it can no longer reach."""
    source = files.read(path, files.ANY_SIZE)
    if not _chain_lines(source):
        return False
    stage = path.stem
    uses_link = _chain_lines(source) == [_LINK_CHAIN]
    places = [path.parent.parent / _LINKS_FOLDER / stage if uses_link else _aside_path(path)]
    if _fallback_chain(stage).encode() in source:
        places += [_aside_path(path), _aside_path(own_folder(layout) / stage)]
    return not any(map(os.path.exists, places))


def has_stranded_hook(hook: Path) -> bool:
    """Return whether a user's hook is set aside, but lore's script that called it is gone."""
    callers = map(str, hook_files(hook.parent, hook.name))
    return os.path.lexists(_aside_path(hook)) and not any(map(script.program_in, callers))


def is_broken(source: bytes) -> bool:
    """Return whether an earlier lore put lines of shell into a program in another language."""
    block, rest = _split_block(source)
    if not block or _chain_lines(block):
        return False
    return rest.startswith(b"#!") and not programs.is_shell_script(rest)


def is_left_to_lefthook(hook: Path) -> bool:
    """Return whether lefthook writes this file, and so would drop any lines added to it."""
    return other_tools.is_lefthook_file(hook) and not script.program_in(str(hook))


def _enforcing_files(layout: Layout) -> list[Path]:
    """Return the commit-msg files that hold lore's line, in the folder that git uses."""
    paths = hook_files(hooks_folder(layout), ENFORCING_STAGE)
    return [path for path in paths if script.program_in(str(path))]


def _install(layout: Layout, stages: Sequence[str]) -> list[str]:
    folder = usable_folder(layout)
    register_repository(layout)
    if is_shared(layout, folder):
        subject = "Nothing was changed" if stages == STAGES else "No hook was installed"
        refusal = f"{subject}: the hooks folder {folder} is tracked or shared."
        return [refusal, *manual_steps(layout, folder, stages)]
    report = []
    make_folder(layout, folder)
    with locking.locked(folder):
        for stage in stages:
            path = folder / stage
            if is_left_to_lefthook(path):
                report.append(f"{stage}: left to lefthook, which writes {path}")
                continue
            # pre-commit and prek overwrite their own file, and keep the one beside it.
            if script.framework(str(path)):
                path = Path(f"{path}{script.LEGACY_SUFFIX}")
            outcome = _install_file(path, programs.script_path(f"lore-{stage}"))
            report.append(f"{stage}: {outcome} {path}")
    return report + manual_steps(layout, folder, stages)


def _uninstall(layout: Layout, stages: Sequence[str]) -> list[str]:
    report = []
    own = own_folder(layout)
    active = hooks_folder(layout)
    for folder in dict.fromkeys([own, active]):
        for stage in stages:
            for path in _files_to_clean(folder, stage):
                if not script.program_in(str(path)):
                    continue
                if is_shared(layout, folder) and _chain_lines(files.read(path, files.ANY_SIZE)):
                    report.append(f"{stage}: replace {path} with your own hook, {own / stage}")
                elif is_shared(layout, folder) or not _uninstall_file(path):
                    report.append(f"{stage}: delete lore's line from {path} yourself")
                else:
                    report.append(f"{stage}: removed from {path}")
    for stage in stages:
        if config := other_tools.lefthook_config_with(layout, stage):
            report.append(f"{stage}: delete lore's command from {config} yourself")
    return report


def _install_file(path: Path, program: str) -> str:
    """Make one hook file run `program`, and return the words that report what was done."""

    def block(*lines: str) -> bytes:
        return os.fsencode(
            "\n".join([script.BEGIN, script.hook_line(program), *lines, script.END, ""])
        )

    header = _for_enforcing(_HEADER) if path.stem == ENFORCING_STAGE else _HEADER
    old = b""
    if path.is_file() and not path.is_symlink():
        old = files.read(path, files.ANY_SIZE)
    ours, rest = _split_block(old)
    if is_broken(old):
        files.replace(path, rest)
        old = rest
    elif ours:
        chains = _chain_lines(ours)
        if chains:
            chains.append(_fallback_chain(path.stem))
        new = old.replace(ours, block(*chains))
        if new == old and os.access(path, os.X_OK):
            return "already installed in"
        files.replace(path, new)
        path.chmod(path.stat().st_mode | 0o100)
        return "updated"
    if not os.path.lexists(path):
        compiled = f"{path}{system.PROGRAM_SUFFIX}"
        if os.path.lexists(compiled):
            raise LoreError(f"git would stop running {compiled}. Call it from a script at {path}.")
        files.replace(path, header + block(), 0o777)
        return "installed as"
    # A shell script takes the lines at its top, which leaves its name and exit status alone.
    if programs.is_shell_script(old) and os.access(path, os.X_OK):
        first, _, body = old.partition(b"\n")
        files.replace(path, first + b"\n" + block() + body)
        return "added to"
    return _wrap(path, header + block(_CHAIN, _fallback_chain(path.stem)))


def _for_enforcing(header: bytes) -> bytes:
    return header.replace(b"lore hooks install", b"lore enforce")


def _wrap(path: Path, source: bytes) -> str:
    """Set the user's hook aside, and put a script that calls it in its place."""
    aside = _aside_path(path)
    wrapper = Path(f"{path}.lore-new")
    if not os.path.lexists(aside):
        files.hard_link(path, aside)  # Unlike a rename, this never leaves git without the hook.
    elif not os.path.samestat(os.lstat(path), os.lstat(aside)):
        raise LoreError(f"{aside} is in the way of {path.name}. Move or delete it first.")
    if _CHAIN == _LINK_CHAIN:
        _make_links_folder(aside)
    files.replace(wrapper, source, 0o777)
    os.replace(wrapper, path)
    return f"kept your hook as {aside.name}, and installed as"


def _uninstall_file(path: Path) -> bool:
    """Take lore's block out of a file, or put back the hook that the file wraps.

    Returns False, with nothing changed, if the lines are not as lore wrote them.
    """
    old = files.read(path, files.ANY_SIZE)
    new = _split_block(old)[1]
    aside = _aside_path(path)
    if new == old:
        return False
    is_only_header = new in (*_HEADERS, *map(_for_enforcing, _HEADERS))
    if _chain_lines(old) and os.path.lexists(aside):
        if not is_only_header:
            return False  # The user has added to the script that calls their hook.
        os.replace(aside, path)
        _remove_links_folder(path.parent)
    elif not is_only_header or not transaction.delete(path):
        files.replace(path, new)
    return True


def _make_links_folder(aside: Path) -> None:
    """Fill a folder with symbolic links, in which the set-aside hook has its old name."""
    hooks = aside.parent
    folder = hooks.with_name(_LINKS_FOLDER)
    files.make_folder(folder)
    names = {name: name for name in os.listdir(hooks) if name not in STAGES}
    names[aside.stem] = aside.name
    # As another hook's neighbour it was linked to what is now the wrapper, which would loop.
    if (folder / aside.stem).is_symlink():
        (folder / aside.stem).unlink()
    for name, target in names.items():
        if not os.path.lexists(folder / name):
            (folder / name).symlink_to(Path("..", hooks.name, target))
            files.give_to_folder_owner(folder / name)


def _remove_links_folder(hooks: Path) -> None:
    """Remove the folder of symbolic links once no hook is set aside."""
    folder = hooks.with_name(_LINKS_FOLDER)
    if folder.is_dir() and not any(hooks.glob(f"*{_ASIDE_SUFFIX}")):
        for link in filter(Path.is_symlink, list(folder.iterdir())):
            link.unlink()
        with suppress(OSError):  # The user's hook may have written a file there.
            folder.rmdir()


def _split_block(source: bytes) -> tuple[bytes, bytes]:
    """Return the first block of lore's lines, and the file without any such block."""
    blocks = []
    kept = []
    block: list[bytes] = []
    for line in source.splitlines(keepends=True):
        if line == _BEGIN:
            kept += block  # It was never closed, so these lines may be the user's.
            block = [line]
        elif block:
            block.append(line)
        else:
            kept.append(line)
        if block and line == _END:
            blocks.append(b"".join(block))
            block = []
    return b"".join(blocks[:1]), b"".join(kept + block)


def _chain_lines(source: bytes) -> list[str]:
    """Return the lines in `source` that call a hook which was set aside."""
    return [chain for chain in (_LINK_CHAIN, _DIRECT_CHAIN) if chain.encode() in source]


def _fallback_chain(stage: str) -> str:
    """Return the line that finds the user's hook after a tool has copied or renamed lore's."""
    git_dir = "$(git rev-parse --git-common-dir)"
    places = (
        f'"{git_dir}/{_LINKS_FOLDER}/{stage}" "$(dirname "$0")/{stage}{_ASIDE_SUFFIX}" '
        f'"{git_dir}/hooks/{stage}{_ASIDE_SUFFIX}"'
    )
    # The variable ends the loop if the hook that is found calls this file in turn.
    return (
        f'[ "$LORE_CHAINED" = "$0" ] || for old in {places}; do '
        '[ ! -x "$old" ] || { export LORE_CHAINED="$0"; exec "$old" "$@"; }; done'
    )


def _files_to_clean(folder: Path, stage: str) -> list[Path]:
    """Return the files that may hold lore's line, including those that other tools renamed."""
    return [
        *hook_files(folder, stage),
        *(folder / (stage + suffix) for suffix in _DISPLACED_SUFFIXES),
    ]


def _shared_folder_instructions(folder: Path, stages: Sequence[str]) -> list[str]:
    report = []
    for stage in stages:
        report.append(
            f"Add this line at the top of {hook_files(folder, stage)[0]}, below any #! line:"
        )
        report.append("    " + script.portable_hook_line(f"lore-{stage}"))
    return [
        *report,
        "A new file must be executable and start with #!/bin/sh.",
        "The line finds lore on PATH; for teammates who lack it, it does nothing.",
    ]


def _aside_path(path: Path) -> Path:
    """Return the path at which the user's hook is kept once a wrapper replaces it."""
    return path.with_suffix(_ASIDE_SUFFIX)
