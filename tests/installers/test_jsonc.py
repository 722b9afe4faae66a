from growth import assert_linear, near_matches

from lore_hooks.installers import jsonc

JSON = ['"a":1,', '"a', "/*", "*/", "//", "\n", " ", "[", "{", "[],", '"mcp":{},', "\\"]


def abridge(text):
    abridged = jsonc.abridge(" " * jsonc.MIN_ABRIDGED_LENGTH + text, {"mcp": {"lore": {}}})
    abridged.restore(abridged.text)


def test_work_is_linear():
    for opening, unit in near_matches(JSON, 12):
        assert_linear(abridge, "{" + opening, unit, '"b":1}', size=1000)
