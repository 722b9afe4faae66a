"""The commands that configure lore: `hooks`, `connect`, `semantic`, `config` and `completion`."""

import os
from collections.abc import Sequence
from pathlib import Path

import click
from click.shell_completion import get_completion_class

from lore_hooks import agents, model_command, recall
from lore_hooks.agents.agent import Snippet
from lore_hooks.cli import options, output, progress, prompts
from lore_hooks.git.layout import Layout
from lore_hooks.installers import connect as connection
from lore_hooks.installers import git_hooks, hook_status, other_tools, pre_commit, settings_edits
from lore_hooks.project import Project, locate
from lore_hooks.semantic import model as semantic_model
from lore_hooks.semantic import vectors
from lore_hooks.semantic.model import Model, ModelError
from lore_hooks.semantic.similarity import Embeddings
from lore_hooks.state import settings
from lore_hooks.util import shells, text
from lore_hooks.util.errors import LoreError, explain

_CONNECT_HELP = f"""Let an agent read the memories, and be reminded of them.

AGENT is one of {", ".join(agents.CONNECTABLE)}. For an editor it prints a snippet to paste.
Without one, it shows which are installed and connected.

\b
lore connect codex --dry-run
lore connect gemini --allow-write
"""

_key_argument = click.argument("key", type=click.Choice(list(settings.SETTINGS)), metavar="KEY")
_global_option = click.option("--global", "everywhere", is_flag=True, help="For all repositories.")


@click.group()
def hooks_command() -> None:
    """Install, remove and check the git hooks."""


@hooks_command.command()
@click.option("--via", type=click.Choice(["git", "pre-commit"]), default="git", show_default=True)
@click.option("--repo", metavar="URL", help="Where pre-commit gets lore from.")
@click.option("--rev", metavar="REV", help="The tag or commit that pre-commit pins.")
@options.project
def install(via: str, repo: str | None, rev: str | None, path: str | None) -> None:
    """Show memories on a branch switch and at commit time.

    Plain git hooks are the fastest, and change no tracked file.

    \b
    lore hooks install
    lore hooks install --via pre-commit
    """
    if via == "pre-commit":
        with progress.spinner("Installing through pre-commit"):
            report = pre_commit.install(locate(path), repo, rev)
        output.verbatim(*report, *pre_commit.opt_in(locate(path)))
        if other_tools.jujutsu_workspace(locate(path)):
            output.say(other_tools.JUJUTSU_RUNS_NO_HOOKS)
    elif repo or rev:
        raise click.UsageError("--repo and --rev go with --via pre-commit")
    else:
        output.verbatim(*git_hooks.install(locate(path)))
        output.verbatim(*git_hooks.update_enforcing(locate(path)))
    # Index now, because a large store would use up the time limit of the first hook.
    try:
        with progress.spinner("Indexing the memories"):
            recall.refresh(options.load_project(path))
    except (LoreError, OSError) as error:
        output.warn([f"the memories were not indexed: {explain(error)}"])


@hooks_command.command()
@click.option(
    "--via",
    type=click.Choice(["git", "pre-commit"]),
    help="Remove only the hooks installed this way.",
)
@prompts.only_me
@options.project
def uninstall(via: str | None, only_me: bool | None, path: str | None) -> None:
    """Remove lore's hooks, and nothing else.

    If pre-commit runs lore, it asks whether you mean only yourself or the whole team. Without a
    terminal it means the team, unless you chose --only-me before.

    \b
    lore hooks uninstall
    lore hooks uninstall --only-me
    """
    layout = locate(path)
    if via == "git":
        if only_me is not None:
            raise click.UsageError("--only-me and --whole-team do not go with --via git")
    elif only_me is None and prompts.is_interactive() and pre_commit.runs_lore(layout):
        only_me = ask_if_only_me([layout])
    lines = git_hooks.uninstall(layout) if via != "pre-commit" else []
    output.say(*lines)
    shared = _uninstall_from_pre_commit(layout, only_me) if via != "git" else []
    output.say(*shared)
    if not lines and not shared:
        output.say("lore's hooks are not installed here.")


