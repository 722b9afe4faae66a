"""lore remember --path."""

import pytest
import yaml
from helpers import lore, write

from lore_hooks.project import open_project
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import compose


def test_they_are_written_kept_and_removed(repo, store):
    def saved(*options):
        lore("remember", "a", "Body", "-d", "About", *options)
        return yaml.safe_load((store / "a.md").read_text().split("---\n")[1])

    expected = ["*.{py,md}", "src/**"]
    assert saved("--path", "*.{py,md}", "--path", f"{repo}/src/**")["metadata"]["paths"] == expected
    assert saved()["metadata"]["paths"] == expected
    assert "paths" not in saved("--path", "")["metadata"]
    write(store / "a.md", "---\npaths:\n- *.c\nmetadata:\n  paths: old\n---\n")
    fields = saved("--path", "./no")
    assert (fields["paths"], fields["metadata"].get("paths")) == (["no"], None)


@pytest.mark.parametrize(
    "head", ["name: a", "metadata: {paths: [x]}", "metadata:\n  paths:\n  - x"]
)
def test_they_go_under_metadata(head):
    new = compose.memory_file(f"---\n{head}\n---\n".encode(), "a", None, None, None, ["*.py"])
    assert yaml.safe_load(new.split(b"---\n")[1])["metadata"]["paths"] == ["*.py"]


@pytest.mark.parametrize("given", [["/x"], ["../x"], ["a\nb"], ["x" * 257], map(str, range(51))])
def test_refusals(repo, given):
    with pytest.raises(LoreError):
        compose.normalize_globs(open_project(), list(given))
