"""What is masked, what stays whole, and that the work is linear."""

import base64
import hashlib
import random
import string
import uuid

import pytest
from growth import assert_linear, near_matches
from helpers import TOKEN

from lore_hooks import masking
from lore_hooks.masking import matches
from lore_hooks.masking.provider_keys import OTHERS, PREFIXED

# Kept apart from the table, so that a row or a prefix cannot be deleted unnoticed.
PREFIXES = """
sk- ya29. xapp- sbp_ sb_secret_ dop_v1_ shpat_ lin_api_ ntn_ gsk_ xai- tskey- sntrys_ ops_eyJ
aio_ p8e- AIK_CI_ AIK_SECRET_ AVNS_ LTAI STS. apify_api_ apify_ui_ apify_proxy_ AKCp cmVmd
$aact_ ATATT ATCTT ATBB ABSK bedrock-api-key- xkeysib- xsmtpsib- bkua_ bkaa_ bkaj_ bkar_ bkct_
bkpt_ bkpat_ bkps_ cnvca csk- sk_ ctp_ ctt_ CCIPAT_ CCIPRJ_ CLOJARS_ cfk_ cfut_ cfat_ v1.0- csa_
CCDB1_ CFPAT- cio dapi dose ddpat_ ddapp_ AstraCS: dnkey- ddp_ ddo_ dvc_server_ dvc_client_
dvc_mobile_ apk_user_ apk_ cog_ doo_v1_ dor_v1_ dos_v1_ dckr_pat_ dckr_oat_ SWMTKN-1- SWMKEY-1-
dp.pt. dp.st. dp.ct. dp.sa. dp.said. dp.scim. dp.audit. sl. duffel_live_ duffel_test_ dt0c01.
dt0s01. dt0s02. dt0s08. dt0s16. EZAK EZTK PRD- SBX- essu_ EAA figd_ figu_ figo_ figr_ FLWSECK-
FLWSECK_TEST- FLWPUBK- FLWPUBK_TEST- fo1_ fm1a_ fm1r_ fm2_ fio-u- gcntfy- ghp_ gho_ ghu_ ghs_
ghr_ github_pat_ glpat- gldt- glrt- glrtr- glcbt- glptt- glft- glimt- glagent- gloas- glsoat-
glffct- glwt- GR1348941 _gitlab_session= live_ AIza AQ. GOCSPX- 1//0 glc_ glsa_ eyJrIjoi HRKU-
pat-na1- pat-na2- pat-eu1- hf_ hf_oauth_ api_org_ ico- s-s4t2ud- s-s4t2af- ion_ lsv2_pt_
lsv2_sk_ lip_ lio_ lin_oauth_ llx- test_ mlsn. key- pubkey- sk.eyJ pk.eyJ tk.eyJ
mercury_production_ mercury_sandbox_ mergify_application_key_ Mid-server- SB-Mid-server-
mdb_sa_sk_ napi_ npg_ nfp_ nfc_ nfo_ nfu_ nfb_ NRAK- NRII- NRIQ- NRJS- NRAA- NRRA- secret_ npm_
oy2 nvapi- API- os_v2_app_ os_v2_org_ api_live. api_live_us. api_live_ca. api_sandbox. sha256~
pdl_live_apikey_ pdl_sdbx_apikey_ pplx- persona_production_ persona_sandbox_ pcsk_ pina_ pinr_
access-production- access-development- access-sandbox- pscale_tkn_ pscale_pw_ pscale_oauth_
polar_at_ polar_oat_ polar_pat_ polar_rt_ polar_cs_ phx_ phs_ pha_ phr_ PMAK- PMAT- pnu_ pnb_
AGE-SECRET-KEY-1 AGE-SECRET-KEY-PQ-1 prf_ pul- pypi-AgE apikey_ ramp_sec_ rdme_ rnd_ r8_ rootly_
rubygems_ rpa_ samsara_api_ tk-us- sntryu_ sntrya_ sntryi_ sm_pat_ sm_aat_ sm_sat_ shippo_live_
shippo_test_ shpca_ shppa_ shpss_ xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xwfp-
xoxe.xoxb- xoxe.xoxp- xoxd- squ_ sqp_ sqa_ sqco_ sgp_ slk_ EAAA sq0atp- sq0csp- sq0csb- sq0idp-
sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_ AKID tss_ tgp_v1_ SK tfp_ unkey_
ucat_ vtwn_ hvs. hvb. hvr. vca_ vci_ vck_ vcp_ vcr_ waka_ wandb_v1_ sk_live_a2V5X sk_test_a2V5X
AQVN y0_ y1_ zpka_ api_ configcat-sdk-1/ pk_prod_ dk_prod_ ak_live_ odt_ EXO shltm_ na1. eu1.
pk_ hawk. tkn.v1_ BBFF- VF.DM. VF.WS. A3- pat AKIA ASIA ABIA ACCA A3T BSA pk_ ghs_ pat. sat. re_
SG. KEY wrka YC t1.
"""
FRAGMENTS = """
.acc_ .acc- ccess CCESS IQoJb3JpZ2lu FwoGZXIvYXdz AccountKey= AccessKey= accesskey= ;Secret=
JQQJ9 AzCa AzSe AzFu +ASt +ABa +AMC +ACR +ASb +AEh +ARm ACDb AIoT APIM Q~ 4b1d api/webhooks/ |
eyJ ZXlKaGJHY2lPaU -us _mmk !A hooks.slack /IncomingWebhook/ :AA .atlasv1. VAULT ault
AAAAAAAAAAAAAAAAAAAAA
"""
KEY = "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3z5A"
JWT = f"eyJ{KEY}.eyJ{KEY}.{KEY}-_x"
BEGIN = "-----BEGIN RSA " + "PRIVATE KEY-----"
END = "-----END RSA " + "PRIVATE KEY-----"
LINE = f"MIIEowIBAAKCAQEA{KEY}ab+/EFGH1234"


