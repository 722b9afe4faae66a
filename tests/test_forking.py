"""The forks that the tests use behave as the programs themselves do."""

import os
import signal
from importlib.metadata import distribution

import pytest
from helpers import BIN, lore, python, run, write_memory

PROGRAMS = sorted(script.name for script in distribution("lore-hooks").entry_points)


@pytest.mark.parametrize("program", PROGRAMS)
def test_each_program_answers_alike_in_a_fork_and_afresh(program, told, store, monkeypatch):
    def answer(*arguments):
        options = {"stdin": "{}", "status": None}
        if program == "lore":
            done = lore(*arguments, **options)
        else:
            done = run(BIN / program, *arguments, **options)
        return done.returncode, done.stdout, done.stderr

    write_memory(store, "a")
    forked = answer("--help"), answer("--strict", "--memories", "missing")
    monkeypatch.delenv("PYTHONPATH")
    assert forked == (answer("--help"), answer("--strict", "--memories", "missing"))
    assert program in forked[0][1]


def test_a_fork_has_only_the_tests_environment_and_folder(repo):
    code = "import os, sys; print(sorted(os.environ.items()), os.getcwd(), sys.argv, input())"
    assert python(code, "é", stdin="text").stdout == (
        f"{sorted(os.environ.items())} {repo} ['-c', 'é'] text\n"
    )


def test_a_fork_reports_how_it_ended():
    assert python("raise SystemExit('why')", status=1).stderr == "why\n"
    python("import os; os._exit(65)", status=65)
    python("import os; os.kill(os.getpid(), 9)", status=-signal.SIGKILL)


@pytest.mark.parametrize(
    ("env", "is_fork"),
    [
        ({}, True),
        ({"LORE_HOOK_SECONDS": "1"}, False),
        ({"TZ": "UTC"}, False),
        ({"LANG": "C"}, False),
    ],
)
def test_some_variables_call_for_a_new_python(env, is_fork):
    done = python("import sys; print('lore_hooks' in sys.modules)", env=env)
    assert done.stdout == f"{is_fork}\n"
