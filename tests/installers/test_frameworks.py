"""How lore runs pre-commit."""

from helpers import run, write

from lore_hooks.git.layout import find_layout
from lore_hooks.installers import pre_commit


def test_without_pre_commit_on_path_no_module_of_the_repository_runs(repo, monkeypatch):
    for name in ("pre_commit/__init__.py", "yaml.py"):
        write(repo / name, "raise SystemExit('the repository ran')\n")
    monkeypatch.setattr(pre_commit.shutil, "which", lambda name: None)
    command = pre_commit.framework_command(find_layout(str(repo)))
    assert run(*command, "--version").stdout.startswith("pre-commit ")
    assert run(*command, "run", "--config", "missing.yaml", status=None).returncode == 1
