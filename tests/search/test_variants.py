import pytest
from growth import assert_linear
from helpers import write_memory

from lore_hooks import recall
from lore_hooks.memories.scanner import File
from lore_hooks.project import open_project
from lore_hooks.search import snippets, terms, variants
from lore_hooks.state import cues

BOTH_WAYS = [
    ("база", "базы"),
    ("ключ", "ключами"),
    ("ошибка", "ошибок"),
    ("chyba", "chyby"),
    ("účet", "účtu"),
    ("plik", "plików"),
    ("βάση", "βάσεις"),
    ("Buch", "Bücher"),
    ("Haeuser", "Haus"),
    ("groessenbeschraenkung", "Größenbeschränkung"),
    ("grossenbeschrankung", "Größenbeschränkung"),
    ("Tuer", "Tür"),
    ("بيانات", "البيانات"),
    ("للخادم", "والخادم"),
    ("שרת", "בשרת"),
    ("❤", "❤️"),
    ("👍", "👍🏽"),
]
ONE_WAY = [
    ("Migration", "Datenbankmigration"),
    ("Migrationen", "Datenbankmigration"),
    ("Datenbank", "Datenbankmigration"),
    ("Größe", "Dateigroesse"),
    ("сервер", "вебсервера"),
    ("🇩🇪", "🇩🇪"),
]


def search(query):
    return {hit.memory.stem: hit for hit in recall.search(open_project(), query, 10)[0]}


def write_tasks(*tasks):
    cues.put(open_project().id, {"claude-code:one": cues.Cues("specific", [], [], tasks, "")})


def highlighted(hit):
    return [hit.snippet.text[start:end] for start, end in hit.snippet.highlights]


@pytest.mark.parametrize(
    ("typed", "written"), BOTH_WAYS + [pair[::-1] for pair in BOTH_WAYS] + ONE_WAY
)
def test_a_variant_is_found_beside_the_exact_form(store, typed, written):
    write_memory(store, "one", f"Maß: {written} xx.")
    write_memory(store, "two", f"Maß: {typed} xx.")
    write_memory(store, "other", "Maß: 🇪🇸 🔥 xx.")
    hits = search(typed)
    assert {name: hit.weak for name, hit in hits.items()} == {"one": False, "two": False}
    assert highlighted(hits["one"]) == [written]


def test_a_compound_finds_its_parts(store):
    write_memory(store, "both", "Die Migration der Datenbank läuft nachts.")
    write_memory(store, "half", "Die Migration läuft nachts.")
    hits = search("Datenbankmigration")
    assert list(hits) == ["both"]
    assert highlighted(hits["both"]) == ["Migration", "Datenbank"]


def test_english_memories_keep_their_words_apart(store):
    write_memory(store, "english", "The plane and the pot are in the transaction with Müller.")
    write_memory(store, "german", "Die plane Fläche.")
    assert list(search("plan")) == ["german"]
    assert not search("poet")
    assert search("action")["english"].weak
    assert not search("mueller")["english"].weak


def test_a_word_that_english_also_has_does_not_make_a_memory_english(store):
    write_memory(store, "czech", "Chyby by měly být v logu.")
    assert not search("chyba")["czech"].weak


def test_an_emoji_that_no_memory_has_does_not_weaken_a_query(store):
    write_memory(store, "one", "The deploy is on Monday.")
    assert not search("deploy 🙏 🚀")["one"].weak
    assert not search("🙏")


@pytest.mark.parametrize(
    ("typed", "weak"), [("binstall", True), ("insmall", True), ("instsll", False)]
)
def test_a_correction_to_another_word_is_weak(store, typed, weak):
    write_memory(store, "one", "Run the install first.")
    assert search(typed)["one"].weak == weak


@pytest.mark.parametrize(
    ("typed", "meant"), [("seperate", "separate"), ("untill", "until"), ("teh", "the")]
)
def test_slips(typed, meant):
    assert variants.is_typo(typed, meant)


def test_the_tasks_of_cues_are_searched_until_they_change(home, store, monkeypatch):
    write_memory(store, "one", "Use the vault.")
    # While a file is new, every read goes through all the files anyway.
    monkeypatch.setattr(File, "is_settled", True)
    assert not search("rotating")
    secret = "ghp_" + "a1B2c3" * 6
    write_tasks(f"rotate zanzibarian credentials {secret}")
    assert not search("rotating credentials")["one"].weak
    assert search('"zanzibarian credentials"')
    assert not search(secret)
    write_tasks("renew a certificate")
    assert not search("zanzibarian")
    assert search("certificate")
    (mirror,) = home.glob(".cache/lore/*.sqlite3")
    assert b"zanzibar" not in mirror.read_bytes()


@pytest.mark.parametrize("unit", ["a", "oe", "ß", "🇩", "👍🏽", "بِ"])
def test_the_patterns_are_linear(unit):
    for parse in (
        terms.find_emoji,
        variants.spelling_key,
        lambda text: snippets._matches(text, ["ss"]),
    ):
        assert_linear(parse, "", unit)


def test_a_short_word_that_is_one_letter_off_or_inside_another_is_weak(store):
    write_memory(store, "english", "The stage is ready.")
    write_memory(
        store,
        "german",
        "Der Transport der Datenbank ist nicht für die Nacht geplant.",
    )
    assert search("state")["english"].weak
    assert search("Sport")["german"].weak
    assert search("Bank")["german"].weak
