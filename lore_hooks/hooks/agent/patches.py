"""Read the patches that Codex and opencode edit files with."""

from lore_hooks.git.change import Edit

BEGIN = "*** Begin Patch"
_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def edits(patch: str) -> list[Edit]:
    lines_by_path: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in patch.splitlines():
        if line.startswith(_HEADINGS):
            path = line.partition(": ")[2].strip()
            lines = lines_by_path.setdefault(path, [])
        else:
            lines.append(line)
    return [Edit(path, _side(own, "+"), _side(own, "-")) for path, own in lines_by_path.items()]


def _side(lines: list[str], sign: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith(sign))
