"""List the shapes of the providers' keys, each with a made-up example.

An example is never written out whole, so that no scanner takes this file for a leak.
To keep matching linear, a pattern may repeat without limit only once it is sure to match.
"""


class Shape:
    """One format of key. Its pattern is tried only on text that holds one of its fragments.

    This is a plain class, because defining a named tuple would double the module's import time.
    """

    def __init__(self, kind: str, fragments: str, pattern: str, example: str) -> None:
        self.kind = kind
        self.fragments = fragments.split()
        self.pattern = pattern
        self.example = example


# Character sets. Each has a pattern, in which N is the minimum length, and text for examples.
_PLAIN = (r"[A-Za-z0-9]{N,}", "aB3dE5fG7h")
_WORD = (r"\w{N,}", "aB3dE_5fG7h")
_URL_SAFE = (r"[\w-]{N,}", "aB3d-E5f_G7h")
_WITH_COLONS = (r"[\w:]{N,}", "aB3dE:5fG7h")
_HEX_DASHES = (r"[0-9a-f-]{N,}", "0a1b2c-3d4e5f")
_BASE64 = (r"[A-Za-z0-9+/]{N,}=*", "aB3d+E5f/G7h")
_ANY_BASE64 = (r"[\w+/=-]{N,}", "aB3+d=_E5f/G-7h")
_ESCAPED = (r"[\w+/=%-]{N,}", "aB3d%2BE5f/G7h")
# The last character is not a dot, which would be the sentence's.
_DOTTED = (r"(?=[\w.=-]{N})\.{0,3}[\w=-][\w.=-]*(?<!\.)", "aB3d.E5f_G-7h")
_ROUTABLE = (r"[\w-]{N,}(?:\.[0-9a-z]{2}\.?[0-9a-z]{7,})?", "aB3d-E5f_G7h")

_MIXED = "aB3dE5fG7h" * 10
_HEX = "0a1b2c3d4e5f" * 8
_JWT = f"{_MIXED[:17]}.eyJ{_MIXED[:30]}.{_MIXED[:20]}-_{_MIXED[:21]}"


