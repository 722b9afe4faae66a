"""Install and remove lore's hooks through a hook framework: pre-commit or prek."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from lore_hooks.git import commands
from lore_hooks.git.commands import GitError
from lore_hooks.git.layout import Layout
from lore_hooks.hooks.git import script
from lore_hooks.installers import git_hooks, programs, transaction
from lore_hooks.installers import pre_commit_config as config
from lore_hooks.installers.git_hooks import STAGES
from lore_hooks.state import footprint
from lore_hooks.util import dirs, files
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError

CONFIG_FILE = ".pre-commit-config.yaml"

# `-m` would import from the repository, and Python 3.10 has no `-P` to prevent that.
_RUN_PRE_COMMIT = (
    "import sys; sys.path = [path for path in sys.path if path]; "
    "from pre_commit.main import main; sys.exit(main())"
)


@dataclass(frozen=True)
class Runner:
    """The hook with which pre-commit or prek runs one git stage."""

    framework: str
    command: str
    # None for a hook in git's configuration, which is where prek puts them from git 2.54 on.
    file: Path | None


def install(layout: Layout, repo: str | None, rev: str | None) -> list[str]:
    """Add lore's hooks to the configuration, install them, and return the lines to show."""
    if git_hooks.hooks_folder(layout) != git_hooks.own_folder(layout):
        raise LoreError("pre-commit does not install while core.hooksPath is set. Use --via git.")

    top = Path(layout.top)
    program = framework_command(layout)

    def add(source: str) -> str:
        origin = _origin(repo, rev) if config.missing_ids(source) else ("", "")
        return config.add(source, *origin, list(runners(layout)))

    # Hooks whose environment cannot be built would fail every git command, so build it first.
    old = read_config(layout)
    report = _edit_config(layout, add, lambda: programs.run([*program, "install-hooks"], top))
    if not report:
        report.append(f"{CONFIG_FILE} has lore's hooks already.")
    # Without this flag, every git command fails on a branch that has no config.
    flags = ["--allow-missing-config", *(f"--hook-type={stage}" for stage in STAGES)]
    folder = git_hooks.own_folder(layout)
    git_hooks.register_repository(layout)
    git_hooks.make_folder(layout, folder)
    before_install = set(folder.iterdir())
    output = programs.run([*program, "install", *flags], top)[1]
    for path in set(folder.iterdir()) - before_install:
        files.give_to_folder_owner(path)
    report += [
        line for line in output.splitlines() if re.search(" installed at |^Registered ", line)
    ]
    before = config.load(old)
    if config.hooks(before) and "default_stages" not in before:
        report.append(
            "Merge this change into your open branches. On a branch without its default_stages, "
            "your other hooks now run on checkouts and on commit messages too."
        )
    return report


def uninstall(layout: Layout) -> list[str]:
    """Remove lore's hooks and the runners that only they needed. Return the lines to show."""
    if _config_links_outside(layout):
        return [f"{CONFIG_FILE} was not read: it is a link that leads out of the repository."]
    source = read_config(layout)
    if not any(hook_id in source for hook_id in config.HOOK_IDS):
        return []
    program = framework_command(layout)
    report = _edit_config(layout, config.remove)
    unused = set(runners(layout)) - config.stages_in_use(config.load(read_config(layout)))
    spare = [f"--hook-type={stage}" for stage in STAGES if stage in unused]
    if spare:
        report += programs.run([*program, "uninstall", *spare], Path(layout.top))[1].splitlines()
        report.append(f"Teammates should run `pre-commit uninstall {' '.join(spare)}` too.")
        footprint.remove_git_folders(layout.common_dir or "")
    return report


def listed_ids(layout: Layout) -> list[str]:
    """Return the ids of lore's hooks in the configuration. A broken one is searched as text."""
    if _config_links_outside(layout):
        return []
    ids = [*config.HOOK_IDS, config.CHECK_ID]
    try:
        present = [hook.get("id") for hook in config.hooks(config.load(read_config(layout)))]
    except (LoreError, OSError):
        source = files.read_line(Path(layout.top, CONFIG_FILE))
        return [hook_id for hook_id in ids if hook_id in source]
    return [hook_id for hook_id in ids if hook_id in present]


def runs_lore(layout: Layout) -> bool:
    """Return whether the configuration lists lore, and a framework is set up to run it here."""
    return bool(listed_ids(layout) and runners(layout)) and not has_opted_out(layout)


def lists_removable(layout: Layout) -> bool:
    """Return whether the configuration lists a hook that `uninstall` would delete."""
    return bool(set(listed_ids(layout)) & set(config.HOOK_IDS))


def can_opt_out(layout: Layout) -> bool:
    """Return whether `opt_out` could have an effect, on this branch or on another."""
    return bool(listed_ids(layout) or runners(layout)) and not has_opted_out(layout)


