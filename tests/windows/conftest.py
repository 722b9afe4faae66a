import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from helpers import CHECKOUT, new_repository, write

sys.path.append(str(Path(__file__).parent))
from wine_helpers import SCRIPTS, TOOLS, Wine

# Read before the environment is emptied.
INSTALLED = os.environ.get("LORE_TEST_WINDOWS")
PATH = os.environ["PATH"]

# What pip does to make the .exe files. The whole of `pip install` takes a minute under Wine.
MAKE_PROGRAMS = r"""
import sys, tomllib
from pip._vendor.distlib.scripts import ScriptMaker
maker = ScriptMaker("C:/git-requests", sys.argv[1])
maker.variants = {""}
maker.make("git.py")
for name, function in tomllib.loads(sys.stdin.read())["project"]["scripts"].items():
    maker.make(f"{name} = {function}")
"""


@pytest.fixture(scope="session")
def installed():
    if not INSTALLED or not shutil.which("wine", path=PATH):
        pytest.exit("Run these tests with `make test-windows`, and with wine on PATH.", 1)
    return Path(INSTALLED)


@pytest.fixture(scope="session")
def machine(installed, tmp_path_factory):
    """A Windows with this checkout in a virtual environment."""
    wine = Wine(tmp_path_factory.mktemp("wine"), PATH)
    # Wine's services would keep a pipe open.
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    options = {"env": wine.environment, "cwd": wine.folder, "timeout": 300, **quiet}
    waiting = quiet | {"stdin": subprocess.PIPE}
    wine.drive.parent.mkdir()
    subprocess.run(["wineserver", "--persistent=60"], check=True, **options)
    stop = threading.Event()
    git = threading.Thread(target=wine.answer_git, args=[stop])
    git.start()
    try:
        subprocess.run(["wine", "wineboot", "--init"], check=True, **options)
        # While one program runs, Wine does not stop its services, to start them again each time.
        with subprocess.Popen(["wine", "cmd"], env=wine.environment, **waiting) as shell:
            _install(wine, installed / "python/python.exe")
            _require_preloader(shell.pid)
            yield wine
    finally:
        stop.set()
        git.join()
        subprocess.run(["wineserver", "--kill"], **options)  # Only this prefix's.


def _require_preloader(pid):
    """Without it, Linux now and then puts a new process's heap where Windows keeps shared data."""
    if "preloader" not in os.readlink(f"/proc/{pid}/exe"):
        pytest.exit("Wine fails at random without its preloader. Install wine64-preloader.", 1)


def _install(wine, python):
    wine.run(python, "-m", "venv", "--without-pip", "--system-site-packages", TOOLS, cwd=wine.drive)
    package = Path(wine.on_linux(TOOLS), "Lib/site-packages/lore_hooks")
    shutil.copytree(CHECKOUT / "lore_hooks", package, ignore=lambda *_: ["__pycache__"])
    source = Path(__file__).with_name("git_stand_in.py").read_text()
    write(wine.drive / "git-requests/git.py", f"#!python\n{source}")
    project = (CHECKOUT / "pyproject.toml").read_text()
    wine.python(MAKE_PROGRAMS, SCRIPTS, stdin=project, cwd=wine.drive)
    home = wine.python("import os; print(os.path.expanduser('~'))", cwd=wine.drive).stdout
    assert home.strip() == wine.spelled(wine.home)


@pytest.fixture
def wine(machine):
    """With nothing left of an earlier test."""
    for folder in [*machine.home.glob(".*"), *machine.drive.glob("src")]:
        if folder.is_dir():
            shutil.rmtree(folder)
        else:
            folder.unlink()
    write(machine.home / ".local/state/lore/history-notice", "")
    return machine


@pytest.fixture
def repo(wine, monkeypatch):
    folder = new_repository(wine.drive / "src/My Widget")
    # To sh on Linux, `C:/...` is a path in the working folder.
    (folder / "C:").symlink_to(wine.make_drive_for_shells())
    write(folder / ".git/info/exclude", "/C:\n")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def store(wine, repo):
    return wine.store_of(repo)
