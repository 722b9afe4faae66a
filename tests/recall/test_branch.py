import os

import pytest
from helpers import git, transcript, write, write_memory

from lore_hooks import recall
from lore_hooks.project import open_project
from lore_hooks.recall.branch import for_branch


def found_on(branch):
    git("checkout", "-q", "-B", branch)
    return found()


def found():
    project = open_project()
    lists = for_branch(project, recall.memories(project, bodies=False))
    return tuple([memory.stem for memory in one] for one in lists)


def write_in_order(store, names):
    for age, name in enumerate(names):
        write_memory(store, name)
        os.utime(store / f"{name}.md", (1e9 + age, 1e9 + age))


@pytest.mark.parametrize(
    ("branch", "name"),
    [
        ("feat/csv-export", "project_csv_export"),
        ("worktree-csv-exports", "export-to-csv"),
        ("someone-csvExport-retry", "project_csv_export"),
        ("fix/1234-login", "issue-1234-status"),
        ("PROJ-1234", "issue-1234-status"),
        ("PROJ-1234/login", "issue-1234-status"),
        ("fix/531", "review-pr531"),
        ("feature/cloudflare", "project_cloudflare_pages"),
        ("feat/résumé", "resume-upload"),
        ("feat/导出报表", "导出报表计划"),
    ],
)
def test_a_memory_is_named_like_the_branch(store, branch, name):
    write_in_order(store, [name, "deploy-order"])
    assert found_on(branch) == ([], [name])


@pytest.mark.parametrize(
    ("branch", "name"),
    [
        ("feat/csv-export", "pdf-export"),
        ("fix/1234-login", "issue-12345-status"),
        ("someone/login", "someone-preferences"),
        ("billing/export", "billing-plan"),
        ("wip", "wip-commits"),
        ("dev", "dev-environment"),
        ("update-tests", "update-tests-first"),
        ("worktree-agent-a1cad8293e9efc334", "worktree-agent-334"),
        ("release/1.12.0", "issue-12"),
        ("fix/22-crash", "paused_2026_04_22"),
        ("phase-2", "phase-2-plan"),
    ],
)
def test_prefixes_generic_words_versions_and_dates_are_no_evidence(store, branch, name):
    write_memory(store, name)
    assert found_on(branch) == ([], [])


def test_the_name_in_the_frontmatter_counts(store):
    write(store / "plan.md", "---\nname: CSV export plan\n---\nStream it.\n")
    assert found_on("feat/csv-export") == ([], ["plan"])


def test_one_word_counts_only_if_few_names_have_it(store):
    write_in_order(store, ["api-keys", "api-limits", "api-paging"])
    assert found_on("fix/api") == ([], ["api-paging", "api-limits", "api-keys"])
    write_memory(store, "api-errors")
    assert found() == ([], [])


def test_only_the_five_closest_are_returned_newest_first(store):
    rounds = [f"csv-export-{letter}" for letter in "cfghjk"]
    write_in_order(store, ["issue-77", "csv-export-quoting", *rounds])
    expected = [*rounds[:2:-1], "csv-export-quoting", "issue-77"]
    assert found_on("77-csv-export-quoting") == ([], expected)


def test_a_memory_saved_on_the_branch_is_not_also_named_like_it(repo, store):
    write_memory(store, "csv-export", session="one")
    transcript(repo, "one", store / "csv-export.md", branch="csv-export")
    assert found_on("csv-export") == (["csv-export"], [])


def test_nothing_belongs_to_the_default_branch_or_a_detached_head(repo, store):
    write_memory(store, "deploy", session="one")
    transcript(repo, "one", store / "deploy.md", branch="main")
    assert found() == ([], [])
    git("checkout", "-q", "--detach")
    assert found() == ([], [])


def test_the_index_belongs_to_no_branch(store):
    write(
        store / "MEMORY.md", "# Memory\n\nDeploys go out on Tuesdays, after the backup has run.\n"
    )
    assert [memory.stem for memory in recall.memories(open_project())] == ["MEMORY"]
    assert found_on("fix/memory") == ([], [])


def test_the_repository_s_own_name_is_no_evidence(repo, store):
    write_memory(store, f"{repo.name}-deploy")
    assert found_on(f"{repo.name}-login-deploy") == ([], [])
