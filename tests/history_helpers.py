"""What the history's tests share."""

import os
import time

from helpers import lore_json


def events(*arguments, **options):
    return [(one["change"], one["name"]) for one in lore_json("log", *arguments, **options)]


def age(path, days):
    os.utime(path, (time.time() - days * 86_400,) * 2)


def history_file(home):
    (path,) = home.glob(".local/state/lore/history/*/versions.sqlite3")
    return path
