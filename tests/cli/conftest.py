import pytest
from helpers import write


@pytest.fixture
def two(store):
    head = "---\nname: {}\ndescription: {}\ntype: {}\n---\n{}\n"
    write(
        store / "z.md",
        head.format("API base URL", "Where it lives", "reference", "Here.\n\nThere."),
    )
    write(store / "auth.md", head.format("Auth flow", "How it works", "project", "Use OAuth."))