def assert_masks_the_marked(marked):
    """Exactly what stands between « and » is found, and masking again changes nothing."""
    text = marked.replace("«", "").replace("»", "")
    shown = text
    for secret in reversed(masking.find_secrets(text)):
        shown = f"{shown[: secret.start]}«{shown[secret.start : secret.end]}»{shown[secret.end :]}"
    assert shown == marked
    assert masking.find_secrets(masking.mask(text)) == []


def examples():
    for shape in PREFIXED:
        for prefix in shape.fragments:
            yield f"«{prefix}{shape.example}»"
    for shape in OTHERS:
        yield shape.example.replace("^", "")


def test_no_shape_is_missing():
    for shapes, expected in ((PREFIXED, PREFIXES), (OTHERS, FRAGMENTS)):
        fragments = [fragment for shape in shapes for fragment in shape.fragments]
        assert sorted(fragments) == sorted(expected.split())


@pytest.mark.parametrize("sentence", ["{}", "Use {}. Then stop.", "`{}`", '{{"a": "{}"}}'])
def test_each_example_is_masked_exactly(sentence):
    for example in examples():
        assert_masks_the_marked(sentence.format(example))


@pytest.mark.parametrize(
    "marked",
    [
        f"«AQ.Ab8RN6{KEY}-_{KEY[:6]}».",
        f"«ya29.c.{KEY}.{KEY}»...",
        f"«ghs_1234_{JWT}».",
        f"«glpat-{KEY}.01.0a1b2c3d4».",
        f"«glrt-t1_{KEY}.0a1b2c3d4».",
        f"«sntrys_eyJ{KEY}==_{KEY}+/a».",
        f"«ABSK{KEY}+/{KEY}==».",
        f"«xoxe.xoxp-1-{KEY}».",
        f"rotate-«ghp_{KEY}».md",
        f"x«glpat-{KEY}»",
        f"token%3D«{JWT}».",
        "«AKIA" + "QWERTYUIOPASDFGH»",
        "postgres://u:«%40abc»@h/d",
        f"postgres://u:«ab/{KEY}»@h/d",
        f"postgres://u:«12/{KEY}»@h/d",
        "postgres://u:«p@ss/w0rd»@h/d",
        "smtp://me@x.com:«hunter2»@smtp.x.com",
        "postgres://john.doe:«12/Zq8xT3vLm9»@db/x postgres://app:«2024/Summer»@db.example/x",
        "postgres://app:«123#Secret»@db/x and not postgres://db.example:5432/x?user=me@x.com",
        "postgres:\\/\\/a:«Zq8xT3vLm9»@h",
        f"Authorization: Bearer\n  «{KEY}»",
        "Authorization: Basic \\\n  «YWRtaW46aHVudGVyMg==»",
        '{"name":"Authorization","value":"Basic «YWRtaW46aHVudGVyMg==»"}',
        "- name: Authorization\n  value: Basic «YWRtaW46aHVudGVyMg==»",
        "Authorization: Basic «admin:hunter»",
        f'"«-----BEGIN RSA " + "PRIVATE KEY-----\\n" + "{LINE}»"',
        f"key=«{BEGIN}%0A{LINE}%2B%0A{END}»&a=b".replace(" ", "%20"),
        f'echo "«{BEGIN}" >> key.pem\necho "{LINE}" >> key.pem\necho "Ab3=»" >> key.pem',
        f'sb.append("«{BEGIN}");\nsb.append("{LINE}");\nsb.append("Zq8xT3v»");',
        f"«{BEGIN}<br>{LINE}<br>Zq8xT3v»<br>Keep it safe.",
        "redis://:«hunter2»@h,redis://:«hunter3»@i",
        "https://u:«hunter2»@npm.example/@scope/a@1",
        "curl -u me:«hunter2» https://h",
        "`curl -sSu me:«hunter2»`",
        "curl -ume:«hunter2»",
        "curl https://h \\\n  --user='me:«two words»'",
        'curl --user me:"«two words»" h',
        '["curl", "-u", "me:«hunter2»"]',
        f"curl -u «{KEY}»: h",
        f"AUTHORIZATION: BASIC «{KEY}==»",
        f"Authorization: «{KEY}» is it",
        f"Authorization: «{KEY[:12]}» is it",
        "-H 'Authorization: token «hunter2»'",
        f'{{"Authorization": "SSWS «{KEY}»"}}',
        f'{{\\"authorization\\":\\"Api-Key «{KEY}»\\"}}',
        f"headers['Authorization'] = 'Bot «{KEY}.a.b»'",
        f'set("Authorization", "Token " + "«{KEY}»")',
        f"**Authorization:** `Key «{KEY}:a1»`",
        f'{{"Authorization": "Basic «{KEY}=»", "Accept": "a"}}',
        f"proxy_set_header Authorization 'Basic «{KEY}»';",
        f"HTTP_AUTHORIZATION=«{KEY}»",
        f'Authorization: Digest username="me", realm="a b", response="«{KEY}»"',
        f"Authorization: AWS4-HMAC-SHA256 Credential=a/b, Signature=«{KEY}»",
        f"Bearer `«{KEY}»`",
        f"`Bearer` «{KEY}».",
        "postgres://app:«S3cr3tPassw0rdX»…",
        "«ghp_aB3dE5fG7hJ9k»…",
        "«eyJhbGciOiJI.eyJzd»…",
        "Bearer «aB3dE5f»…",
        "Authorization: Basic «dXNlcjpw»…",
        "curl -u me:«hunte…»",
        f"«{BEGIN} MIIEowIB»…",
        f"«{BEGIN}\n{LINE}\nAb==»\nThat is the key of {KEY}.",
        f"«{BEGIN}\n{LINE}»\nThat is the key of {KEY}.",
        f"«{BEGIN}\nProc-Type: 4,ENCRYPTED\nComment: the old build key\n\n{LINE}»",
        f"«Private-Lines: 2\n{LINE}\n{LINE}\nPrivate-MAC: 0a1b2c»\nDone",
        f"«{BEGIN}\n{LINE}\n=aB3d\n{END}»".replace("RSA", "PGP").replace("KEY-", "KEY BLOCK-"),
        f"It starts with {BEGIN}:\n«{BEGIN}\n{LINE}\n{END}»",
    ],
)
def test_the_secret_is_masked_and_nothing_else(marked):
    assert_masks_the_marked(marked)