def has_opted_out(layout: Layout) -> bool:
    """Return whether this person has turned off the hooks that the configuration lists."""
    return bool(layout.common_dir) and commands.is_config_false(layout, script.PRE_COMMIT_SWITCH)


def opt_out(layout: Layout) -> list[str]:
    """Turn off lore's hooks in this clone, and change no tracked file. Return the lines to show.

    The framework's hook files stay, because only it knows at which stages the other hooks run.
    """
    _set_switch(layout, "false")
    report = [
        f"Turned off lore's pre-commit hooks for you in {layout.root}",
        "pre-commit still lists them, but they do nothing if it pins lore 0.3.0 or later. "
        "`lore setup` turns them on again.",
    ]
    if config.CHECK_ID in listed_ids(layout):
        report.append("Until then, the team's rules are not checked when you commit.")
    return report


def opt_in(layout: Layout) -> list[str]:
    """Undo `opt_out`, and return the lines to show."""
    if not has_opted_out(layout):
        return []
    _set_switch(layout, "true")
    return ["Turned lore's pre-commit hooks on again for you."]


def check_hook_note(layout: Layout) -> list[str]:
    """Return a line about the hook that `uninstall` leaves, if the configuration lists it."""
    if config.CHECK_ID not in listed_ids(layout):
        return []
    path = Path(layout.top, CONFIG_FILE)
    return [f"{config.CHECK_ID} stays in {path}. To stop the team's checks, delete that entry."]


def _set_switch(layout: Layout, value: str) -> None:
    command = ["git", "config", "--local", "--replace-all", script.PRE_COMMIT_SWITCH, value]
    programs.run(command, Path(layout.top))
    files.give_to_folder_owner(Path(layout.common_dir or "", "config"))


def problems(layout: Layout, runner: Runner) -> list[str]:
    """Return what would keep a hook that the configuration lists from running."""
    found = []
    hook = runner.file
    if hook and not os.access(hook, os.X_OK):
        found.append(f"{hook} is not executable. Run `lore hooks install --via pre-commit`.")
    if not re.search("--(skip-on|allow)-missing-config", runner.command):
        found.append(
            "it will fail on a branch without a config. Run `lore hooks install --via pre-commit`."
        )
    if hook:
        other = script.framework(f"{hook}{script.LEGACY_SUFFIX}")
        if other:
            found.append(
                f"{hook}{script.LEGACY_SUFFIX} is {other}'s hook, and fails there. Delete it."
            )
    if _is_unstaged(layout):
        found.append(f"pre-commit fails while {CONFIG_FILE} is unstaged. Stage that file.")
    return found


def runners(layout: Layout) -> dict[str, Runner]:
    """Return the runner of each stage that pre-commit or prek is set up for, by stage."""
    found = {}
    for path in sorted(git_hooks.hooks_folder(layout).glob("*")):
        if path.suffix:
            continue
        framework = script.framework(str(path))
        if framework:
            found[path.name] = Runner(framework, files.read_line(path), path)
    command = ["git", "config", "--get-regexp", r"^hook\.prek-managed-"]
    configured = programs.run(command, Path(layout.top), check=False)[1]
    for stage, text in re.findall(r"(?m)^hook\.prek-managed-([\w-]+)\.command (.*)", configured):
        found[stage] = Runner("prek", text, None)
    return found


def framework_command(layout: Layout) -> list[str]:
    """Return the command that runs this repository's framework.

    That is prek if it installed any hook here, because pre-commit would break such a hook.
    """
    if any(runner.framework == "prek" for runner in runners(layout).values()):
        if not shutil.which("prek"):
            raise LoreError("this repository's hooks are prek's, but prek is not on PATH")
        return ["prek"]
    if shutil.which("pre-commit"):
        return ["pre-commit"]
    return [sys.executable, "-c", _RUN_PRE_COMMIT]


def read_config(layout: Layout) -> str:
    """Return the text of the configuration, or "" if there is none."""
    path = _config_path(layout)
    return _decode_config(path, files.read_if_present(path)).text


def _config_links_outside(layout: Layout) -> bool:
    """Return whether the config is a symbolic link by which a clone could reach other files."""
    top = os.path.realpath(layout.top)
    path = os.path.join(top, CONFIG_FILE)
    target = os.path.realpath(path)
    if dirs.is_inside(target, top):
        # Git's own files are not the repository's content, and may hold credentials.
        in_git_folder = ".git" in os.path.relpath(target, top).lower().split(os.sep)
        git_folder = os.path.realpath(layout.common_dir or os.path.join(top, ".git"))
        return in_git_folder or (
            dirs.is_inside(target, git_folder) and dirs.is_inside(git_folder, top)
        )
    # The user's own link may lead out, but not by way of a link that came with the clone.
    first_step = Path(top, os.readlink(path))
    for step in (first_step, *first_step.parents):
        if step.is_symlink() and dirs.is_inside(os.path.realpath(step.parent), top):
            return True
    try:
        return bool(commands.get_tracked_files(layout, f":(icase){CONFIG_FILE}"))
    except GitError:
        return True