def ask_if_only_me(checkouts: Sequence[Layout]) -> bool:
    """Return whether lore's pre-commit hooks go for this person alone. Exit if they quit."""
    output.say("pre-commit runs lore from a file that your teammates share:")
    output.verbatim(*(f"  {Path(one.top, pre_commit.CONFIG_FILE)}" for one in checkouts))
    if not any(map(pre_commit.lists_removable, checkouts)):
        return prompts.ask_yes_or_no("Turn off the team's lore-check for you?")
    output.say(
        "Remove lore for whom?",
        "  me    turn all its hooks off for you, and change no tracked file",
        "  team  delete its hooks from that file, except any lore-check",
    )
    answer = prompts.choose(["me", "team"])
    if answer == prompts.QUIT:
        output.say("Nothing was changed.")
        raise click.exceptions.Exit(1)
    output.say("")
    return answer == "me"


def _uninstall_from_pre_commit(layout: Layout, only_me: bool | None) -> list[str]:
    if only_me is not False and pre_commit.has_opted_out(layout):
        return ["lore's pre-commit hooks are already off for you."]
    if only_me:
        return pre_commit.opt_out(layout) if pre_commit.can_opt_out(layout) else []
    return pre_commit.uninstall(layout) + pre_commit.check_hook_note(layout)


@hooks_command.command("status")
@options.project
def hooks_status(path: str | None) -> None:
    """Say what is installed, and what would stop it from firing."""
    project = options.load_project(path)
    for hook in hook_status.statuses(project):
        output.say(f"{hook.stage}: {hook.summary}")
        for line in hook.problems + hook.conflicts + hook.remarks:
            output.say(f"  {line}")
    if other_tools.jujutsu_workspace(project.layout):
        output.say(other_tools.JUJUTSU_RUNS_NO_HOOKS)


@click.command(help=_CONNECT_HELP)
@click.argument(
    "agent", required=False, type=click.Choice(list(agents.CONNECTABLE)), metavar="[AGENT]"
)
@options.dry_run
@click.option("--remove", is_flag=True, help="Disconnect the agent.")
@click.option("--allow-write", is_flag=True, help="Let it save and delete memories.")
@click.option(
    "--no-reminders", is_flag=True, help="Show it no memories as it reads and edits files."
)
@click.option("--no-guard", is_flag=True, help="Refuse none of its calls that break a rule.")
def connect_command(
    agent: str | None,
    dry_run: bool,
    remove: bool,
    allow_write: bool,
    no_reminders: bool,
    no_guard: bool,
) -> None:
    configured = settings.load(locate(None).common_dir)
    if not agent:
        if remove or allow_write or no_reminders or no_guard:
            raise click.UsageError("name the AGENT")
        for name, known in connection.setups(configured).items():
            output.say(f"{name:10}{connection.status(name, known)}")
        return
    title = agents.CONNECTABLE[agent].title
    make_setup = agents.CONNECTABLE[agent].setup
    assert make_setup
    setup = make_setup(configured)
    commands = connection.commands_for(
        agent, allow_write=allow_write, reminders=not no_reminders, guard=not no_guard
    )
    if isinstance(setup, Snippet):
        output.notice(f"Delete this from {setup.file}:" if remove else f"Add this to {setup.file}:")
        output.verbatim(connection.snippet_text(setup, commands))
        return
    plans = connection.plan(setup, None if remove else commands)
    if not dry_run:
        connection.apply(plans)
    set_up, removed = ("Would set up", "Would remove") if dry_run else ("Set up", "Removed")
    for plan in plans:
        if plan.added:
            output.say(f"{set_up} {_join_with_and(plan.added)} in {plan.path}")
        if plan.removed:
            output.say(f"{removed} {_join_with_and(plan.removed)} in {plan.path}")
        if dry_run:
            output.verbatim(*(f"  {line}" for line in plan.changed_lines()))
    if remove:
        if not plans:
            output.say(f"Nothing to change: {title} is not connected.")
        return
    _print_next_steps(title, list(setup.left_to_user), bool(plans), allow_write)


