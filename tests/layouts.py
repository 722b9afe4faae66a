"""Every layout and override: built here, and checked against both lore and Claude Code.

Each function builds one in `base` and returns the folder to start in and the expected store.
"""

import json
import os
import shutil
from pathlib import Path

from helpers import git, new_repository, slug, store_of, write

CASES = {}
CONFIG_DIR = "CLAUDE_CONFIG_DIR"
DIR_NAME = "CLAUDE_CODE_PROJECT_DIR_NAME"
REMOTE_DIR = "CLAUDE_CODE_REMOTE_MEMORY_DIR"
COWORK_PATH = "CLAUDE_COWORK_MEMORY_PATH_OVERRIDE"
DISABLE = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"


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
    entry = {str(base / "repo"): {"hasTrustDialogAccepted": True}}
    write(_home() / ".claude.json", json.dumps({"projects": entry}))
    return new_repository(base / "repo")


def _json(path, **values):
    write(path, json.dumps(values, default=str))


def _user(**values):
    _json(_home() / ".claude/settings.json", **values)


def _managed(name, **values):
    _json(Path(os.environ["LORE_MANAGED_SETTINGS_DIR"], name), **values)


def _below(base, name):
    """A new repository, and its store when the projects folder is in `name`."""
    return new_repository(base / "repo"), base / name / "projects" / slug(base / "repo") / "memory"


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
    # In this order, since on macOS the two are one file.
    _setting(base / "cafe\u0301/settings.json", base / "decomposed")
    _setting(base / "caf\u00e9/settings.json", base / "composed")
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


for _value in ("relative/notes", "/", "~/", "~", "", "~/a/..", "~/../notes", "/a"):
    CASES[f"invalid setting {_value!r}"] = _invalid(_value)
for _value in (None, 7, False):
    CASES[f"setting that is no text: {_value}"] = _invalid(_value, falls_through=True)


@case
def setting_with_two_leading_slashes(base):
    _user(autoMemoryDirectory=f"/{base}/notes")
    return new_repository(base / "repo"), base / "notes"


@case
def settings_file_over_two_megabytes(base):
    _user(autoMemoryDirectory=base / "user", padding="x" * 2_200_000)
    return subfolder(base)


@case
def managed_drop_ins_in_order(base):
    _user(autoMemoryDirectory=base / "user")
    _managed("managed-settings.json", autoMemoryDirectory=base / "main")
    for name in ("B.json", "a.json", "y.JSON", "z.txt"):
        _managed(f"managed-settings.d/{name}", autoMemoryDirectory=base / name)
    _managed("managed-settings.d/c.json", autoMemoryDirectory=7)
    return new_repository(base / "repo"), base / "a.json"


@case
def managed_drop_in_that_is_hidden(base):
    _managed("managed-settings.d/.a.json", autoMemoryDirectory=base / "hidden")
    return subfolder(base)


@case
def managed_file_survives_an_invalid_value(base):
    _managed("managed-settings.json", autoMemoryDirectory=base / "main", cleanupPeriodDays="30")
    return new_repository(base / "repo"), base / "main"


@case
def managed_env_beats_the_users(base):
    _user(env={CONFIG_DIR: base / "user"})
    _managed("managed-settings.json", env={CONFIG_DIR: base / "cfg"})
    _managed("managed-settings.d/a.json", env={"OTHER": "1"})
    return _below(base, "cfg")


@case
def env_block_beats_the_variable(base):
    os.environ[CONFIG_DIR] = str(base / "first")
    _json(base / "first/settings.json", env={CONFIG_DIR: base / "cfg"})
    return _below(base, "cfg")


@case
def env_block_cannot_unset_the_config_dir(base):
    _json(base / "cfg/settings.json", env={CONFIG_DIR: ""})
    return config_dir(base)


@case
def env_block_leaves_the_first_settings_behind(base):
    _user(env={CONFIG_DIR: base / "cfg"}, autoMemoryDirectory=base / "user")
    return _below(base, "cfg")


@case
def env_block_brings_the_settings_of_its_folder(base):
    _user(env={CONFIG_DIR: base / "cfg"})
    _setting(base / "cfg/settings.json", base / "moved")
    return new_repository(base / "repo"), base / "moved"


@case
def env_block_moves_twice_but_settings_once(base):
    _user(env={CONFIG_DIR: base / "first"})
    _json(base / "first/settings.json", env={CONFIG_DIR: base / "cfg"})
    _setting(base / "cfg/settings.json", base / "unread")
    return _below(base, "cfg")


@case
def env_block_keeps_its_other_variables(base):
    _user(env={CONFIG_DIR: base / "cfg", REMOTE_DIR: base / "remote"})
    return _below(base, "remote")


