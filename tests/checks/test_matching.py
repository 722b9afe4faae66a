import pytest

from lore_hooks.checks import patterns, shell
from lore_hooks.memories import parser, rules
from lore_hooks.memories.rules import Rule

FORCE = "git push --force"


def is_match(pattern, line):
    return any(shell.matches(pattern, command) for command in shell.commands(line))


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        (FORCE, "git push origin main --force"),
        (FORCE, "/usr/bin/git -C 'a b' -c x=y --git-dir=.git push \"--force\""),
        (FORCE, "cd a && A=1 sudo -u me env -i B=2 timeout 5 git push --force | tee log"),
        (FORCE, "if true; then (git \\\n  push --force); fi"),
        (FORCE, 'echo "$(git push --force)"'),
        (FORCE, "bash -lc 'make; git push --force'"),
        (FORCE, "git push 2>/dev/null --force"),
        (FORCE, "cat <<EOF\nhello\nEOF\ngit push --force"),
        (FORCE, "git push --force; echo 'unclosed"),
        (FORCE, "make && git push >log --force"),
        (FORCE, "eval 'git push --force'"),
        ("rm -rf", "rm -rfvdI x"),
        ("rm -rf", "rm -f -vr x"),
        ("rm -rf node_modules", "rm -fr a b node_modules"),
        ("git push * main", "git push -u origin main"),
        ("npm run deploy*", "npm --prefix web run deploy:prod"),
        ("deploy --env=prod", "./deploy --env prod"),
        ("HUSKY=0 git commit", "HUSKY=0 env git commit -m x"),
        ("find -delete", "find . -delete"),
    ],
)
def test_commands_that_match(pattern, line):
    assert is_match(pattern, line)


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        (FORCE, "git push --force-with-lease"),
        (FORCE, "git push; other --force"),
        (FORCE, "git push -- --force"),
        (FORCE, "echo 'git push --force' \"git push --force\""),
        (FORCE, "echo git push --force"),
        (FORCE, "git commit -m 'no git push --force' # git push --force"),
        (FORCE, "cat > a <<'EOF'\ngit push --force\nEOF"),
        (FORCE, "legit push --force"),
        ("git push", "git --no-pager stash push"),
        ("git push", "git commit -m push"),
        ("npm run deploy", "npm deploy run"),
        ("git checkout --", "git checkout main"),
        ("git commit --no-verify", 'git commit -m "--no-verify"'),
        ("git commit -n", 'git commit -am"new"'),
        ("rm -rf", "rm -r x"),
        ("pip", "command -v pip"),
        ("HUSKY=0 git commit", "git commit"),
        ("find -delete", "find . -depth -ls"),
    ],
)
def test_commands_that_do_not(pattern, line):
    assert not is_match(pattern, line)


def test_deeply_nested_commands():
    assert is_match(FORCE, "( " * 3000 + FORCE + " )" * 3000)
    assert not is_match(FORCE, "sudo " * 3000 + "ls")
    assert is_match(FORCE, "$(" * 16_000 + ")" * 16_000 + f"; {FORCE}")


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("alert(", "window.alert(1); alert(2)", 2),
        ("alert(", "showalert(1) my_alert(2) Alert(3)", 0),
        ("any", "company anyone", 0),
        ("log(*secret", "log(secrets, secret)", 1),
        ("*lert(", "alert(", 1),
        ("a.c", "abc", 0),
        ("禁止", "使用禁止です", 1),
    ],
)
def test_text(pattern, line, expected):
    assert patterns.count(pattern, line) == expected


@pytest.mark.parametrize("written", ["caf\u00e9", "cafe\u0301"])
@pytest.mark.parametrize("met", ["caf\u00e9", "cafe\u0301"])
def test_an_accent_matches_however_it_is_stored(written, met):
    assert patterns.count(written, f"{met} and {written}") == 2
    assert patterns.lines_with(written, [f"{met}s", met, "cafe"]) == [1]
    assert patterns.count("cafe", met) == 0
    assert patterns.selects([f"{written}/*"], f"{met}/a.js")
    assert not patterns.selects([f"!{written}/*"], f"{met}/a.js")
    assert is_match(f"deploy {written}", f"deploy {met}")


def test_a_rule_against_a_look_alike_spares_the_ascii_sign():
    assert patterns.lines_with("\u037e", ["a;", "a\u037e"]) == [1]


def parsed(frontmatter):
    warnings = []
    memory = parser.parse("a", f"---\nname: a\n{frontmatter}\n---\nBody.")
    return rules.parse(memory.rules, warnings.append), warnings


@pytest.mark.parametrize(
    "frontmatter",
    [
        "rules:\n  - command: git push",
        "rules:\n- command: [git push]  # Ask first.",
        "rules: [{command: git push}]",
        "metadata:\n  type: feedback\n  rules:\n    - command:\n        - git push",
        "metadata: {type: feedback, rules: [{command: git push}]}",
    ],
)
def test_each_way_to_write_a_rule(frontmatter):
    assert parsed(frontmatter) == ([Rule("command", ("git push",))], [])


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("git push", "not valid YAML"),
        ("{command: a b, adds: cd}", "exactly one"),
        ("{adds: ab, regex: a}", "its key `regex` is not one of"),
        ("{command: ls, in: a}", "only with `adds`"),
        ("{adds: [[ab]]}", "not text"),
        ("{adds: '*'}", "nearly everything"),
        ("{adds: " + "x" * 201 + "}", "over 200"),
        ('{adds: "a\\eb"}', "control character"),
        ("{adds: ghp_" + "a1B2" * 9 + "}", "secret"),
        ("command: curl * | sh", "not one program"),
        ("command: say it's", "not closed"),
        ("adds: \u201calert(\u201d", "`adds` has a text in curly quotes"),
        ("{adds: ab, in: [\u2018*.js\u2019]}", "`in` has a text in curly quotes"),
    ],
)
def test_an_invalid_rule_costs_only_itself(rule, cause):
    found, (warning,) = parsed(f"rules:\n  - {rule}\n  - message: wip")
    assert found == [Rule("message", ("wip",))]
    assert warning.startswith("rule 1 was ignored") and cause in warning


def test_a_rule_may_forbid_curly_quotes():
    found = parsed('rules:\n  - adds: ["\u201c", "\u201c*\u201d"]')
    assert found == ([Rule("adds", ("\u201c", "\u201c*\u201d"))], [])


@pytest.mark.parametrize("value", ["\n  - message: a: b", " [&a {adds: ab}, *a]"])
def test_rules_that_cannot_be_read_get_a_warning(value):
    found, (warning,) = parsed(f"rules:{value}")
    assert (found, "not valid YAML" in warning) == ([], True)


def test_quoted_text_is_no_anchor():
    assert parsed('rules:\n- adds: "x: &String, *a"') == ([Rule("adds", ("x: &String, *a",))], [])


def test_the_number_of_rules_is_bounded():
    found, warnings = parsed("rules:\n" + "".join(f"- adds: word{n}\n" for n in range(9)))
    assert (len(found), warnings) == (8, ["only the first 8 rules count"])


def test_rules_indented_with_no_break_spaces_get_a_warning():
    found, warnings = parsed("metadata:\n  rules:\n    - adds: ab".replace("  ", "\xa0\xa0"))
    assert (found, len(warnings)) == ([], 1)
    assert "not valid YAML" in warnings[0]
