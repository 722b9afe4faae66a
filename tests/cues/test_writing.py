import json
import os
import sys
from pathlib import Path

import pytest
from cue_helpers import listed, row
from helpers import TOKEN, commit, lore, script, write, write_memory
from terminal import lore_in_terminal

MODEL = """\
import json, os, signal, sys
prompt = sys.stdin.read()
notes = [json.loads(line) for line in prompt.splitlines() if '"note_text":' in line]
names = [one["name"] for one in notes]
{extra}
print("```json")
for name in names:
    print(json.dumps(dict(name=name, scope="specific", words=["needle"])))
print("```")
"""


@pytest.fixture
def model(repo, store):
    for name in "abc":
        write_memory(store, name)

    def make(extra=""):
        script(repo / "model.py", f"#!{sys.executable}\n" + MODEL.format(extra=extra))
        return "./model.py"

    return make


def test_only_memories_without_current_cues_are_sent(told, model, store):
    done = lore("cues", "write", "--batch", "2", "--", model())
    assert done.stderr.splitlines() == [
        "Sending 3 memories to `./model.py` in 2 batches, with secrets masked.",
        "Batch 1 of 2: cues for 2 of 2 memories",
        "Batch 2 of 2: cues for 1 of 1 memory",
    ]
    assert "No memory lacks" in lore("cues", "write", "--", "false").stdout
    write_memory(store, "b", "Changed.")
    assert "1 of 1 memory" in lore("cues", "write", "--", sys.executable, "model.py").stdout


@pytest.mark.parametrize(
    ("failure", "status", "said"),
    [
        ("sys.exit('out of credit')", 1, "out of credit"),
        ("print('please log in'); sys.exit()", 1, "please log in"),
        ("os.kill(os.getppid(), signal.SIGINT); signal.pause()", 130, "interrupted"),
    ],
)
def test_finished_batches_are_kept(model, failure, status, said):
    command = model(f"if 'claude-code:b' in names: {failure}")
    done = lore("cues", "write", "--batch", "1", "--", command, status=status)
    assert said in done.stderr
    assert "1 of 3 memories" in done.stdout
    assert list(listed()) == ["a"]


def test_rows_count_only_for_the_text_that_was_sent(model, store):
    extra = f"names = ['a', 'c']; open({str(store / 'a.md')!r}, 'a').write('More.')"
    lore("cues", "write", "--batch", "1", "--", model(extra), status=1)
    assert {name: one["status"] for name, one in listed().items()} == {"a": "outdated"}


def test_an_echoed_prompt_is_not_imported(model, store):
    write_memory(store, "a", row("b") + "{")
    done = lore("cues", "write", "--", "cat", status=1)
    assert "warning" not in done.stderr
    assert listed() == {}


def test_the_command_runs_away_from_the_repository(model, repo, tmp_path):
    log = tmp_path / "log"
    extra = f"json.dump([os.getcwd(), os.listdir(), dict(os.environ)], open({str(log)!r}, 'w'))"
    env = {"GIT_DIR": ".git", "GIT_OTHER": repo / "x", "TMPDIR": repo, "PWD": repo}
    lore("cues", "write", "--", model(extra), env=env)
    folder, contents, environment = json.loads(log.read_text())
    assert not Path(folder).is_relative_to(repo)
    assert (contents, Path(folder).exists()) == ([".git"], False)
    assert not environment.keys() & {"GIT_DIR", "GIT_OTHER"}
    assert (environment["LORE_HOOKS"], environment["PWD"]) == ("0", folder)
    assert environment["GIT_CONFIG_NOSYSTEM"] == "1"


def test_an_unknown_command(model):
    assert "not a program" in lore("cues", "write", "--", "no-such-model", status=1).stderr


def test_the_prompt_is_always_masked_before_it_is_cut(repo, store):
    commit(repo, {"src/auth/token.py": ""})
    lore("config", "set", "secrets.mask", "false")
    write_memory(
        store, f"key-{TOKEN}", "x " * 1196 + TOKEN + " y" * 50 + " THE-END", description=TOKEN
    )
    prompt = lore("cues", "prompt").stdout
    assert '["src/","src/auth/","README.md"]' in prompt
    assert "ghp_" not in prompt
    assert "THE-END" not in prompt