def _join_with_and(things: list[str]) -> str:
    *others, last = things
    return f"{', '.join(others)} and {last}" if others else last


def _print_next_steps(title: str, steps: list[str], changed: bool, allow_write: bool) -> None:
    """Say what the connected agent may do, and which steps the user still has to take."""
    if changed:
        steps.insert(0, f"Restart {title}.")
    else:
        output.say(f"Nothing to change: {title} is already connected.")
    if allow_write:
        output.say(f"{title} may read the memories, and may also save and delete them.")
    else:
        output.say(f"{title} may read the memories. To let it change them, add --allow-write.")
    if steps:
        output.say("Left for you:")
        for step in steps:
            output.say(f"  {step}")


@click.group()
def semantic_command() -> None:
    """Search by meaning too, in any language.

    \b
    lore semantic enable
    lore search warum ist der Build so langsam
    """


@semantic_command.command()
@click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Use the model in this folder, and download nothing.",
)
@options.project
def enable(model: Path | None, path: str | None) -> None:
    """Fetch the model, turn it on for all projects, and embed this project's memories."""
    semantic_model.require_extra()
    project = options.load_project(path)
    folder = os.path.abspath(model or _model_in_use(project) or _find_or_download_model())
    Model(Path(folder)).check()
    _unset_repository_model(project)
    settings_edits.write_setting(settings.user_file(), vectors.SETTING, folder)
    count = text.count(progress.embed_all(project, Path(folder)), "memory", "memories")
    output.say(f"Search by meaning is on, with {count} of {project.layout.root} embedded.")


def _model_in_use(project: Project) -> Path | None:
    """Return the configured model's folder, or None if there is no usable one."""
    folder = vectors.model_folder(project)
    return folder if folder and _is_usable_model(folder) else None


def _is_usable_model(folder: Path) -> bool:
    try:
        Model(folder).check()
    except ModelError:
        return False
    return True


def _find_or_download_model() -> Path:
    """Return the folder of a downloaded model, downloading one first if necessary."""
    for model in semantic_model.MODELS:
        if _is_usable_model(model.folder):
            return model.folder
    first, second = semantic_model.MODELS
    try:
        return _download_model(first)
    except semantic_model.NotServedError as error:
        output.warn([str(error)])
    return _download_model(second)


def _download_model(model: semantic_model.PublishedModel) -> Path:
    output.say(
        f"Downloading {model.name} ({model.megabytes} MB) from the Hugging Face hub",
        f"to {model.folder}",
    )
    semantic_model.download(model)
    return model.folder


def _unset_repository_model(project: Project) -> None:
    """Remove the repository's model setting, which would override the user's."""
    if project.layout.common_dir:
        file = settings.repository_file(project.layout.common_dir)
        if vectors.SETTING in settings.read_values(file):
            settings_edits.write_setting(file, vectors.SETTING, None)


@semantic_command.command()
@options.project
def disable(path: str | None) -> None:
    """Search by words alone in all projects, and delete the vectors."""
    _unset_repository_model(options.load_project(path))
    if vectors.SETTING in settings.read_values(settings.user_file()):
        settings_edits.write_setting(settings.user_file(), vectors.SETTING, None)
    for file in vectors.all_derived_files():
        vectors.discard(file)
    output.say("Search by meaning is off, and the vectors are deleted.")
    if any(model.folder.exists() for model in semantic_model.MODELS):
        output.say(f"The model stays in {vectors.downloads_folder()}, which you can delete.")


