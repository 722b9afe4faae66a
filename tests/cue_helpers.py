import json

from helpers import lore, lore_json


def row(name, **fields):
    return json.dumps({"name": name, "scope": "specific", "words": ["needle"]} | fields) + "\n"


def imported(content, **options):
    return lore("cues", "import", "-", stdin=content, **options)


def listed(*flags):
    return {one["name"]: one for one in lore_json("cues", *flags)}


def cue_file(home):
    (path,) = home.glob(".local/state/lore/projects/*/cues.json")
    return path
