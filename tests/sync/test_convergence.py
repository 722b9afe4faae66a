"""Three machines edit, delete and sync in a seeded random order."""

import itertools
import random
import re

import pytest
from helpers import write
from machines import Machine, bare

STEPS = 70


def facts(data):
    return set(re.findall(rb"fact-\d+", data))


@pytest.mark.parametrize("seed", range(3))
def test_all_converge_and_keep_what_nobody_removed(tmp_path, repo, seed):
    chosen = random.Random(seed)
    remote = bare(tmp_path / "notes.git")
    machines = [Machine(tmp_path / name, repo, remote) for name in ("one", "two", "three")]
    numbers = itertools.count()
    written = set()
    removed = set()

    def new_line(pattern=b"%b\n"):
        fact = b"fact-%d" % next(numbers)
        written.add(fact)
        return pattern % fact

    for _ in range(STEPS):
        machine = chosen.choice(machines)
        files = machine.files()
        name = chosen.choice(["a.md", "b.md", "sub/c.md", "MEMORY.md", *sorted(files)])
        lines = files.get(name, b"").splitlines(keepends=True)
        pattern = b"%b\n"
        if name == "MEMORY.md":
            pattern = chosen.choice([pattern, b"- [a](a.md) %b\n", b"- [b](b.md) %b\n"])
        action = chosen.choice(["sync", "sync", "add", "add", "replace", "replace", "delete"])
        if action == "sync":
            machine.sync(force=True)
        elif action == "add" or not lines:
            lines.insert(chosen.randint(0, len(lines)), new_line(pattern))
            write(machine.store / name, b"".join(lines))
        elif action == "replace":
            at = chosen.randrange(len(lines))
            removed |= facts(lines[at])
            lines[at] = new_line(pattern)
            write(machine.store / name, b"".join(lines))
        else:
            removed |= facts(files[name])
            (machine.store / name).unlink()

    for machine in machines + machines[:2]:
        machine.sync(force=True)
    final = machines[0].files()
    assert [machine.files() for machine in machines] == [final] * 3
    everything = b"".join(final.values())
    assert set() < written - removed <= facts(everything)
    assert b"<<<<" not in everything


@pytest.mark.parametrize("seed", range(4))
def test_the_sections_of_an_index_stay_whole(tmp_path, repo, seed):
    chosen = random.Random(seed)
    remote = bare(tmp_path / "notes.git")
    machines = [Machine(tmp_path / name, repo, remote) for name in ("one", "two", "three")]
    expected = {}

    def sections(machine):
        text = machine.files().get("MEMORY.md", b"").decode()
        return re.split(r"(?m)^(?=## )", text)[1:]

    def items(section):
        """Return a section's heading, and its lines and whole code blocks in sorted order."""
        heading, *rest = re.findall(r"(?ms)^```.*?^```|^[^\n]+", section)
        return heading, sorted(rest)

    for step in range(40):
        machine = chosen.choice(machines)
        found = sections(machine)
        action = chosen.choice(["sync", "section", "item"])
        if action == "sync":
            machine.sync(force=True)
            continue
        item = chosen.choice([f"- [{step}]({step}.md)", f"```\n# comment\n\nrun {step}\n```"])
        if action == "section" or not found:
            section = f"## Part {step}\n- ask first\n{item}\n```\nmake\n```\n- ask first\n\n"
            found.insert(chosen.choice([0, len(found) // 2, len(found)]), section)
            expected.update([items(section)])
        else:
            at = chosen.randrange(len(found))
            found[at] = f"{found[at].rstrip()}\n{item}\n\n"
            expected[items(found[at])[0]].append(item)
        write(machine.store / "MEMORY.md", "# Memory\n\n" + "".join(found))

    for machine in machines + machines[:2]:
        machine.sync(force=True)
    assert [machine.files() for machine in machines] == [machines[0].files()] * 3
    wanted = sorted((heading, sorted(rest)) for heading, rest in expected.items())
    assert sorted(map(items, sections(machines[0]))) == wanted
