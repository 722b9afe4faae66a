"""Run the user's model for `lore check --judge`, and say what is sent to it."""

from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks import model_command
from lore_hooks.checks import judge, verdicts
from lore_hooks.checks.breaches import Finding
from lore_hooks.checks.judge import Request
from lore_hooks.checks.verdicts import Answer
from lore_hooks.cli import output
from lore_hooks.model_command import Command, Model
from lore_hooks.project import Project
from lore_hooks.search.change import Change
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError


class Judgement(NamedTuple):
    findings: list[Finding]
    # Whether any of the change, or of an answer, went unread. The user has been told.
    has_gaps: bool
    # What to say if there are no findings.
    summary: str
    # What ended the run early. The verdicts until then are still worth showing.
    error: LoreError | None = None


def run(project: Project, command: Command, changes: Sequence[Change]) -> Judgement:
    """Send the changes and their candidates to the command, and return its verdicts."""
    requests, gaps = judge.plan(project, changes)
    output.warn(f"not all of the change is judged: {gap}" for gap in gaps)
    if not requests:
        summary = "Nothing was sent: the change is empty, or no memory has anything to do with it."
        return Judgement([], bool(gaps), summary)
    memories = text.count(len(requests[0].memories), "memory", "memories")
    output.notice(
        f"Sending the change and {memories} to `{command.shown}` in "
        f"{text.count(len(requests), 'request')}, with secrets masked."
    )
    answers = []
    error = None
    with model_command.in_empty_repository(project, command) as model:
        try:
            for request in requests:
                answers.append(_ask(model, command, request))
        except LoreError as failure:
            error = failure
    if dropped := sum(answer.dropped for answer in answers):
        project.warn(
            f"dropped {text.count(dropped, '`breaks` verdict')} whose quoted line is not in the "
            "change, or whose quoted sentence is not in the memory"
        )
    if unreadable := sum(answer.unreadable for answer in answers):
        project.warn(
            f"skipped {text.count(unreadable, 'item')} of the answer without a known memory, a "
            "verdict or a reason"
        )
    has_gaps = bool(gaps or unreadable)
    where = " in what was read" if has_gaps else ""
    what = "nothing that could be verified" if dropped else "nothing"
    summary = f"The judge found {what}{where} ({memories})."
    findings = verdicts.merge(one for answer in answers for one in answer.findings)
    return Judgement(findings, has_gaps, summary, error)


def _ask(model: Model, command: Command, request: Request) -> Answer:
    printed = model.ask(request.prompt)
    try:
        return verdicts.parse(request, printed)
    except ValueError as error:
        said = model_command.quote_output(printed)
        raise LoreError(f"`{command.shown}` gave an unusable answer: {error}.{said}") from None
