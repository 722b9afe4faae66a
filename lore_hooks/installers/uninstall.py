"""Plan the steps that take lore off this machine. A step that fails does not stop the others.

Purging deletes only the files that lore made, which it knows by the patterns below. They cover
every release. Add each new kind of file, or `uninstall --purge` will leave it.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lore_hooks import agents
from lore_hooks.agents.agent import Setup
from lore_hooks.git.layout import Layout, find_layout, linked_worktrees
from lore_hooks.installers import connect, git_hooks, pre_commit
from lore_hooks.mirror.database import FLAG_NAME, MIRROR_NAME
from lore_hooks.state import footprint, projects, settings
from lore_hooks.util import dirs, files, spelling
from lore_hooks.util.errors import LoreError, explain

_RUNS_LORE = re.compile(rb"""/lore(-agent-hook)?(\.exe)?(["']| context )""")

_ID = "[0-9a-f]{16}"
_DAMAGED = r"(\.damaged-\d+)?"
_JOURNAL = "(-journal)?"
_MODEL = "models/(granite-embedding-107m-multilingual|paraphrase-multilingual-MiniLM-L12-v2)"
_CLONE = rf"sync/{_ID}\.(git|partial)"
_SAVED_COPY = rf"saved/({_ID}|.*-[0-9a-f]{{8}})/\d{{8}}T\d{{6}}Z-[0-9a-f]{{6}}"
_TEMPORARY = re.escape(files.TEMPORARY_PREFIX) + ".*"

# Each pattern has a regular expression for each part of a path. `**` is any run of folders.
_CACHE_FILES = [
    MIRROR_NAME.pattern + _JOURNAL,
    FLAG_NAME.pattern,
    rf"{_ID}\.vectors\.v\d+\.sqlite3{_JOURNAL}",
    r"idle/\d+",
    r"no-rules/[0-9a-f]{8}\.json",
    rf"models/{_ID}\.vocabulary\.v\d+\.npy",
    rf"{_MODEL}/(config\.json|tokenizer\.json|model\.safetensors)",
    rf"{_MODEL}/1_Pooling/config\.json",
    rf"{_MODEL}/\.cache/huggingface/**/.*",
    rf"{_CLONE}/([A-Z_]*HEAD|config|description|index|packed-refs|shallow|gc\.(log|pid))(\.lock)?",
    rf"{_CLONE}/fast_import_crash_\d+",
    rf"{_CLONE}/(objects|refs|reftable|info|logs|branches|hooks)/**/.*",
]
_CONFIG_FILES = [r"config\.toml"]
_STATE_FILES = [
    r"footprint\.json",
    "history-notice",
    rf"projects\.toml{_DAMAGED}",
    rf"projects/{_ID}/(clock|cues|enforced|mutes|reminders|reviews|sync)\.json{_DAMAGED}",
    rf"history/{_ID}/(seen|deleted|versions\.sqlite3{_DAMAGED}{_JOURNAL})",
    r"conversations/for\..*\.(json|prompt)",
    rf"{_SAVED_COPY}/**/.*\.[mM][dD]",
    # With the swap files and backups that an editor leaves beside a draft.
    rf"drafts/{_ID}/{_ID}/.*-[0-9a-f]{{6}}-[0-9a-f]{{8}}\.md.*",
]
_REPOSITORY_FILES = [
    r"config\.toml",
    r"(adopted|branches|checkouts|hooks|identity|made-folders|reminded|stores|sync)\.json",
    r"(seen|seen-piped|left-out|alarm-piped)\.json",
]


@dataclass(frozen=True)
class Step:
    """One thing that `lore uninstall` offers to remove."""

    title: str
    # Makes the change, and returns the lines to show.
    run: Callable[[], list[str]]


@dataclass
class Removal:
    """The steps of `lore uninstall`, and what it has to leave."""

    steps: list[Step] = field(default_factory=list)
    # Known repositories that are no longer where they were.
    gone: list[str] = field(default_factory=list)
    # What lies in lore's folders, but is not lore's.
    kept: list[Path] = field(default_factory=list)
    # What stays because lore cannot change it, and why.
    problems: list[str] = field(default_factory=list)
    # The checkouts in which pre-commit runs lore for this person.
    run_by_pre_commit: list[Layout] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def collecting_errors(self, subject: object) -> Iterator[None]:
        """Record an error in the block as a problem with `subject`, and continue."""
        try:
            yield
        except (LoreError, OSError) as error:
            cause = explain(error)
            if str(subject) not in cause:
                cause = f"{subject}: {cause}"
            self.problems.append(cause)


@dataclass
class _Contents:
    """The paths in one of lore's folders, grouped by who made them."""

    own_files: list[Path] = field(default_factory=list)
    own_folders: list[Path] = field(default_factory=list)
    # What lore did not make. A folder stands for all that is in it.
    foreign: list[Path] = field(default_factory=list)
    # Symbolic links in place of lore's files or folders, whose data is then somewhere else.
    links: list[Path] = field(default_factory=list)


def plan(here: Layout, *, purge: bool, only_me: bool | None = None) -> Removal:
    """Return the steps that remove lore's hooks and entries, and with `purge` its data too.

    With `only_me`, no shared configuration is edited. None means so only where the user has
    chosen that before.
    """
    removal = Removal()
    repositories = _repositories(removal, here)
    for layout in repositories:
        with removal.collecting_errors(layout.root):
            _plan_git_hooks(removal, layout)
        with removal.collecting_errors(layout.root):
            _plan_pre_commit(removal, layout, only_me)
    _plan_agents(removal, here)
    if purge:
        _plan_purge(removal, repositories)
    return removal


def _repositories(removal: Removal, here: Layout) -> list[Layout]:
    """Return the known repositories and the current one. Record those that are gone."""
    found = {}
    for root in dict.fromkeys(project.root for project in projects.known_projects()):
        if not os.path.isdir(root):
            removal.gone.append(root)
            continue
        top = spelling.canonical(root)
        layout = find_layout(top)
        # A folder that has lost its .git may lie inside some other repository.
        if layout.common_dir and layout.top == top:
            found[layout.common_dir] = layout
    if here.common_dir:
        found[here.common_dir] = here
    return list(found.values())


def _plan_git_hooks(removal: Removal, layout: Layout) -> None:
    paths = git_hooks.installed_files(layout)
    is_all_shared = all(git_hooks.is_shared(layout, path.parent) for path in paths)
    if is_all_shared and footprint.has_hooks(layout.common_dir or ""):
        title = f"Stop expecting lore's hooks in {layout.root}"
        removal.steps.append(Step(title, partial(_forget_hooks, layout)))
    for path in paths:
        if git_hooks.is_shared(layout, path.parent):
            removal.problems.append(f"{path} is tracked or shared. Delete lore's line yourself.")
        else:
            run = partial(_remove_hook, layout, path)
            removal.steps.append(Step(f"Remove lore's hook from {path}", run))


def _forget_hooks(layout: Layout) -> list[str]:
    git_hooks.record_uninstalled(layout)
    return []


def _remove_hook(layout: Layout, path: Path) -> list[str]:
    if not git_hooks.remove_from(layout, path):
        raise LoreError(f"{path} was changed by hand. Delete lore's line yourself.")
    return [f"Removed lore's hook from {path}"]


def _plan_pre_commit(removal: Removal, layout: Layout, only_me: bool | None) -> None:
    if only_me:
        if pre_commit.can_opt_out(layout):
            title = f"Turn off lore's pre-commit hooks in {layout.root}, for you alone"
            removal.steps.append(Step(title, partial(pre_commit.opt_out, layout)))
    elif only_me is False or not pre_commit.has_opted_out(layout):
        for top in dict.fromkeys([layout.top, layout.root, *linked_worktrees(layout)]):
            with removal.collecting_errors(top):
                _plan_shared_config(removal, find_layout(top), layout)


def _plan_shared_config(removal: Removal, checkout: Layout, layout: Layout) -> None:
    if not spelling.is_same_path(checkout.common_dir or "", layout.common_dir or ""):
        return
    if pre_commit.runs_lore(checkout):
        removal.run_by_pre_commit.append(checkout)
    removal.notes += pre_commit.check_hook_note(checkout)
    if not pre_commit.lists_removable(checkout):
        return
    # A team's entry that never ran in this clone is not this machine's to remove.
    if pre_commit.runners(checkout).keys() & set(git_hooks.STAGES):
        path = Path(checkout.top, pre_commit.CONFIG_FILE)
        title = f"Remove lore's hooks from {path}, which your teammates share"
        removal.steps.append(Step(title, partial(pre_commit.uninstall, checkout)))


def _plan_agents(removal: Removal, here: Layout) -> None:
    """Add a step for each agent's file that holds lore's entries."""
    try:
        configured = settings.load(here.common_dir)
    except (LoreError, OSError):
        # Lore's own broken settings must not keep it installed.
        configured = settings.Settings()
    seen = set()
    for name, setup in connect.setups(configured).items():
        # Each file gets its own step, so that a broken one does not keep lore in the others.
        for path in dict.fromkeys(part.path for part in setup.parts):
            seen.add(path)
            one_file = Setup(setup.folder, [part for part in setup.parts if part.path == path])
            with removal.collecting_errors(path):
                if _mentions_lore(path) and connect.plan(one_file, None):
                    title = f"Disconnect {agents.CONNECTABLE[name].title} in {path}"
                    removal.steps.append(Step(title, partial(_disconnect, one_file)))
    for path in sorted(footprint.read().edited.keys() - seen):
        with removal.collecting_errors(path):
            if _RUNS_LORE.search(files.read_if_present(path, files.ANY_SIZE) or b""):
                removal.problems.append(
                    f"{path} still runs lore. Run this again with the variable or setting that "
                    "pointed to it, or delete lore's entries yourself."
                )


def _mentions_lore(path: Path) -> bool:
    data = files.read_if_present(path, files.ANY_SIZE) or b""
    return b"lore" in data.replace(b"\0", b"")  # UTF-16 has zeros between the letters.


def _disconnect(setup: Setup) -> list[str]:
    plans = connect.plan(setup, None)
    connect.apply(plans)
    return [f"Removed lore from {file.path}" for file in plans]


def _plan_purge(removal: Removal, repositories: list[Layout]) -> None:
    """Add a step for each of lore's folders that holds files of its own, or nothing."""
    made = footprint.read().folders
    folders = [Path(layout.common_dir or "", "lore") for layout in repositories]
    for folder in folders + footprint.own_folders():
        links = []
        if os.path.islink(folder):
            links = [folder]
        elif os.path.lexists(folder):
            with removal.collecting_errors(folder):
                found = _classify_folder(folder)
                links = found.links
                removal.kept += found.foreign
                if found.own_files or not (found.foreign or links):
                    title = f"Delete lore's files in {folder}"
                    removal.steps.append(
                        Step(title, partial(_delete_own_files, removal, folder, made))
                    )
        for link in links:
            target = os.path.realpath(link)
            removal.problems.append(f"{link} is a link to {target}. Delete both yourself.")


def _delete_own_files(removal: Removal, folder: Path, made: set[Path]) -> list[str]:
    found = _classify_folder(folder)
    for path in found.own_files:
        with removal.collecting_errors(path):
            files.delete(path)
    footprint.remove_empty_folders([*found.own_folders, *made])
    if any(map(os.path.lexists, found.own_files)):
        raise LoreError(f"{folder} could not be deleted in full. Check its permissions.")
    if os.path.lexists(folder):
        return [f"Deleted lore's files in {folder}"]
    return [f"Deleted {folder}"]


def _classify_folder(folder: Path) -> _Contents:
    """Group what is in one of lore's folders by who made it. No symbolic link is followed."""
    # The XDG variables may all name the same folder.
    kinds = [
        (dirs.cache(), _CACHE_FILES),
        (dirs.config(), _CONFIG_FILES),
        (dirs.state(), _STATE_FILES),
    ]
    patterns = [pattern for place, own in kinds if place == folder for pattern in own]
    found = _Contents()
    _classify(folder, [pattern.split("/") for pattern in patterns or _REPOSITORY_FILES], found)
    return found


def _classify(folder: Path, patterns: Sequence[list[str]], found: _Contents) -> None:
    """Add the folder's paths to `found`, descending where a pattern continues."""
    found.own_folders.append(folder)
    for path in sorted(folder.iterdir()):
        rests = [rest for pattern in patterns for rest in _remaining_patterns(path.name, pattern)]
        below = [rest for rest in rests if rest]
        if os.path.islink(path):
            (found.links if rests else found.foreign).append(path)
        elif path.is_dir() and below:
            _classify(path, below, found)
        elif path.is_file() and ([] in rests or re.fullmatch(_TEMPORARY, path.name)):
            found.own_files.append(path)
        else:
            found.foreign.append(path)


def _remaining_patterns(name: str, pattern: list[str]) -> list[list[str]]:
    """Return what may be left of the pattern once it has matched this name."""
    if pattern[0] == "**":
        return [pattern, *_remaining_patterns(name, pattern[1:])]
    return [pattern[1:]] if re.fullmatch(pattern[0], name, re.DOTALL) else []
