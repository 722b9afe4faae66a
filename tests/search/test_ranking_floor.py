"""A floor under the ranking, on a small made-up store. `make quality` measures real ones."""

import pytest
from helpers import write_memory

from lore_hooks import recall
from lore_hooks.project import open_project
from lore_hooks.search.change import Change, Edit
from lore_hooks.state import cues

NOTES = {
    "webhook-signatures": (
        "Verify the Stripe webhook signature on the raw body",
        "billing/webhooks.py must call verify_signature before parsing JSON. Parsing first "
        "reorders keys, and every event then fails the signature check.",
    ),
    "migration-locks": (
        "Create indexes concurrently in migrations",
        "A plain CREATE INDEX on orders locked the table for minutes. Use CONCURRENTLY, outside "
        "a transaction, and set lock_timeout.",
    ),
    "image-cache": (
        "Thumbnails are cached by content hash",
        "media/thumbnails.py keys the cache on the hash. Changing THUMBNAIL_SIZE needs a new "
        "cache prefix, or users see the old thumbnails for a month.",
    ),
    "worker-retries": (
        "Queue workers retry with backoff, five times at most",
        "jobs/worker.py retries through retry_with_backoff. Raising MAX_ATTEMPTS flooded the mail "
        "provider once.",
    ),
    "ci-node": (
        "CI pins Node 20 because the bundler crashes on 22",
        "See .github/workflows/ci.yml. Do not raise node-version until the bundler is upgraded.",
    ),
    "money": ("Amounts are whole cents", "Fractions gave invoices that were off by one."),
    "clocks": ("Store moments in universal time", "Local stamps broke the report each March."),
    "release": ("How a release is cut", "Tag main, wait for the build, update the README.md."),
    "reviews": ("Keep pull requests small", "The owner reviews on a phone. Say why in README.md."),
    "overview": ("What the shop consists of", "billing, media, jobs and a web front. README.md."),
}
CUES = {
    "webhook-signatures": (["billing/webhooks.py"], ["verify_signature", "request.json"]),
    "migration-locks": (["migrations/*"], ["create index"]),
    "image-cache": (["media/thumbnails.py"], ["THUMBNAIL_SIZE"]),
    "worker-retries": (["jobs/worker.py"], ["MAX_ATTEMPTS"]),
    "ci-node": ([".github/workflows/*"], ["node-version"]),
    "money": (["billing/*"], ["float("]),
    "clocks": (["reports/*"], ["datetime.now()"]),
}
# A path, the added lines, and the memory that matters.
CHANGES = [
    (
        "billing/webhooks.py",
        "event = request.json()\nverify_signature(event)",
        "webhook-signatures",
    ),
    (
        "migrations/0042_orders.sql",
        "CREATE INDEX orders_by_day ON orders (day);",
        "migration-locks",
    ),
    ("media/thumbnails.py", "THUMBNAIL_SIZE = 512", "image-cache"),
    ("jobs/worker.py", "MAX_ATTEMPTS = 20", "worker-retries"),
    (".github/workflows/ci.yml", "node-version: 22", "ci-node"),
    ("billing/tax.py", "total = float(net) * rate", "money"),
    ("reports/daily.py", "started = datetime.now()", "clocks"),
    ("README.md", "Thanks to all contributors.", None),
    ("web/footer.css", ".footer { margin-top: 2rem; color: grey }", None),
    ("media/upload.py", "def accept(name):\n    return name.endswith('.png')", None),
    ("jobs/cleanup.py", "for session in expired:\n    session.delete()", None),
    ("docs/setup.md", "Install the main build tools, then run the tests.", None),
]


@pytest.mark.parametrize(("has_cues", "least_found"), [(False, 5), (True, 7)])
def test_the_floor(store, has_cues, least_found):
    for name, (description, body) in NOTES.items():
        write_memory(store, name, body, description)
    if has_cues:
        written = {
            f"claude-code:{name}": cues.Cues("specific", paths, words, [], "")
            for name, (paths, words) in CUES.items()
        }
        cues.put(open_project().id, written)
    right = []
    wrong = []
    for path, added, expected in CHANGES:
        change = Change([path], [Edit(path, added)])
        for one in recall.relevant(open_project(), lambda change=change: change):
            (right if one.memory.name == expected else wrong).append((path, one.memory.name))
    assert len(right) >= least_found, right
    assert len(wrong) <= 1, wrong
