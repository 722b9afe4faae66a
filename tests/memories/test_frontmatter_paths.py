"""`paths:` as people write it."""

import sys

import pytest
from growth import assert_linear

from lore_hooks.memories import frontmatter, parser


def paths(head):
    return parser.parse("a", f"---\n{head}\n---\nBody").paths


@pytest.mark.parametrize(
    "head",
    [
        "paths:\n  - *.py # why\n  # more\n  - '**/{a,b}'",
        'paths: # why\n- "*.py"\n- **/{a,b}\nname: a',
        "paths: [*.py, **/{a,b}] # why",
        "paths: [\n  '*.py', # why\n  \"**/{a,b}\",\n]",
        "paths: *.py, **/{a,b}",
        'paths: "*.py, **/{a,b}"',
        "metadata:\n  paths:\n  - *.py\n  - **/{a,b}\n  type: user",
        "paths: *.py\nmetadata:\n  paths: **/{a,b}",
    ],
)
def test_forms_that_need_no_yaml_parser(head, monkeypatch):
    monkeypatch.setitem(sys.modules, "yaml", None)
    assert paths(head) == ("*.py", "**/{a,b}")


def test_odd_values():
    assert paths("metadata: {type: user, paths: [a, 'b, #c']}") == ("a", "b, #c")
    assert paths("paths: [ab]/*.[ch]") == ("[ab]/*.[ch]",)
    assert paths("paths: it's.md, c#/x") == ("it's.md", "c#/x")
    assert paths("paths: []") == paths("paths: null") == paths("paths:") == ()


def test_limits():
    assert len(paths("paths: " + ",".join(map(str, range(60))))) == 50
    assert paths(f"paths: {'x' * 257}, a") == ("a",)


@pytest.mark.parametrize("unit", ["'", '"\\', "[", "{a,", " "])
def test_it_is_linear(unit):
    assert_linear(lambda value: frontmatter.path_globs([value]), "paths: '", unit, "x", size=1000)
