"""Every layout and override: built here, and checked against both lore and Claude Code.

Each function builds one in `base` and returns the folder to start in and the expected store.
"""

import json
import os
import shutil
from pathlib import Path

from helpers import git, new_repository, slug, store_of, write

CASES = {}


def case(build):
    CASES[build.__name__] = build
    return build


def _folder(path):
    path.mkdir(parents=True, exist_ok=True)
    return path


def _worktree(base, of=None):
    git("worktree", "add", "--detach", base / "tree", cwd=of or new_repository(base / "repo"))
    return base / "tree"


def _bare(base, name):
    git("clone", "--bare", new_repository(base / "origin"), base / name)
    return base / name


def _submodule(base):
    git("submodule", "add", new_repository(base / "lib"), "sub", cwd=new_repository(base / "super"))
    return base / "super/sub"


def _home():
    return Path(os.environ["HOME"])


def _setting(path, value, prefix=""):
    write(path, prefix + json.dumps({"autoMemoryDirectory": value}, default=str))


def _trusted(base):
    entry = {str(base): {"hasTrustDialogAccepted": True}}
    write(_home() / ".claude.json", json.dumps({"projects": entry}))
    return new_repository(base / "repo")


@case
def subfolder(base):
    return _folder(new_repository(base / "repo") / "a/b"), store_of(base / "repo")


@case
def inside_the_git_folder(base):
    return new_repository(base / "repo") / ".git/refs", store_of(base / "repo")


@case
def symlink_to_repository(base):
    (base / "link").symlink_to(new_repository(base / "repo"))
    return base / "link", store_of(base / "repo")


@case
def no_repository(base):
    return _folder(base / "plain/sub"), store_of(base / "plain/sub")


@case
def linked_worktree(base):
    return _folder(_worktree(base) / "sub"), store_of(base / "repo")


@case
def worktree_with_relative_links(base):
    write(_worktree(base) / ".git", "gitdir: ../repo/.git/worktrees/tree\n")
    write(base / "repo/.git/worktrees/tree/gitdir", "../../../../tree/.git\n")
    return base / "tree", store_of(base / "repo")


@case
def moved_worktree(base):
    return _worktree(base).rename(base / "moved"), store_of(base / "moved")


@case
def copied_worktree(base):
    return shutil.copytree(_worktree(base), base / "copy"), store_of(base / "copy")


@case
def bare_repository(base):
    return _bare(base, "bare.git"), store_of(base / "bare.git")


@case
def worktree_of_bare(base):
    return _worktree(base, _bare(base, "bare.git")), store_of(base / "bare.git")


@case
def worktree_of_dot_bare(base):
    return _worktree(base, _bare(base, "hub/.bare")), store_of(base / "hub/.bare")


@case
def hub_of_dot_bare(base):
    write(_bare(base, "hub/.bare").parent / ".git", "gitdir: ./.bare\n")
    return base / "hub", store_of(base / "hub")


@case
def worktree_of_bare_dot_git(base):
    return _worktree(base, _bare(base, "hub/.git")), store_of(base / "hub")


@case
def submodule(base):
    return _submodule(base), store_of(base / "super/sub")


@case
def worktree_of_submodule(base):
    return _worktree(base, _submodule(base)), store_of(base / "super/.git/modules/sub")


@case
def nested_repository(base):
    return new_repository(new_repository(base / "outer") / "inner"), store_of(base / "outer/inner")


@case
def separate_git_dir(base):
    return new_repository(base / "repo", f"--separate-git-dir={base}/db"), store_of(base / "repo")


@case
def worktree_of_separate_git_dir(base):
    return _worktree(base, separate_git_dir(base)[0]), store_of(base / "db")


@case
def empty_git_folder(base):
    _folder(base / "repo/.git")
    return _folder(base / "repo/sub"), store_of(base / "repo")


@case
def nonsense_git_file(base):
    write(base / "repo/.git", b"\xff\0nonsense")
    return _folder(base / "repo/sub"), store_of(base / "repo")


@case
def git_symlink(base):
    (_folder(base / "repo") / ".git").symlink_to(new_repository(base / "other") / ".git")
    return _folder(base / "repo/sub"), store_of(base / "repo")


@case
def folder_that_looks_bare(base):
    for name in ("objects", "refs"):
        _folder(base / "repo/data" / name)
    return new_repository(base / "repo") / "data", store_of(base / "repo")


@case
def extension_that_dulwich_refuses(base):
    tree = _worktree(base)
    git("config", "core.repositoryformatversion", "1", cwd=tree)
    git("config", "extensions.preciousObjects", "true", cwd=tree)
    return tree, store_of(base / "repo")


@case
def git_dir_variable_is_ignored(base):
    repo = new_repository(base / "repo")
    os.environ["GIT_DIR"] = str(new_repository(base / "other") / ".git")
    return repo, store_of(repo)