def _config_path(layout: Layout) -> Path:
    """Return the configuration's path, or raise LoreError if it is an unsafe symbolic link."""
    path = Path(layout.top, CONFIG_FILE)
    if _config_links_outside(layout):
        raise LoreError(f"{path} is a link that leads out of the repository. Make it a file.")
    return path


def _decode_config(path: Path, data: bytes | None) -> Document:
    try:
        return Document.from_config(data or b"")
    except ValueError as error:
        raise LoreError(f"{path} is {error}. Save it as UTF-8.") from None


def _without_credentials(url: str) -> str:
    parts = urlsplit(url)
    if not parts.netloc:
        return url
    user, _, host = parts.netloc.rpartition("@")
    # In ssh://git@host the name is the service's account. In https it may be a token.
    account = user.partition(":")[0] + "@" if user and parts.scheme == "ssh" else ""
    return f"{parts.scheme}://{account}{host}{parts.path}"


def _origin(repo: str | None, rev: str | None) -> tuple[str, str]:
    """Return the `repo` and `rev` to write: those given, or where lore was installed from."""
    if repo and _without_credentials(repo) != repo:
        raise LoreError(f"--repo holds credentials. Use {_without_credentials(repo)} instead.")
    # Tags and commit ids have digits in them, and the usual branch names do not.
    if rev and not re.search(r"\d", rev):
        raise LoreError(f"--rev {rev} looks like a branch, which moves. Name a tag or commit.")
    record = json.loads(metadata.distribution("lore-hooks").read_text("direct_url.json") or "{}")
    if "vcs_info" in record and not record["url"].startswith("file:"):
        installed_from = _without_credentials(record["url"])
        if repo in (None, installed_from):
            return installed_from, rev or record["vcs_info"]["commit_id"]
    if not repo or not rev:
        raise LoreError(
            "lore was not installed from a remote git URL that teammates could use. "
            "Give --repo URL and --rev TAG_OR_COMMIT."
        )
    return repo, rev


def _is_unstaged(layout: Layout) -> bool:
    return bool(commands.get_patch(layout, commands.compare_working_tree(CONFIG_FILE), 1).data)


def _edit_config(
    layout: Layout, change: Callable[[str], str], check: Callable[[], object] = lambda: None
) -> list[str]:
    """Apply `change` to the configuration's text, and return the lines to show to the user.

    If `check` fails on the edited file, the file is put back as it was.
    """
    path = _config_path(layout)
    before = files.read_if_present(path)
    document = _decode_config(path, before)
    old = document.text
    try:
        new = change(old)
    except LoreError as error:
        raise LoreError(f"{path} was not changed: {error}") from None
    was_unstaged = _is_unstaged(layout)
    if new != old:
        _save_config(path, document.with_text(new) if new else None)
    try:
        check()
    except LoreError as error:
        _save_config(path, before)
        raise LoreError(f"nothing was changed, because {error}") from None
    if new == old:
        return []
    verb = "Changed" if new else "Deleted"
    report = [f"{verb} {path}, which your teammates share once it is committed."]
    # While that file has unstaged changes, pre-commit fails every checkout and commit.
    if was_unstaged:
        report.append(f"Run `git add {CONFIG_FILE}`: pre-commit fails while it is unstaged.")
    elif _is_unstaged(layout):
        _stage_config(layout)
        report.append("Staged that change, because pre-commit fails while it is unstaged.")
    return report


def _stage_config(layout: Layout) -> None:
    top = Path(layout.top)
    programs.run(["git", "add", "--", CONFIG_FILE], top)
    # Run as root, git leaves a new index and a new object that the user could not replace.
    blob = programs.run(["git", "rev-parse", f":{CONFIG_FILE}"], top, check=False)[1]
    for name in ("index", f"objects/{blob[:2]}", f"objects/{blob[:2]}/{blob[2:]}"):
        path = top / programs.run(["git", "rev-parse", "--git-path", name], top)[1]
        if blob and path.exists():
            files.give_to_folder_owner(path)


def _save_config(path: Path, data: bytes | None) -> None:
    """Write the configuration, or delete it if `data` is None."""
    if data is not None:
        files.replace(path, data)
    elif os.path.lexists(path) and not transaction.delete(path):
        files.replace(path, b"repos: []\n")