def _key(kind: str, prefixes: str, characters: tuple[str, str], min_length: int) -> Shape:
    """Return the shape of a key that has at least `min_length` characters after its prefix."""
    pattern, sample = characters
    example = sample * (min_length // len(sample) + 1)
    return Shape(kind, prefixes, pattern.replace("N", str(min_length)), example)


def _hex_key(kind: str, prefixes: str, length: int) -> Shape:
    """Return the shape of a key that has exactly `length` hexadecimal digits after its prefix."""
    return Shape(kind, prefixes, rf"[0-9a-fA-F]{{{length}}}(?![A-Za-z0-9])", _HEX[:length])


# Keys that start with one of the fragments. The pattern and the example are what follows it.
PREFIXED = [
    _key("API key", "sk-", _URL_SAFE, 20),
    _key("API key", "ya29.", _DOTTED, 20),
    _key("API key", "xapp- sbp_ sb_secret_ dop_v1_ shpat_ lin_api_ ntn_ gsk_ xai-", _URL_SAFE, 28),
    _key("API key", "tskey-", _URL_SAFE, 16),
    _key("API key", "sntrys_", _ANY_BASE64, 28),
    _key("1Password token", "ops_eyJ", _ANY_BASE64, 40),
    _key("Adafruit key", "aio_", _PLAIN, 28),
    _key("Adobe secret", "p8e-", _URL_SAFE, 32),
    _key("Aikido secret", "AIK_CI_ AIK_SECRET_", _PLAIN, 20),
    _key("Aiven password", "AVNS_", _URL_SAFE, 16),
    _key("Alibaba key", "LTAI STS.", _PLAIN, 16),
    _key("Apify token", "apify_api_ apify_ui_ apify_proxy_", _PLAIN, 30),
    _key("Artifactory token", "AKCp cmVmd", _PLAIN, 55),
    _key("Asaas token", "$aact_", _ANY_BASE64, 24),
    _key("Atlassian token", "ATATT ATCTT ATBB", _ANY_BASE64, 28),
    _key("Bedrock key", "ABSK bedrock-api-key-", _BASE64, 28),
    _key("Brevo key", "xkeysib- xsmtpsib-", _URL_SAFE, 64),
    _key("Buildkite token", "bkua_ bkaa_ bkaj_ bkar_ bkct_ bkpt_ bkpat_ bkps_", _DOTTED, 40),
    _key("Canva secret", "cnvca", _URL_SAFE, 50),
    _key("Cerebras key", "csk-", _PLAIN, 40),
    _key("Checkout or ElevenLabs key", "sk_", _HEX_DASHES, 36),
    _key("Chief token", "ctp_ ctt_", _PLAIN, 36),
    _key("CircleCI token", "CCIPAT_ CCIPRJ_", _URL_SAFE, 40),
    _key("Clojars token", "CLOJARS_", _PLAIN, 60),
    _key("Cloudflare token", "cfk_ cfut_ cfat_", _PLAIN, 40),
    _key("Cloudflare token", "v1.0-", _HEX_DASHES, 100),
    _key("Cloudsmith key", "csa_", _PLAIN, 36),
    _key("CockroachDB key", "CCDB1_", _URL_SAFE, 40),
    _key("Contentful token", "CFPAT-", _URL_SAFE, 40),
    _key("crates.io token", "cio", _PLAIN, 32),
    _key("Databricks token", "dapi dose", _HEX_DASHES, 32),
    _key("Datadog token", "ddpat_ ddapp_", _URL_SAFE, 30),
    _key("DataStax token", "AstraCS:", _WITH_COLONS, 20),
    _key("Defined Networking key", "dnkey-", _ANY_BASE64, 60),
    _key("Deno token", "ddp_ ddo_", _PLAIN, 36),
    _key("DevCycle key", "dvc_server_ dvc_client_ dvc_mobile_", _URL_SAFE, 8),
    _key("Devin key", "apk_user_ apk_ cog_", _BASE64, 50),
    _key("DigitalOcean token", "doo_v1_ dor_v1_ dos_v1_", _PLAIN, 60),
    _key("Docker token", "dckr_pat_ dckr_oat_ SWMTKN-1-", _URL_SAFE, 24),
    _key("Docker token", "SWMKEY-1-", _BASE64, 40),
    _key("Doppler token", "dp.pt. dp.st. dp.ct. dp.sa. dp.said. dp.scim. dp.audit.", _DOTTED, 40),
    _key("Dropbox token", "sl.", _DOTTED, 100),
    _key("Duffel token", "duffel_live_ duffel_test_", _ANY_BASE64, 40),
    _key("Dynatrace token", "dt0c01. dt0s01. dt0s02. dt0s08. dt0s16.", _DOTTED, 60),
    _key("EasyPost key", "EZAK EZTK", _PLAIN, 50),
    _key("eBay secret", "PRD- SBX-", _HEX_DASHES, 28),
    _key("Elastic key", "essu_", _ANY_BASE64, 60),
    _key("Facebook token", "EAA", _PLAIN, 90),
    _key("Figma token", "figd_ figu_ figo_ figr_", _URL_SAFE, 38),
    _key("Flutterwave key", "FLWSECK- FLWSECK_TEST- FLWPUBK- FLWPUBK_TEST-", _URL_SAFE, 12),
    _key("Fly.io token", "fo1_ fm1a_ fm1r_ fm2_", _ANY_BASE64, 40),
    _key("Frame.io token", "fio-u-", _ANY_BASE64, 60),
    _key("GC Notify key", "gcntfy-", _URL_SAFE, 60),
    _key("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", _PLAIN, 30),
    _key("GitHub token", "github_pat_", _WORD, 30),
    _key("GitLab token", "glpat- gldt- glrt- glrtr- glcbt- glptt- glft- glimt-", _ROUTABLE, 20),
    _key("GitLab token", "glagent- gloas- glsoat- glffct- glwt- GR1348941", _ROUTABLE, 20),
    _key("GitLab token", "_gitlab_session=", _PLAIN, 32),
    _key("GoCardless or Lob key", "live_", _ANY_BASE64, 35),
    _key("Google key", "AIza", _URL_SAFE, 30),
    _key("Google key", "AQ.", _DOTTED, 30),
    _key("Google secret", "GOCSPX-", _URL_SAFE, 20),
    _key("Google token", "1//0", _URL_SAFE, 40),
    _key("Grafana token", "glc_ glsa_ eyJrIjoi", _ANY_BASE64, 32),
    _key("Heroku token", "HRKU-", _URL_SAFE, 36),
    _key("HubSpot token", "pat-na1- pat-na2- pat-eu1-", _HEX_DASHES, 36),
    _key("Hugging Face token", "hf_ hf_oauth_ api_org_", _PLAIN, 30),
    _key("Infracost key", "ico-", _PLAIN, 32),
    _key("Intra42 secret", "s-s4t2ud- s-s4t2af-", _PLAIN, 60),
    _key("Ionic token", "ion_", _PLAIN, 42),
    _key("LangSmith key", "lsv2_pt_ lsv2_sk_", _WORD, 32),
    _key("Lichess token", "lip_ lio_", _WORD, 20),
    _key("Linear token", "lin_oauth_", _PLAIN, 32),
    _key("LlamaCloud key", "llx-", _PLAIN, 44),
    _hex_key("Lob key", "test_", 35),
    _key("MailerSend token", "mlsn.", _PLAIN, 30),
    _hex_key("Mailgun key", "key- pubkey-", 32),
    _key("Mapbox token", "sk.eyJ pk.eyJ tk.eyJ", _DOTTED, 40),
    _key("Mercury token", "mercury_production_ mercury_sandbox_", _WORD, 40),
    _key("Mergify key", "mergify_application_key_", _URL_SAFE, 40),
    _key("Midtrans key", "Mid-server- SB-Mid-server-", _URL_SAFE, 10),
    _key("MongoDB secret", "mdb_sa_sk_", _URL_SAFE, 40),
    _key("Neon key", "napi_", _PLAIN, 60),
    _key("Neon password", "npg_", _PLAIN, 12),
    _key("Netlify token", "nfp_ nfc_ nfo_ nfu_ nfb_", _PLAIN, 36),
    _key("New Relic key", "NRAK- NRII- NRIQ- NRJS- NRAA- NRRA-", _URL_SAFE, 19),
    _key("Notion token", "secret_", _PLAIN, 43),
    _key("npm token", "npm_", _PLAIN, 36),
    _key("NuGet key", "oy2", _PLAIN, 43),
    _key("NVIDIA key", "nvapi-", _URL_SAFE, 60),
    _key("Octopus key", "API-", _PLAIN, 26),
    _key("OneSignal key", "os_v2_app_ os_v2_org_", _PLAIN, 100),
    _key("Onfido token", "api_live. api_live_us. api_live_ca. api_sandbox.", _DOTTED, 20),
    _key("OpenShift token", "sha256~", _URL_SAFE, 43),
    _key("Paddle key", "pdl_live_apikey_ pdl_sdbx_apikey_", _WORD, 40),
    _key("Perplexity key", "pplx-", _PLAIN, 40),
    _key("Persona key", "persona_production_ persona_sandbox_", _URL_SAFE, 20),
    _key("Pinecone key", "pcsk_", _WORD, 60),
    _key("Pinterest token", "pina_ pinr_", _URL_SAFE, 20),
    _key("Plaid token", "access-production- access-development- access-sandbox-", _HEX_DASHES, 36),
    _key("PlanetScale secret", "pscale_tkn_ pscale_pw_ pscale_oauth_", _DOTTED, 32),
    _key("Polar token", "polar_at_ polar_oat_ polar_pat_ polar_rt_ polar_cs_", _URL_SAFE, 20),
    _key("PostHog key", "phx_ phs_ pha_ phr_", _URL_SAFE, 40),
    _key("Postman key", "PMAK- PMAT-", _URL_SAFE, 26),
    _key("Prefect key", "pnu_ pnb_", _PLAIN, 36),
    _key("private key", "AGE-SECRET-KEY-1 AGE-SECRET-KEY-PQ-1", _PLAIN, 40),
    _key("Proof key", "prf_", _URL_SAFE, 20),
    _key("Pulumi token", "pul-", _PLAIN, 40),
    _key("PyPI token", "pypi-AgE", _URL_SAFE, 30),
    _hex_key("Rainforest key", "apikey_", 64),
    _key("Ramp secret", "ramp_sec_", _PLAIN, 40),
    _key("ReadMe key", "rdme_", _PLAIN, 60),
    _key("Render key", "rnd_", _PLAIN, 28),
    _key("Replicate token", "r8_", _PLAIN, 37),
    _key("Rootly key", "rootly_", _PLAIN, 60),
    _key("RubyGems key", "rubygems_", _PLAIN, 48),
    _key("RunPod or redirect.pizza key", "rpa_", _PLAIN, 30),
    _key("Samsara token", "samsara_api_", _PLAIN, 26),
    _key("Scalingo token", "tk-us-", _URL_SAFE, 48),
    _key("Sentry token", "sntryu_ sntrya_ sntryi_", _PLAIN, 60),
    _key("SettleMint token", "sm_pat_ sm_aat_ sm_sat_", _PLAIN, 16),
    _key("Shippo token", "shippo_live_ shippo_test_", _PLAIN, 40),
    _key("Shopify token", "shpca_ shppa_ shpss_", _PLAIN, 32),
    _key("Slack token", "xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xwfp-", _URL_SAFE, 10),
    _key("Slack token", "xoxe.xoxb- xoxe.xoxp-", _URL_SAFE, 10),
    _key("Slack token", "xoxd-", _ESCAPED, 40),
    _key("Sonar token", "squ_ sqp_ sqa_ sqco_", _PLAIN, 40),
    _key("Sourcegraph or Segment token", "sgp_ slk_", _WORD, 40),
    _key("Square token", "EAAA sq0atp- sq0csp- sq0csb- sq0idp-", _URL_SAFE, 22),
    _key("Stripe key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_", _PLAIN, 10),
    _key("Stripe secret", "whsec_", _BASE64, 24),
    _key("Tencent key", "AKID", _PLAIN, 32),
    _key("Thunderstore token", "tss_", _URL_SAFE, 20),
    _key("Together key", "tgp_v1_", _URL_SAFE, 40),
    _hex_key("Twilio key", "SK", 32),
    _key("Typeform token", "tfp_", _DOTTED, 40),
    _key("Unkey key", "unkey_", _PLAIN, 20),
    _key("UpCloud token", "ucat_", _PLAIN, 24),
    _key("Val Town token", "vtwn_", _URL_SAFE, 20),
    _key("Vault token", "hvs. hvb. hvr.", _DOTTED, 24),
    _key("Vercel token", "vca_ vci_ vck_ vcp_ vcr_", _URL_SAFE, 50),
    _key("WakaTime key", "waka_", _URL_SAFE, 36),
    _key("Weights & Biases key", "wandb_v1_", _WORD, 70),
    _key("WorkOS key", "sk_live_a2V5X sk_test_a2V5X", _BASE64, 40),
    _key("Yandex key", "AQVN y0_ y1_", _URL_SAFE, 35),
    _key("Zuplo key", "zpka_", _WORD, 40),
    _key("Close key", "api_", _PLAIN, 40),
    _key("ConfigCat key", "configcat-sdk-1/", _ANY_BASE64, 40),
    _key("Courier or Pagar.me key", "pk_prod_ dk_prod_ ak_live_", _PLAIN, 28),
    _key("Dependency-Track key", "odt_", _WORD, 32),
    _key("Exoscale key", "EXO", _PLAIN, 24),
    _key("Flexport key", "shltm_", _URL_SAFE, 40),
    _key("FullStory key", "na1. eu1.", _BASE64, 60),
    _key("Klaviyo key", "pk_", _PLAIN, 34),
    _key("StackHawk key", "hawk.", _DOTTED, 40),
    _key("Teamwork token", "tkn.v1_", _ANY_BASE64, 60),
    _key("Ubidots token", "BBFF-", _PLAIN, 30),
    _key("Voiceflow key", "VF.DM. VF.WS.", _DOTTED, 40),
    Shape("1Password key", "A3-", r"[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}", "A1B2C3" + "-D4E5F" * 5),
    Shape("Airtable token", "pat", r"[A-Za-z0-9]{14}\.[0-9a-f]{64}", f"{_MIXED[:14]}.{_HEX[:64]}"),
    Shape("AWS key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}(?![A-Za-z0-9])", "A2B3" * 4),
    Shape("AWS key", "A3T", r"[A-Z0-9]{17}(?![A-Za-z0-9])", "A2B3" * 4 + "C"),
    Shape("Brave key", "BSA", r"[\w-]{24,40}(?![\w+/-])", _MIXED[:28]),
    Shape("ClickUp token", "pk_", r"\d{6,9}_[A-Z0-9]{32}", "1234567_" + "A2B3" * 8),
    Shape("GitHub token", "ghs_", r"(?:\w{1,40}_)?eyJ[\w.-]*[\w-]", f"12345_eyJ{_JWT}"),
    Shape(
        "Harness key",
        "pat. sat.",
        r"[\w-]{22}\.\w{24}\.\w{20,}",
        f"{_MIXED[:22]}.{_HEX[:24]}.{_MIXED[:20]}",
    ),
    Shape("Resend key", "re_", r"[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b", f"aB3dE5fG_{_MIXED[:24]}"),
    Shape("SendGrid key", "SG.", r"[\w-]{16,99}\.[\w=-]{20,}", f"{_MIXED[:22]}.{_MIXED[:43]}"),
    Shape("Telnyx key", "KEY", r"[\w-]{55}(?![\w+/-])", f"{_HEX[:32].upper()}_{_MIXED[:22]}"),
    Shape("Workato token", "wrka", r"[a-z]{0,2}-eyJ[\w.-]*[\w-]", f"us-eyJ{_JWT}"),
    Shape("Yandex key", "YC", r"[\w-]{38}(?![\w+/-])", _MIXED[:38]),
    Shape("Yandex token", "t1.", r"[\w=-]{20,400}\.[\w=-]{86,}", f"{_MIXED[:40]}.{_MIXED[:86]}"),
]

# A key can follow an escape such as \n or %3D.
_START = r"(?:(?<![\w-])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2}))"

# Keys that only their middle or their surroundings give away. The pattern is tried when one of
# the fragments is in the text, and its group is the secret. In an example, « and » surround the
# secret, and a ^ breaks up what a scanner would recognise.
OTHERS = [
    Shape(
        "Authress key",
        ".acc_ .acc-",
        r"\b((?:sc|ext|scauth|authress)_\w{5,30}\.\w{4,6}\.acc[_-][\w-]{10,32}\.[\w+/=-]{30,})",
        f"«sc_aB3dE5.fG7h.a^cc_{_HEX[:12]}.{_MIXED[:40]}»",
    ),
    Shape(
        "AWS secret",
        "ccess CCESS",
        r"(?i:secret[_ -]?access[_ -]?key)\W{1,6}([A-Za-z0-9/+]{40,})",
        f"aws_secret_ac^cess_key = «{_MIXED[:40]}»",
    ),
    Shape(
        "AWS session token",
        "IQoJb3JpZ2lu FwoGZXIvYXdz",
        r"((?:IQoJb3JpZ2lu|FwoGZXIvYXdz)[A-Za-z0-9/+]{40,}=*)",
        f"«IQoJb3^JpZ2lu{_MIXED}==»",
    ),
    Shape(
        "Azure key",
        "AccountKey= AccessKey= accesskey= ;Secret=",
        r"(?:AccountKey|AccessKey|accesskey|;Secret)=([A-Za-z0-9+/]{32,}=*)",
        f"Account^Key=«{_MIXED[:86]}==»;",
    ),
    Shape(
        "Azure key",
        "JQQJ9 AzCa AzSe AzFu +ASt +ABa +AMC +ACR +ASb +AEh +ARm ACDb AIoT APIM",
        r"(?<![\w+/-])([\w+/-]{33,76}"
        r"(?:JQQJ9[\w+/-]{20,}|(?:Az(?:Ca|Se|Fu)|\+A(?:St|Ba|MC|CR|Sb|Eh|Rm)|ACDb|AIoT|APIM)"
        r"[\w+/-]{5,6}(?![\w+/-]))=*)",
        f"«{_MIXED[:52]}JQ^QJ99{_MIXED[:26]}»",
    ),
    Shape(
        "Azure secret",
        "Q~",
        r"(?<![\w~.-])([\w~.-]{3}\dQ~[\w~.-]{30,36}[\w~-])",
        f"«aB38Q^~{_MIXED[:20]}.~{_MIXED[:12]}»",
    ),
    Shape(
        "ClickHouse secret",
        "4b1d",
        r"\b(4b1d(?![0-9a-f]{38})[A-Za-z0-9]{38})\b",
        f"«4b^1d{_MIXED[:38]}»",
    ),
    Shape(
        "Discord webhook",
        "api/webhooks/",
        r"api/webhooks/\d+/([\w-]{40,})",
        f"https://discord.com/api/web^hooks/1234/«{_MIXED[:68]}»",
    ),
    Shape(
        "Facebook token",
        "|",
        r"\b\d{15,16}\|([\w-]{27,40})(?![\w-])",
        f"{'12345' * 3}|«{_MIXED[:27]}»",
    ),
    Shape(
        "JSON web token",
        "eyJ",
        r"(eyJ[\w-]{8,}(?:\.[\w-]*){2,4}(?<=[\w-]{8})=*|eyJ[\w.-]{8,150}(?=…))|eyJ[\w-]*",
        f"«ey^J{_JWT}»",
    ),
    Shape(
        "JSON web token",
        "ZXlKaGJHY2lPaU",
        r"(ZXlKaGJHY2lPaU[\w+/-]{40,}=*)",
        f"«ZXlKaG^JHY2lPaU{_MIXED}»",
    ),
    Shape(
        "Mailchimp key",
        "-us",
        r"\b([0-9a-f]{32}-us\d\d?)(?![\w-])",
        f"«{_HEX[:32]}-u^s12»",
    ),
    Shape(
        "MaxMind key",
        "_mmk",
        r"\b([A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk)\b",
        f"«aB3dE5_{_MIXED[:29]}_m^mk»",
    ),
    Shape(
        "Salesforce token",
        "!A",
        r"\b(00D[A-Za-z0-9]{12,15}!A[\w.]{60,}(?<!\.))",
        f"«00D{_MIXED[:12]}!^AQ.{_MIXED[:90]}»",
    ),
    Shape(
        "Slack webhook",
        "hooks.slack",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([TE](?:\w+/){2,3}\w{16,})",
        f"https://hooks.sl^ack.com/services/«T0A1B2C3D/B0A1B2C3D/{_MIXED[:24]}»",
    ),
    Shape(
        "Teams webhook",
        "/IncomingWebhook/",
        r"/IncomingWebhook/(\w{32}/[\w/-]{36,})",
        f"/Incoming^Webhook/«{_HEX[:32]}/{_HEX[:36]}»",
    ),
    Shape(
        "Telegram token",
        ":AA",
        r"(?<!\d)(\d{8,12}:AA(?:[\w-]{30,}|[\w-]{4,}(?=…)))",
        f"«123456789:A^A{_MIXED[:33]}»",
    ),
    Shape(
        "Terraform token",
        ".atlasv1.",
        r"([A-Za-z0-9]{14}\.atlasv1\.(?:[\w=-]{40,}|[\w=-]{4,}(?=…)))",
        f"«{_MIXED[:14]}.atl^asv1.{_MIXED[:67]}»",
    ),
    Shape(
        "Vault token",
        "VAULT ault",
        r"(?i:vault)[^\n]{0,40}?\b([sb]\.(?=[A-Za-z]{0,23}\d)[A-Za-z0-9]{24})\b",
        f"VAULT_TOKEN=«s^.{_MIXED[:24]}»",
    ),
    Shape(
        "X token",
        "AAAAAAAAAAAAAAAAAAAAA",
        _START + r"(A{21,22}(?!AAA)[A-Za-z0-9%]{80,100})(?![\w%+/=])",
        f"«{'A' * 21}^B{_MIXED[:40]}%3D{_MIXED[:40]}»",
    ),
]