@semantic_command.command("status")
@options.project
def semantic_status(path: str | None) -> None:
    """Say whether it is on, with which model, and how many memories are embedded."""
    project = options.load_project(path)
    folder = vectors.model_folder(project)
    if not folder:
        output.say("Search by meaning is off. `lore semantic enable` turns it on.")
        return
    Model(folder).check()
    embedded = Embeddings(project, folder, recall.memories(project, sections=True))
    done = embedded.total - len(embedded.waiting)
    output.say(
        "Search by meaning is on.",
        f"  model:    {folder}",
        f"  embedded: {done} of {text.count(embedded.total, 'memory', 'memories')}",
    )


@click.group(epilog="Settings: " + ", ".join(settings.SETTINGS))
def config_command() -> None:
    """Read and change settings, for this repository or with --global.

    \b
    lore config set commit.show terminal
    lore config set --global sources.off codex,qwen-code
    """


def _settings_file(key: str, path: str | None, everywhere: bool) -> Path:
    """Return the settings file to change: the user's with --global, else the repository's."""
    if everywhere:
        return settings.user_file()
    if key in settings.USER_ONLY:
        raise click.UsageError(f"{key} is one setting for all repositories. Add --global.")
    layout = locate(path)
    if not layout.common_dir:
        raise LoreError(f"{layout.start} is not in a git repository. Use --global.")
    return settings.repository_file(layout.common_dir)


def _load_settings(path: str | None, everywhere: bool) -> settings.Settings:
    return settings.load(None if everywhere else locate(path).common_dir)


def _format_value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return ",".join(value)
    return str(value)


def _parse_value(key: str, word: str) -> object:
    """Convert a command-line word to the setting's type, or raise a usage error."""
    setting = settings.SETTINGS[key]
    default = settings.Settings().get(key)
    value: object = word
    if isinstance(default, bool):
        value = {"true": True, "false": False}.get(word.lower())
    elif isinstance(default, int):
        value = int(word) if word.isdecimal() else None
    elif isinstance(default, tuple):
        names = word.replace(",", " ").split()
        value = names
        if not set(names) <= set(agents.SOURCES):
            raise click.UsageError(f"{key} takes names from {', '.join(agents.SOURCES)}")
    if not setting.accepts(value):
        raise click.UsageError(f"{key} must be {setting.expected}")
    # This is not part of the setting's rule, or such a value in a file would stop every command.
    if key == model_command.SETTING and shells.split(word)[:1] == [""]:
        raise click.UsageError(
            f"{key} must start with a program's name, not an empty word. "
            f"To clear it: lore config unset --global {key}"
        )
    return value


@config_command.command("list")
@_global_option
@options.project
def list_(everywhere: bool, path: str | None) -> None:
    """Show every setting as it applies here."""
    values = _load_settings(path, everywhere)
    for key in settings.SETTINGS:
        output.say(f"{key} = {_format_value(values.get(key))}".rstrip())


@config_command.command()
@_key_argument
@_global_option
@options.project
def get(key: str, everywhere: bool, path: str | None) -> None:
    """Show one setting as it applies here."""
    output.say(_format_value(_load_settings(path, everywhere).get(key)))


@config_command.command("set")
@_key_argument
@click.argument("value")
@_global_option
@options.project
def set_(key: str, value: str, everywhere: bool, path: str | None) -> None:
    """Change a setting."""
    file = _settings_file(key, path, everywhere)
    settings_edits.write_setting(file, key, _parse_value(key, value))


@config_command.command()
@_key_argument
@_global_option
@options.project
def unset(key: str, everywhere: bool, path: str | None) -> None:
    """Go back to the global value, or to the default."""
    file = _settings_file(key, path, everywhere)
    if file.exists():
        settings_edits.write_setting(file, key, None)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion_command(shell: str) -> None:
    """Print the script for shell completion.

    \b
    eval "$(lore completion bash)"
    lore completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer
    root = click.get_current_context().find_root().command
    output.verbatim(completer(root, {}, "lore", "_LORE_COMPLETE").source())
