import growth
from doctor_helpers import findings, indexed
from helpers import (
    TOKEN,
    commit,
    git,
    lore,
    write,
)

from lore_hooks import masking
from lore_hooks.doctor import contents


def test_stale_needs_evidence_from_history(repo, store):
    commit(
        repo,
        {
            "src/old.py": "moved\n" * 9,
            "src/db/gone.py": "x",
            "src/back.py": "y",
            "src/local.env": "z",
        },
    )
    git("mv", "src/old.py", "src/mid.py")
    git("rm", "src/db/gone.py", "src/back.py", "src/local.env")
    commit(repo, {})
    at = git("rev-parse", "--short=7", "HEAD").stdout.strip()
    git("mv", "src/mid.py", "src/new.py")
    commit(repo, {"src/back.py": "again", ".gitignore": "*.env"})
    indexed(store, "a", "See src/old.py, db/gone.py, src/back.py and src/never.py.")
    indexed(store, "knows", "We removed src/db/gone.py.")
    indexed(store, "knows-where", "First src/old.py, then src/new.py, ignoring src/local.env.")
    assert [detail for _, detail in findings()] == [
        f"src/db/gone.py was deleted in {at}",
        f"src/old.py was moved to src/new.py in {at}",
    ]


def test_secrets_are_located_but_never_shown(store):
    indexed(store, "a", f"one\n{TOKEN}")
    assert findings() == [(str(store / "a.md"), "line 9: GitHub token")]
    assert TOKEN not in lore("doctor", status=1).stdout


def test_the_lines_of_many_secrets_are_counted_in_linear_time(tmp_path, monkeypatch):
    line = TOKEN + " " * 100 + "\n"
    (secret,) = masking.find_secrets(line)

    def one_a_line(source):
        """Cheap, so that the cost of finding secrets does not hide the cost of counting."""
        return [secret._replace(start=at) for at in range(0, len(source), len(line))]

    def details(source):
        return [one.detail for one in contents.find_secrets([write(tmp_path / "note.md", source)])]

    monkeypatch.setattr(masking, "find_secrets", one_a_line)
    assert [detail.split(":")[0] for detail in details(line * 3)] == ["line 1", "line 2", "line 3"]
    growth.assert_linear(details, "", line, size=60_000)