@case
def non_ascii(base):
    return new_repository(base / "é项目😀"), store_of(base / "-----")


@case
def decomposed_accent(base):
    return new_repository(base / "cafe\u0301"), store_of(base / "cafe-")


@case
def long_path(base):
    repo = new_repository(base / ("x" * 120) / ("y😀" * 40))
    units = memoryview(str(repo).encode("utf-16-le")).cast("H")
    total = sum(unit * 31**power for power, unit in enumerate(reversed(units)))
    value, digits = abs((total + 2**31) % 2**32 - 2**31), ""
    while value:
        value, digits = value // 36, "0123456789abcdefghijklmnopqrstuvwxyz"[value % 36] + digits
    return repo, store_of(f"{slug(str(repo).replace('😀', '--'))[:200]}-{digits}")


@case
def config_dir(base):
    os.environ["CLAUDE_CONFIG_DIR"] = str(base / "cfg")
    return new_repository(base / "repo"), base / "cfg/projects" / slug(base / "repo") / "memory"


@case
def config_dir_with_a_decomposed_accent(base):
    os.environ["CLAUDE_CONFIG_DIR"] = str(base / "cafe\u0301")
    projects = base / "caf\u00e9/projects"
    return new_repository(base / "repo"), projects / slug(base / "repo") / "memory"


@case
def settings_in_a_config_dir_with_a_decomposed_accent(base):
    _setting(base / "caf\u00e9/settings.json", base / "composed")
    _setting(base / "cafe\u0301/settings.json", base / "decomposed")
    return config_dir_with_a_decomposed_accent(base)[0], base / "composed"


@case
def empty_config_dir(base):
    os.environ["CLAUDE_CONFIG_DIR"] = ""
    return subfolder(base)


@case
def project_dir_name(base):
    os.environ["CLAUDE_CODE_PROJECT_DIR_NAME"] = "work"
    return config_dir(base)[0], base / "cfg/projects/work/memory"


@case
def project_dir_name_alone(base):
    os.environ["CLAUDE_CODE_PROJECT_DIR_NAME"] = "work"
    return subfolder(base)


@case
def project_dir_name_that_is_a_path(base):
    os.environ["CLAUDE_CODE_PROJECT_DIR_NAME"] = "../work"
    return config_dir(base)


@case
def user_setting_with_tilde_and_mark(base):
    _setting(_home() / ".claude/settings.json", "~/notes/", prefix="\ufeff")
    return new_repository(base / "repo"), _home() / "notes"


@case
def project_setting_beats_user(base):
    _setting(_home() / ".claude/settings.json", base / "user")
    _setting(_trusted(base) / ".claude/settings.json", base / "project")
    return base / "repo", base / "project"


@case
def local_setting_seen_from_worktree(base):
    tree = _worktree(base, _trusted(base))
    _setting(tree / ".claude/settings.json", base / "project")
    _setting(base / "repo/.claude/settings.local.json", base / "local")
    return tree, base / "local"


@case
def local_setting_of_the_worktree(base):
    tree = _worktree(base, _trusted(base))
    _setting(tree / ".claude/settings.json", base / "project")
    _setting(tree / ".claude/settings.local.json", base / "own")
    return tree, base / "own"


@case
def local_setting_of_the_root_beats_the_worktrees(base):
    _setting(base / "repo/.claude/settings.local.json", base / "local")
    return local_setting_of_the_worktree(base)[0], base / "local"


@case
def setting_with_dots(base):
    _setting(_home() / ".claude/settings.json", "~//a/../notes")
    return new_repository(base / "repo"), _home() / "notes"


@case
def setting_with_a_decomposed_accent(base):
    _setting(_home() / ".claude/settings.json", base / "cafe\u0301")
    return new_repository(base / "repo"), base / "caf\u00e9"


@case
def setting_that_spells_out_the_home_folder(base):
    _setting(_home() / ".claude/settings.json", _home())
    return new_repository(base / "repo"), _home()


@case
def setting_that_is_not_strict_json(base):
    _setting(_home() / ".claude/settings.json", base / "user")
    _setting(_trusted(base) / ".claude/settings.json", base / "project", prefix="// note\n")
    return base / "repo", base / "user"


def _invalid(value, falls_through=False):
    def build(base):
        _setting(_home() / ".claude/settings.json", base / "user")
        _setting(_trusted(base) / ".claude/settings.local.json", value)
        return base / "repo", base / "user" if falls_through else store_of(base / "repo")

    return build


for _value in ("relative/notes", "/", "~/", "~", "", "~/a/..", "~/../notes"):
    CASES[f"invalid setting {_value!r}"] = _invalid(_value)
for _value in (None, 7, False):
    CASES[f"setting that is no text: {_value}"] = _invalid(_value, falls_through=True)