@pytest.mark.parametrize(
    "join",
    ["", " ", "\n# ", "\n// ", "\n> ", "\r\n    ", "\\n", "\\r\\n", "\\\\n", '\\n" +\n"', "\nREM "],
)
def test_private_keys_however_their_lines_are_joined(join):
    assert_masks_the_marked(f"a «{join.join([BEGIN, LINE, LINE, 'Ab==', END])}» b")
    assert_masks_the_marked(f"a «{join.join([BEGIN, LINE, LINE, 'Ab=='])}» b")


@pytest.mark.parametrize(
    "text",
    [
        BEGIN + "\nNOTE: step 1. Why: it broke once." * 20,
        f"Between {BEGIN} and {END}, see 979eba2383d80cb85a56fab8eec73e9068dd52cc",
        f"{BEGIN} since 979eba2383d80cb85a56fab8eec73e9068dd52cc",
        f"{BEGIN}\n...\n{END}",
        f"{BEGIN} {'word ' * 200} {KEY} {END}",
        "http://host:8080/path@x http://localhost:5173/@vite/client http://a.b:80/x0Y1z@2",
        "git@github.com:org/repo.git git+ssh://git@github.com:org/repo.git@v1",
        "docker://node:18.2@sha256:0a1b http://[::1]:80/a@b",
        "a://u:<password>@h a://u:***@h a://u:$PW@h a://u:%s@h a://u:{pw}@h",
        "http://localhost:8080… http://localhost:8080/api/us… the hf_hub_download… path/x0Y1z…",
        'curl -u "$USER:$PASSWORD" h; docker run -u 1000:1000 a; date -u +%H:%M',
        "Authorization: uses OAuth2. Authorization: see oauth2-proxy",
        "curl h | docker run -u 1000:1000 a",
        "src/main/java/com/example/service/gateway/APIManager",
        "git+ssh://git@github.com:org/x0Y1z.git@v1 docker://node:18.2@sha256:0a1b",
        "sudo -u app:staff ls",
        "Authorization: required for all routes. Authorization: Bearer <token>",
        "Authorization: Bearer YOUR_API_TOKEN, Authorization: Bearer $TOKEN",
        "Authorization uses OAuth2 and the authorization header oauth2-proxy sets",
        "the bearer authentication-middleware-layer",
        "npm_config_registry_for_the_internal_mirror_2 live_reload_server_for_the_e2e_tests_v2",
        f"task-{KEY} {KEY}",
    ],
)
def test_what_only_resembles_a_secret_stays_whole(text):
    assert masking.mask(text) == text


