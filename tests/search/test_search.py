import pytest
from helpers import lore, lore_json, write, write_memory

from lore_hooks import recall
from lore_hooks.project import open_project

NOTES = {
    "toolchain": "The Rust toolchain is pinned because nightly broke the release builds.",
    "retry": "Call refreshAccessToken once, see src/auth/token.py and PR #123.",
    "limits": "Set max_upload_size in the proxy. The connection reset after an hour.",
    "flags": "The cookie-same-site flag stays Lax. Reset the connection pool on deploys.",
    "cafe": "A configuração do café está em produção.",
    "chinese": "生产环境的数据库连接池必须设置为二十。",
    "japanese": "デプロイは金曜日に行わないこと。",
    "korean": "배포하기전에 테스트를 실행하세요",
    "native": "The C++ bindings live on GitHub.",
    "hindi": "माइग्रेशन हाथ से चलाएँ, किताब देखें।",
    "arabic": "قَاعِدَة البيانات",
    "russian": "Миграции запускаются вручную.",
}


@pytest.fixture
def notes(store):
    for number, body in enumerate(NOTES.values()):
        write_memory(store, f"n{number}", body, description=list(NOTES)[number].upper()[::-1])


def search(query, **options):
    return recall.search(open_project(), query, 10, **options)[0]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("why do we pin the rust toolchain?", "toolchain"),
        ("pinning", "toolchain"),
        ("toolch", "toolchain"),
        ("nighlty", "toolchain"),
        ("noghtly", "toolchain"),
        ("ightly", "toolchain"),
        ("refresh_access_token", "retry"),
        ("refreshaccesstoken", "retry"),
        ("maxUploadSize", "limits"),
        ("max-upload-size", "limits"),
        ("cookieSameSite", "flags"),
        ("src/auth/token.py", "retry"),
        ("#123", "retry"),
        ("configuracao cafe", "cafe"),
        ("configurações", "cafe"),
        ("连接池", "chinese"),
        ("数据库连接池应该设置为多少?", "chinese"),
        ("池", "chinese"),
        ("金曜日", "japanese"),
        ("デプロイ", "japanese"),
        ("배포", "korean"),
        ("C++", "native"),
        ("github", "native"),
        ("миграцие", "russian"),
        ("किताब", "hindi"),
        ("which rust version", "toolchain"),
        ("배포하기전에는 테스트 하나요", "korean"),
    ],
)
def test_finds(notes, query, expected):
    best = search(query)[0]
    assert (best.memory.content, best.weak) == (NOTES[expected], False)
    assert best.snippet.highlights


def test_a_quoted_phrase_must_match_as_a_phrase(notes):
    assert len(search("connection reset")) == 2
    assert [hit.memory.content for hit in search('"connection reset" pool')] == [NOTES["limits"]]
    assert search('"connections reset"') == []


@pytest.mark.parametrize(
    "query", ["NOT", "a:b", "*", '"', "(", "x OR", "NEAR(a b)", "^-", "\udcff"]
)
def test_no_query_is_a_syntax_error(notes, query):
    assert isinstance(lore_json("search", query), list)


def test_an_empty_query_is_a_usage_error(notes):
    assert "empty" in lore("search", " ", status=2).stderr


def test_what_the_store_lacks_does_not_look_answered(store):
    for number in range(8):
        write_memory(store, f"n{number}", "The deploy goes to staging.")
    hits = lore_json("search", "kubernetes helm ingress deploy")
    assert [hit["weak"] for hit in hits] == [True] * 3
    assert lore("search", "kubernetes helm ingress deploy").stdout.count("(weak match)") == 3


def test_the_index_does_not_crowd_out_its_facts(store):
    write_memory(store, "fact", "Staging is on port 5544.")
    write(store / "MEMORY.md", "- [Staging port](fact.md) — staging port\n- Use tabs.\n")
    assert [hit.memory.name for hit in search("staging port")] == ["fact"]
    assert [hit.memory.name for hit in search("tabs")] == ["MEMORY#top"]


def test_snippet_shows_the_match_in_a_long_body(store):
    write_memory(
        store, "long", "Filler words. " * 200 + "The Éclair needle is here. " + "More. " * 200
    )
    (hit,) = search("eclair needles")
    assert [hit.snippet.text[a:b] for a, b in hit.snippet.highlights] == ["Éclair", "needle"]
    assert len(hit.snippet.text) < 200


def test_limit_and_type(store):
    for number in range(12):
        write_memory(store, f"n{number}", "deploy", kind="feedback" if number < 2 else "project")
    assert len(lore_json("search", "deploy")) == 10
    assert "showing 3 of 12" in lore("search", "deploy", "--limit", "3").stderr
    assert len(lore_json("search", "deploy", "--type", "feedback")) == 2


@pytest.mark.parametrize("query", ["dust", "मौसम कैसा"])
def test_other_words_are_no_match(notes, query):
    assert search(query) == []


def test_vowel_points_are_optional(notes):
    assert [hit.memory.content for hit in search("قاعدة")] == [NOTES["arabic"]]


def test_a_correction_is_reported(notes):
    assert (
        'no memory has "nighlty", so it was taken for "nightly"' in lore("search", "nighlty").stderr
    )


def test_a_word_counts_most_in_the_name_and_least_in_the_body(store):
    # Equal in length, and written in the order that a tie would not give.
    for name, fields in {"a": "x y needle", "m": "x needle y", "z": "needle x y"}.items():
        title, description, body = fields.split()
        write(store / f"{name}.md", f"---\nname: {title}\ndescription: {description}\n---\n{body}")
    hits = search("needle")
    assert [hit.memory.stem for hit in hits] == ["z", "m", "a"]
    assert hits[0].score > hits[1].score > hits[2].score
