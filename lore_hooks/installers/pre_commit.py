"""Install lore's hooks through pre-commit."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from lore_hooks import files
from lore_hooks.encoding import Document
from lore_hooks.errors import LoreError
from lore_hooks.git.layout import Layout
from lore_hooks.hooks import script
from lore_hooks.installers import git_hooks, programs
from lore_hooks.installers import pre_commit_config as config
from lore_hooks.installers.git_hooks import STAGES

CONFIG_FILE = ".pre-commit-config.yaml"

_MOVING_REVISIONS = ("HEAD", "main", "master", "develop", "trunk")


def read(layout: Layout) -> str:
    return _document(layout).text


def _document(layout: Layout) -> Document:
    return Document.of(files.read_if_present(Path(layout.top, CONFIG_FILE)) or b"")


def _program() -> list[str]:
    return ["pre-commit"] if shutil.which("pre-commit") else [sys.executable, "-Pm", "pre_commit"]


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    if not parts.netloc:
        return url
    user, _, host = parts.netloc.rpartition("@")
    # In ssh://git@host the name is the service's account. In https it may be a token.
    account = user.partition(":")[0] + "@" if user and parts.scheme == "ssh" else ""
    return f"{parts.scheme}://{account}{host}{parts.path}"


def _origin(repo: str | None, rev: str | None) -> tuple[str, str]:
    """What to write: as given, or else where this copy of lore was installed from."""
    if repo and without_credentials(repo) != repo:
        raise LoreError(f"--repo holds credentials. Use {without_credentials(repo)} instead.")
    if rev in _MOVING_REVISIONS:
        raise LoreError(
            f"--rev {rev} moves, and pre-commit never updates it. Name a tag or commit."
        )
    record = json.loads(metadata.distribution("lore-hooks").read_text("direct_url.json") or "{}")
    if "vcs_info" in record and not record["url"].startswith("file:"):
        installed_from = without_credentials(record["url"])
        if repo in (None, installed_from):
            return installed_from, rev or record["vcs_info"]["commit_id"]
    if not repo or not rev:
        raise LoreError(
            "lore was not installed from a remote git URL that teammates could use. "
            "Give --repo URL and --rev TAG_OR_COMMIT."
        )
    return repo, rev


def _is_unstaged(layout: Layout) -> bool:
    command = ["git", "diff", "--quiet", "--no-ext-diff", "--", CONFIG_FILE]
    return programs.run(command, Path(layout.top), check=False)[0] == 1


def _edit(layout: Layout, change: Callable[[str], str]) -> list[str]:
    path = Path(layout.top, CONFIG_FILE)
    old = read(layout)
    try:
        new = change(old)
    except LoreError as error:
        raise LoreError(f"{path} was not changed: {error}") from None
    if new == old:
        return []
    was_unstaged = _is_unstaged(layout)
    if new:
        files.replace(path, _document(layout).with_text(new))
    else:
        path.unlink()
    report = [
        f"{'Changed' if new else 'Deleted'} {path}, which your teammates share once committed."
    ]
    # While that file has unstaged changes, pre-commit fails every checkout and commit.
    if was_unstaged:
        report.append(f"Run `git add {CONFIG_FILE}`: pre-commit fails while it is unstaged.")
    elif _is_unstaged(layout):
        programs.run(["git", "add", "--", CONFIG_FILE], Path(layout.top))
        report.append("Staged that change, because pre-commit fails while it is unstaged.")
    return report


def _installed_stages(folder: Path) -> list[str]:
    hooks = [path for path in sorted(folder.glob("*")) if not path.suffix]
    return [path.name for path in hooks if script.is_frameworks(str(path))]


def install(layout: Layout, repo: str | None, rev: str | None) -> list[str]:
    folder = git_hooks.hooks_folder(layout)
    if folder != Path(layout.common_dir or "", "hooks"):
        raise LoreError("pre-commit does not install while core.hooksPath is set. Use --via git.")

    def add(source: str) -> str:
        origin = _origin(repo, rev) if config.missing_ids(source) else ("", "")
        running = _installed_stages(folder) + re.findall(r"\bmanual\b", source)
        return config.add(source, *origin, running)

    report = _edit(layout, add) or [f"{CONFIG_FILE} has lore's hooks already."]
    # Without these flags, a branch that has no config fails, and the first switch builds lore.
    flags = ["--allow-missing-config", "--install-hooks", *(f"-t{stage}" for stage in STAGES)]
    try:
        output = programs.run([*_program(), "install", *flags], Path(layout.top))[1]
    except LoreError as error:
        # Hooks whose environment cannot be built would fail every git command.
        uninstall(layout)
        raise LoreError(f"lore's entry was taken out again, because {error}") from None
    return report + [line for line in output.splitlines() if " installed at " in line]


def uninstall(layout: Layout) -> list[str]:
    source = read(layout)
    if not any(hook_id in source for hook_id in config.HOOK_IDS):
        return []
    report = _edit(layout, config.remove)
    rest = config.load(read(layout))
    used = [rest.get("default_install_hook_types"), rest.get("default_stages")]
    used += [hook.get("stages") for hook in config.hooks(rest)]
    installed = _installed_stages(git_hooks.hooks_folder(layout))
    if spare := [f"-t{stage}" for stage in STAGES if stage in installed and stage not in str(used)]:
        output = programs.run([*_program(), "uninstall", *spare], Path(layout.top))[1]
        report += output.splitlines()
        report.append(f"Teammates should run `pre-commit uninstall {' '.join(spare)}` too.")
    return report


def problems(layout: Layout, hook: Path) -> list[str]:
    """What would stop a hook that the configuration lists."""
    found = []
    if not os.access(hook, os.X_OK):
        found.append(f"{hook} is not executable. Run `lore hooks install --via pre-commit`.")
    if not re.search("--(skip-on|allow)-missing-config", files.read_line(hook)):
        found.append(
            "it will fail on a branch without a config. Run `lore hooks install --via pre-commit`."
        )
    if _is_unstaged(layout):
        found.append(f"pre-commit fails while {CONFIG_FILE} is unstaged. Stage that file.")
    return found
