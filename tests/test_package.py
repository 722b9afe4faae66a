"""The wheel, the pins and the changelog stay in step with the project."""

import re
import zipfile

import tomli
from helpers import CHECKOUT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from lore_hooks import __version__


def pins():
    """Anything but a requirement, such as an index's address, fails to parse."""
    lines = (CHECKOUT / "constraints.txt").read_text().splitlines()
    return [Requirement(line) for line in lines if not line.startswith("#")]


def test_the_pins_are_plain_versions():
    for pin in pins():
        assert [clause.operator for clause in pin.specifier] == ["=="], pin


def test_every_dependency_has_pins_that_fit():
    project = tomli.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    versions = {}
    for pin in pins():
        versions.setdefault(pin.name, []).extend(clause.version for clause in pin.specifier)
    for group in [project["dependencies"], *project["optional-dependencies"].values()]:
        for wanted in map(Requirement, group):
            pinned = versions.get(canonicalize_name(wanted.name))
            assert pinned, f"run `make pins` for {wanted}"
            assert all(version in wanted.specifier for version in pinned), wanted


def test_the_changelog_starts_with_this_version():
    changelog = (CHECKOUT / "CHANGELOG.md").read_text()
    assert re.search(r"(?m)^## (\d\S*)", changelog)[1] == __version__


def test_the_wheel_is_typed_and_licensed(published):
    _, wheel, _ = published
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert "lore_hooks/py.typed" in names
    assert f"lore_hooks-{__version__}.dist-info/licenses/LICENSE" in names
