import os
import shutil
import sys
from pathlib import Path

import forking
import pytest
from helpers import BIN, CHECKOUT, commit, git, new_repository, run, store_of

# Read before the environment is emptied.
GIT_FOLDER = Path(shutil.which("git")).parent
OUTER_ENVIRONMENT = dict(os.environ)


def pytest_configure(config):
    # Long tests lie together, so an idle worker has to take some from the others.
    if config.getoption("dist") == "load":
        config.option.dist = "worksteal"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets an environment built from nothing, so none can reach the real home."""
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        '[protocol "file"]\nallow = always\n[maintenance]\nauto = false\n'
    )
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    environment = {
        "HOME": folder,
        "PATH": f"{BIN}:{GIT_FOLDER}:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "LORE_MANAGED_SETTINGS_DIR": tmp_path / "managed",
        # Or a busy machine would decide what a hook shows.
        "LORE_HOOK_SECONDS": "600",
        "PYTHONPATH": forking.for_hooks(),
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def afresh(home, monkeypatch):
    """Every program starts as a new Python, for a test of the process itself. See `forking`."""
    monkeypatch.delenv("PYTHONPATH")


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """A repository with one commit, as the working folder."""
    folder = new_repository(tmp_path / "widget")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def store(repo):
    """The repository's Claude Code store, which does not exist yet."""
    return store_of(repo)


@pytest.fixture
def told(home):
    """The user has had the notice about the history, so standard error holds only what is new."""
    folder = home / ".local/state/lore"
    folder.mkdir(parents=True)
    (folder / "history-notice").touch()


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """This checkout as a git repository, and the environment in which pip can install it."""
    folder = tmp_path_factory.mktemp("published")
    source = folder / "lore"
    shutil.copytree(
        CHECKOUT / "lore_hooks", source / "lore_hooks", ignore=lambda *_: ["__pycache__"]
    )
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, source)
    kept = ("PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    installing = {k: v for k, v in OUTER_ENVIRONMENT.items() if k.upper().startswith(kept)}
    installing["PIP_CACHE_DIR"] = str(folder / "pip")
    # Compiling every library takes most of an installation's time, and few are ever imported.
    installing |= {"PIP_COMPILE": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    # A session fixture runs before `home`, so it needs an environment of its own.
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            patch.delenv(name)
        for name, value in {"HOME": str(folder), "PATH": f"{GIT_FOLDER}:/usr/bin:/bin"}.items():
            patch.setenv(name, value)
        (folder / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        git("init", cwd=source)
        commit(source, {})
        git("tag", "v1.0", cwd=source)
        run(sys.executable, "-m", "build", "--wheel", "-o", folder, source, env=installing)
    return source, next(folder.glob("*.whl")), installing


@pytest.fixture
def anyio_backend():
    return "asyncio"
