"""Run Windows programs in a throwaway Wine prefix."""

import json
import shlex
import subprocess
from contextlib import contextmanager
from pathlib import Path

from helpers import script, slug

# With a space and a quote, which every shell has to be told about.
TOOLS = "C:/Dev's Tools"
SCRIPTS = f"{TOOLS}/Scripts"
PROGRAMS = ("lore", "lore-agent-hook", "lore-post-checkout", "lore-prepare-commit-msg")


class Wine:
    def __init__(self, folder, path):
        self.folder = folder
        self.drive = folder / "prefix/drive_c"
        self.home = self.drive / "users/dev"
        self.environment = {
            "HOME": str(folder),
            "USER": "dev",
            "PATH": path,
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
            "WINEPATH": SCRIPTS.replace("/", "\\"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "LORE_MANAGED_SETTINGS_DIR": r"C:\managed",
            "LORE_HOOK_SECONDS": "600",
        }

    def spelled(self, path):
        return "C:\\" + str(path.relative_to(self.drive)).replace("/", "\\")

    def on_linux(self, word):
        if word.startswith(("C:\\", "C:/")):
            return str(self.drive / word[3:].replace("\\", "/"))
        return word

    def store_of(self, root):
        return self.home / ".claude/projects" / slug(self.spelled(root)) / "memory"

    def start(self, *command, env=None, cwd=None):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        environment = self.environment | (env or {})
        return subprocess.Popen(["wine", *command], env=environment, cwd=cwd, **pipes)

    def run(self, *command, stdin="", status=0, **options):
        """Line ends are left as they are, and output that is not UTF-8 is an error."""
        with self.start(*command, **options) as process:
            try:
                stdout, stderr = map(bytes.decode, process.communicate(stdin.encode(), 120))
            finally:
                process.kill()
        assert "Traceback" not in stderr, stderr
        assert "lore: unexpected" not in stderr, stderr
        assert status is None or process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def lore(self, *arguments, **options):
        return self.run(f"{SCRIPTS}/lore.exe", *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self.lore(*arguments, "--format", "json", **options).stdout)

    def python(self, code, *arguments, **options):
        return self.run(f"{SCRIPTS}/python.exe", "-c", code, *arguments, **options)

    @contextmanager
    def holding(self, manager, path):
        """Another Windows process is inside `with MANAGER`, until its input is closed."""
        code = (
            "import sys; from pathlib import Path; from lore_hooks.util.locking import locked\n"
            f"with {manager}(Path(sys.argv[1])): print(flush=True); sys.stdin.read()"
        )
        with self.start(f"{SCRIPTS}/python.exe", "-c", code, self.spelled(path)) as process:
            assert process.stdout.readline(), process.stderr.read()
            yield process

    def make_drive_for_shells(self):
        """A folder in which a Linux shell finds lore's programs at their Windows paths."""
        drive = self.folder / "drive"
        variables = [f"{name}={value}" for name, value in self.environment.items()]
        for name in PROGRAMS:
            program = f"{SCRIPTS}/{name}.exe"
            command = shlex.join(["env", *variables, "wine", program])
            script(drive / program[3:], f'#!/bin/sh\nexec {command} "$@"\n')
        return drive

    def answer_git(self, stop):
        """There is no git for Windows to be had, so git.exe passes its calls to this thread."""
        while not stop.wait(0.01):
            for request in (self.drive / "git-requests").glob("*.question"):
                answer = self._git(json.loads(request.read_text()))
                request.write_text(json.dumps(answer))
                request.rename(request.with_suffix(".answer"))

    def _git(self, question):
        variables = {name: self.on_linux(value) for name, value in question["variables"].items()}
        done = subprocess.run(
            ["git", *map(self.on_linux, question["arguments"])],
            cwd=Path(self.on_linux(question["folder"])),
            env=self.environment | variables,
            input=bytes.fromhex(question["stdin"]),
            capture_output=True,
        )
        return done.returncode, done.stdout.hex(), done.stderr.hex()