def test_hashes_and_uuids_stay_whole():
    for number in range(1000):
        digest = hashlib.sha512(bytes(number)).digest()
        hashes = [digest.hex()[:length] for length in (7, 32, 40, 64)]
        integrity = base64.b64encode(digest).decode()
        text = f"{' '.join(hashes)} {uuid.UUID(bytes=digest[:16])} sha512-{integrity}"
        assert masking.mask(text) == text


def test_random_keys_are_not_taken_for_words():
    chosen = random.Random(0)
    for _ in range(2000):
        key = "".join(chosen.choices(string.ascii_letters + string.digits + "-_", k=20))
        assert masking.find_secrets(f"glpat-{key}")


def test_plain_text_compiles_nothing():
    matches.compiled.cache_clear()
    masking.mask("Run the integration-test-suite before a release")
    assert matches.compiled.cache_info().currsize == 0


def test_each_shape_is_linear():
    for shape in PREFIXED:
        prefix = shape.fragments[0]
        pieces = [prefix, prefix + "-", shape.example[:9], "a", ".", "…"]
        for opening, unit in near_matches(pieces, 2):
            if prefix in opening + unit:
                assert_linear(masking.find_secrets, opening, unit, size=1000)
    for shape in OTHERS:
        example = shape.example.replace("^", "").replace("«", "").replace("»", "")
        pieces = [shape.fragments[0], example[:-25], example[:12], "a", ".", "-", "1"]
        for opening, unit in near_matches(pieces, 8):
            assert_linear(masking.find_secrets, opening, unit, shape.fragments[0], size=1000)