@case
def env_block_allows_a_project_dir_name(base):
    os.environ[DIR_NAME] = "work"
    _user(env={CONFIG_DIR: base / "cfg", DIR_NAME: "unread"})
    return new_repository(base / "repo"), base / "cfg/projects/work/memory"


@case
def env_block_of_a_repository_moves_nothing(base):
    variables = dict.fromkeys([CONFIG_DIR, REMOTE_DIR, COWORK_PATH], base / "elsewhere")
    _json(_trusted(base) / ".claude/settings.json", env=variables)
    _json(base / "repo/.claude/settings.local.json", env=variables)
    return base / "repo", store_of(base / "repo")


@case
def remote_dir_beats_config_dir_and_project_dir_name(base):
    os.environ.update({CONFIG_DIR: str(base / "cfg"), DIR_NAME: "work"})
    os.environ[REMOTE_DIR] = f"{base}/x/../cafe\u0301"
    return _below(base, "caf\u00e9")


@case
def remote_dir_unset_by_the_env_block(base):
    os.environ[REMOTE_DIR] = str(base / "remote")
    _user(env={REMOTE_DIR: ""})
    return subfolder(base)


@case
def setting_beats_remote_dir(base):
    os.environ[REMOTE_DIR] = str(base / "remote")
    return setting_with_dots(base)


@case
def cowork_path_beats_managed_settings(base):
    os.environ[COWORK_PATH] = str(base / "cowork")
    _managed("managed-settings.json", autoMemoryDirectory=base / "main")
    return new_repository(base / "repo"), base / "cowork"


@case
def cowork_path_with_a_tilde_is_ignored(base):
    os.environ[COWORK_PATH] = "~/cowork"
    return setting_with_dots(base)


def _dir_name(name, counts):
    def build(base):
        os.environ[DIR_NAME] = name
        repo, usual = config_dir(base)
        if counts:
            return repo, base / "cfg/projects" / name / "memory"
        return repo, usual

    return build


CASES["project dir name of 64"] = _dir_name("n" * 64, counts=True)
CASES["project dir name of 65"] = _dir_name("n" * 65, counts=False)
CASES["project dir name of a device"] = _dir_name("COM1", counts=False)


def _beside(values, voids):
    def build(base):
        _user(autoMemoryDirectory=base / "user", **values)
        if voids:
            return subfolder(base)
        return new_repository(base / "repo"), base / "user"

    return build


for _values in (
    {"cleanupPeriodDays": "30"},
    {"cleanupPeriodDays": 0},
    {"cleanupPeriodDays": 1.5},
    {"model": None},
    {"env": []},
    {"autoMemoryEnabled": "false"},
    {"autoUpdatesChannel": "x"},
    {"availableModels": [7]},
    {"statusLine": {"type": "command"}},
    {"permissions": {"allow": "x"}},
    {"permissions": {"defaultMode": "x"}},
):
    CASES[f"voided by {_values}"] = _beside(_values, voids=True)
for _values in (
    {"cleanupPeriodDays": 30},
    {"hooks": [], "theme": 7, "unknown": None, "attribution": False},
    {"env": {"A": None}, "permissions": {"allow": [7], "defaultMode": "plan"}},
):
    CASES[f"not voided by {_values}"] = _beside(_values, voids=False)


# The variables, the user's settings, a trusted repository's, and whether memory is then on.
SWITCHES = [
    ({}, {"autoMemoryEnabled": False}, {}, False),
    ({}, {}, {"autoMemoryEnabled": False}, False),
    ({}, {"autoMemoryEnabled": False}, {"autoMemoryEnabled": True}, True),
    ({}, {"autoMemoryEnabled": False, "model": 7}, {}, True),
    ({DISABLE: " Yes"}, {"autoMemoryEnabled": True}, {}, False),
    ({DISABLE: "2"}, {}, {}, True),
    ({DISABLE: "0"}, {"autoMemoryEnabled": False}, {}, True),
    ({}, {"env": {DISABLE: 1}}, {}, False),
    ({}, {}, {"env": {DISABLE: True}}, False),
    ({"CLAUDE_CODE_SIMPLE": "1"}, {}, {}, False),
    ({}, {}, {"env": {"CLAUDE_CODE_SIMPLE": "1"}}, True),
    ({"CLAUDE_CODE_REMOTE": "1"}, {}, {}, False),
    ({"CLAUDE_CODE_REMOTE": "1", REMOTE_DIR: "remote"}, {}, {}, True),
]


def switched(base, variables, user, repository):
    os.environ.update(variables)
    _user(**user)
    _json(_trusted(base) / ".claude/settings.json", **repository)
    return base / "repo"