def test_corrections_go_first_and_a_limit_bounds_the_run(model, store):
    write_memory(store, "b", kind="feedback")
    write_memory(store, "c", "The newest.")
    done = lore("cues", "write", "--limit", "1", "--", model())
    assert "Sending 1 memory" in done.stderr
    assert "1 of 1 memory.\nRun the same command again for the other 2." in done.stdout
    assert list(listed()) == ["b"]


def set_command(line, **options):
    return lore("config", "set", "--global", "model.command", line, **options)


def test_the_setting_is_the_default_and_no_shell_runs_it(model, repo, home):
    model("assert sys.argv[1:] == ['a b', '$HOME;']")
    (repo / "model.py").rename(home / "my model.py")
    assert "lore config set --global model.command" in lore("cues", "write", status=1).stderr
    assert "quotes closed" in set_command("model 'open", status=2).stderr
    set_command("~/'my model.py' 'a b' $HOME;")
    assert "`lore cues write`" in lore("doctor", status=None).stdout
    assert "false failed" in lore("cues", "write", "--", "false", status=1).stderr
    assert "3 of 3 memories" in lore("cues", "write").stdout


def test_a_repository_cannot_set_the_command(model, repo):
    model()
    for words in (["set", "model.command", "cat"], ["unset", "model.command"]):
        assert "--global" in lore("config", *words, status=2).stderr
    command = json.dumps(str(repo / "model.py"))
    write(repo / ".git/lore/config.toml", f"trusted = true\nmodel.command = {command}\n")
    assert "no model command is set" in lore("cues", "write", status=1).stderr


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("./model.py", "full path"),
        ("model.py", "full path"),
        (f"'{sys.executable}' model.py", "can't open file"),
    ],
)
def test_the_setting_never_runs_a_file_of_the_repository(model, line, said):
    model()
    set_command(line)
    done = lore("cues", "write", env={"PATH": f".:{os.environ['PATH']}"}, status=1)
    assert said in done.stderr
    assert listed() == {}


@pytest.fixture
def install(model, repo, tmp_path, monkeypatch):
    """Put the scripted model on PATH under an agent's name, and return the log of its runs."""
    folder = tmp_path / "programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    log = tmp_path / "runs"

    def make(name, extra=""):
        model(f"print(*sys.argv[1:], file=open({str(log)!r}, 'a')); {extra}")
        (repo / "model.py").rename(folder / name)
        lore("setup", "--yes")
        return log

    return make


def answer_offer(answer, **options):
    return lore_in_terminal("setup", answers=[("now? [y/N]", answer)], columns=400, **options).text


def configured():
    return lore("config", "get", "--global", "model.command").stdout.strip()


@pytest.mark.parametrize(("name", "arguments"), [("claude", "-p"), ("codex", "exec -")])
def test_setup_says_what_it_would_send_and_writes_cues_after_a_yes(install, name, arguments):
    log = install(name)
    before_question = answer_offer("y\n").partition("now? [y/N]")[0]
    assert "send 3 memories" in before_question
    assert f"to `{name} {arguments}`" in before_question
    assert (configured(), log.read_text()) == (f"{name} {arguments}", f"{arguments}\n")
    assert list(listed()) == ["a", "b", "c"]
    assert "Write the cues" not in lore_in_terminal("setup").text


@pytest.mark.parametrize("answer", ["n\n", "\n", "\x04"])
def test_setup_sends_and_sets_nothing_without_a_yes(install, answer):
    log = install("codex")
    assert "later: lore cues write -- codex exec -" in answer_offer(answer)
    assert (configured(), log.exists()) == ("", False)


@pytest.mark.parametrize("flag", ["--yes", "--dry-run"])
def test_setup_makes_no_offer_with_a_flag_that_skips_questions(install, flag):
    log = install("claude")
    set_command("claude -p")
    assert "Write the cues" not in lore("setup", flag, stdin="y\n").stdout
    assert not log.exists()


def test_setup_keeps_the_users_command_and_reports_its_failure(install):
    log = install("claude", "sys.exit('please log in')")
    set_command("claude -p --model small")
    assert "please log in" in answer_offer("y\n", status=1)
    assert (configured(), log.read_text()) == ("claude -p --model small", "-p --model small\n")