@pytest.mark.parametrize(
    "pieces",
    [
        [BEGIN, END, "Private-Lines: 1", "Comment: a", LINE, "\n", "\\", "-", " ", "a"],
        ["://", "://a:", "@", ":", "/", "a", "1", "…", "${", "<", ",", "x"],
        ["curl ", " -u ", " -u a:", "'", '"', "\\\n", "\n", " ", "a", ":", "."],
        ["Authorization:", "authorization=", "Bearer ", "a=", '"', " ", "a", ".", "Aaa"],
        ["eyJ", "eyJaaaaaaaaa", ".", "-", "a", "…", "ghs_", "wrka-"],
    ],
    ids=["private keys", "URLs", "curl", "headers", "web tokens"],
)
def test_near_matches_are_linear(pieces):
    for opening, unit in near_matches(pieces, 60):
        assert_linear(masking.find_secrets, opening, unit, size=2000)
        assert_linear(masking.find_secrets, pieces[0] + opening, unit, " @", size=2000)


@pytest.mark.parametrize(
    ("before", "secret"),
    [
        ("key=", "sk-ant-api03-" + "aB3_" * 12),
        ("密钥", "sk-" + "0a1b" * 8),
        ("", "AKIA" + "ABCD1234" * 2),
        ("aws_secret_access_key = ", "wJal/" * 8),
        ("`", "xoxb-" + "1234567890-abcdefghij"),
        ("", "AIza" + "Sy-1_" * 7),
        ("", "sk_live_" + "a1" * 12),
        ("", "eyJhbGciOiJI" + ".eyJzdWIiOiIx.c2lnbmF0dXJl"),
        ("authorization: bearer ", "a1b2" * 8),
        ("Authorization: Basic ", "dXNlcjpwYXNzd29yZA=="),
        ("x\\n", TOKEN),
        ("?token%3D", TOKEN),
        ("", "sbp_" + "0a1b" * 10),
        (
            "",
            "-----BEGIN RSA "
            + "PRIVATE KEY-----\n"
            + "MIIE" * 16
            + "\nAb==\n-----END RSA KEY-----",
        ),
    ],
)
def test_shapes_that_are_masked(before, secret):
    (found,) = masking.find_secrets(text := f"Use {before}{secret} here")
    assert text[found.start : found.end] == secret


def test_only_the_password_of_a_url_is_masked():
    assert masking.mask("db://app:h4@x0r!@host") == "db://app:[lore masked: password in a URL]@host"


@pytest.mark.parametrize(
    "text",
    [
        "task-runner-for-the-2026-release-train",
        "sk-learn-is-a-library-with-version-1-point-5",
        "commit 979eba2383d80cb85a56fab8eec73e9068dd52cc",
        "https://user:${TOKEN}@host and postgres://user:password@localhost:5432",
        "ghp_" + "x" * 36,
        "a file that starts with -----BEGIN " + "PRIVATE KEY-----",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert masking.mask(text) == text
