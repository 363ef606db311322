"""What reflect_redact removes and what it leaves. Secrets are made up at run time, so that the
repository holds nothing that looks like one."""

import json
import random
import string

import pytest
from support import value

MARK = "[REDACTED]"
ALNUM = string.ascii_letters + string.digits


def made_up(size, alphabet=ALNUM):
    return "".join(random.Random(size).choices(alphabet, k=size - 2)) + "7Q"


def armour(edge, kind="RSA "):
    return f"-----{edge} {kind}PRIVATE" + " KEY-----"


def redact(db, text):
    once = value(db, "SELECT reflect_redact(?)", text)
    assert value(db, "SELECT reflect_redact(?)", once) == once
    return once


def test_a_bot_token_goes_but_not_its_number(db):
    assert redact(db, f"/bot1234567:AA{made_up(33)}/send") == f"/bot1234567:{MARK}/send"


TOKENS = [
    *(prefix + made_up(40) for prefix in ("ghp_", "gho_", "github_pat_", "glpat-", "npm_", "hf_")),
    *(prefix + made_up(48) for prefix in ("sk-", "sk-ant-api03-", "sk-proj-", "sk_live_", "AIza")),
    "AKIA" + made_up(16, string.ascii_uppercase),
    "xoxb-" + "1234567890-" * 2 + made_up(24),
    "SG." + made_up(22) + "." + made_up(43),
    "eyJ" + made_up(17) + ".eyJ" + made_up(60) + "." + made_up(43),
]
KEY_LINES = [made_up(64, ALNUM + "+/"), made_up(65, ALNUM + "+/"), made_up(66), "Zk9x=="]
MARGINS = ["\nweb_1  | ", "\n2026-03-14T09:26:53.589Z ", "\nkeys/a.pem:12:", "%0A", "&#10;"]
PASSWORD = made_up(11)
NAMED = [
    "PASSWORD={}",
    "export DB_PASSWORD='{}' && run",
    "PGPASSWORD={} psql",
    "AWS_SECRET_ACCESS_KEY = {}",
    "GITHUB_TOKEN={}",
    "DB_PASS={}",
    "STRIPE_KEY={}",
    "password: {}",
    "  - client_secret: {} # old",
    '{{"password":"{}","user":"al"}}',
    '{{\\"apiKey\\": \\"{}\\"}}',
    "{{'token': '{}'}}",
    'password := "{}"',
    "'password' => '{}',",
    'password: str = "{}"',
    'os.environ["API_KEY"] = "{}"',
    "connect(user=al, password={})",
    "Server=db;Pwd={};Database=app",
    "<password>{}</password>",
    "//registry.example.com/:_authToken={}",
    "https://example.com/a?access_token={}&page=2",
    "run --password {} --verbose",
    "run --api-key={}",
    "mysql -u root -p{} app",
    "docker login -u al -p {}",
    "curl -u al:{} https://example.com",
    "CREATE USER al WITH PASSWORD '{}';",
    "postgres://al:{}@db:5432/app",
    "redis://:{}@cache",
    "https://al@example.com:{}@example.com/a",
    "Authorization: Bearer {}",
    "curl -H 'authorization: Basic {}' example.com",
    '{{"Authorization": "token {}"}}',
    "Proxy-Authorization: {}",
    "X-Api-Key: {}",
    "Cookie: session={}",
    "DB_PASSWORD_PROD={}",
    "PASSWORD2={}",
    "DB_PW={}",
    "POSTGRES_PASSWORD: ${{DB_PASSWORD:-{}}}",
    'API_KEY="${{KEY:-{}}}"',
    'PASSWORD="""{}"""',
    "PASSWORD=$'{}'",
    'val password: String = "{}"',
    "mysqldump -u root -p{} app",
    "mysql -p'{}' app",
    "curl 'https://example.com/?a=1&b=2' -H \"Accept: a; b\" -u al:{}",
    "curl -d '{{\n}}' -u 'al:{}' https://example.com",
    "echo {} | docker login -u al --password-stdin",
    'echo -n "{}" | sudo -S ls',
    "NPM_CONFIG_OTP={} npm publish",
    "redis-cli -a {} ping",
    "CREATE USER al IDENTIFIED BY '{}';",
    "al:{}@tcp(db:3306)/app",
    "postgres:\\/\\/al:{}@db",
    "{{'Authorization': ['Basic {}']}}",
]
# Each is tried as a line, as continued lines and as a list.
ARGUMENTS = [
    "curl -s -u al:{} https://example.com",
    "curl -ual:{} https://example.com",
    "curl -fsSu al:{} https://example.com",
    "curl --user=al:{} https://example.com",
    "/usr/bin/mysql -uroot -p{} app",
    "mysql.exe -h db -p{}",
    "run --verbose --password {} app",
    "npm publish --otp {}",
    "npm publish --otp={}",
    "sshpass -p {} ssh host",
    "docker login -u al -p {} example.com",
    "mongosh -u al -p {}",
    "sqlcmd -U sa -P {}",
    "redis-cli -h cache -a {} ping",
    "keytool -list -storepass {}",
    "openssl rsa -passin pass:{}",
    "openssl enc -d -pass pass:{}",
    "openssl enc -k {}",
    "./mysql -p{}",
    "find . -name *.sql -exec mysql -p{} app",
    "/opt/db/mysqlcheck -p{} app",
    "mysql app 2>&1 -p{}",
    "podman login -p{} example.com",
    "registry login --username al -p {}",
    "http -a al:{} example.com",
    "ssh-keygen -t ed25519 -N {}",
    "dotnet nuget push a.nupkg -k {}",
    "aws sts get-session-token --token-code {}",
    "curl --oauth2-bearer {} https://example.com",
]
LAYOUTS = {
    "line": " ".join,
    "continued": " \\\n    ".join,
    "continued with CRLF": " \\\r\n\t".join,
    "continued, in JSON": lambda words: json.dumps(" \\\n  ".join(words)),
    "Python": lambda words: f"CalledProcessError: Command '{words}' returned 1",
    "Rust": lambda words: " ".join(map(json.dumps, words)),
    "Java": lambda words: f"Cannot run [{', '.join(words)}, -v]",
    "JSON": json.dumps,
    "indented JSON": lambda words: json.dumps(words, indent=2),
    "JSON in JSON": lambda words: json.dumps(json.dumps(words)),
}
NEAR_A_NAME = [
    "the password is {}.",
    "Incorrect API key provided: {}",
    "machine example.com login al password {}",
    "ENV DB_PASSWORD {}",
    "- name: DB_PASSWORD\n  value: {}",
    "password: |\n  {}",
    "monkeypatch.setenv('API_KEY', '{}')",
    '<add key="ApiKey" value="{}"/>',
    "**Password:** `{}`",
    "&quot;password&quot;:&quot;{}&quot;",
    "https://example.com/a?key={}&page=2",
    "Authorization: Splunk {}",
    "Authorization: OAuth {}",
    "setRequestHeader('Authorization', 'Basic {}')",
]
HARMLESS = [
    "cache key 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "the secret is 3f2b8c1e-9d4a-4e6b-8a21-0c5d7e9f1a3b",
    "pass the password to BCryptPasswordEncoder, and the key to Pbkdf2PasswordEncoder",
    "PASSWORD=${A:-$B} API_KEY=${KEY:?unset} SECRET=${SECRET:-}",
    "SECRET_NAME=prod-db-2024 PASSWORD_LENGTH=12",
    "Authorization: Missing credentials",
    "duplicate key getUserByIdOrNull",
    'sql.Open("mysql", "%s:%s@tcp(db)/app")',
    "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "id 3f2b8c1e-9d4a-4e6b-8a21-0c5d7e9f1a3b",
    "Never log the password: hash it first, and keep the token secret.",
    "The password is checked before the API key.",
    "Pass the --password flag, or use --password-stdin",
    "Send the Authorization: Bearer header with a Bearer token",
    "password = input()",
    'password = getpass("Password: ")',
    'password = os.environ["DB_PASSWORD"]',
    "const secret = process.env.JWT_SECRET;",
    "self.password = password",
    "login(user=user, password=password)",
    "token: String",
    "SORT_KEY=created_at",
    "    password: Option<String>,",
    "def login(password: str, token: Token) -> None:",
    "def create_user(self, name, password=None):",
    "sign(secret=secret,\\",
    "if password == other:",
    "PASSWORD=$DB_PASSWORD API_KEY=<your key> TOKEN=*** SECRET=",
    "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
    'headers = {"Authorization": f"Bearer {token}"}',
    "Unexpected token: '}' and max_tokens=4096",
    "--- PASS: TestLogin (0.01s)",
    "tests/test_a.py::test_password: AssertionError",
    "PWD=/home/al/app1",
    "cat: /etc/passwd: unreadable1",
    "use auth::token::Kind1;",
    "http://localhost:3000/@vite/client ssh://git@example.com:22/a http://[::1]:80/a@b",
    "postgres://user:${PASSWORD}@db/app",
    "sk-learn-is-not-a-key-at-all task-runner-with-a-long-name npm_config_registry_of_this_project",
    "docker run -u 1000:1000 curlimages/curl; git push -u origin a:b",
    "find . -name mysql -print; go test ./mysql/ -parallel 4; pytest tests/login -p no:cov",
    "['mysql', '-p', 'app'] ['run', '--password', '--verbose'] mysql -p app",
    "echo hello | wc -c; echo $TOKEN | gh auth login --with-token",
    "openssl rsa -passin env:PASS",
    "mkdir -p build && docker run -p 80:80 mysql",
    "docker run --name mongo -p 27017 mongo; docker run --network mongo -p 80:80 app",
    "pytest -k login -p no:warnings; cargo test login -p server",
    "docker build --secret id=npmrc,src=.npmrc .",
    "Give --password, not a file. See [1] for opt --pass inline",
    "tool https://example.com -a key:value; cp data/mysql -pr backup",
    f"A key starts with {armour('BEGIN')} and must not be committed.",
    "-----BEGIN CERTIFICATE-----\n" + made_up(64),
    "пароль не менялся 🔑",
    "",
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:4])
@pytest.mark.parametrize("place", ["{}", "use {}.", '"a\\n{}\\n"', "key%3D{}&a", "a_{}, b"])
def test_a_provider_token_is_removed_wherever_it_stands(db, token, place):
    assert redact(db, place.format(token)) == place.format(MARK)


@pytest.mark.parametrize("place", NAMED)
def test_a_named_value_is_removed_and_nothing_else(db, place):
    assert redact(db, place.format(PASSWORD)) == place.format(MARK)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=list(LAYOUTS))
@pytest.mark.parametrize("secret", ["hunter2", "481516"])
def test_an_argument_is_removed_however_the_command_is_laid_out(db, layout, secret):
    for command in ARGUMENTS:
        given, clean = (layout(command.format(each).split()) for each in (secret, MARK))
        assert redact(db, given) == clean


@pytest.mark.parametrize("start", ["mysql -p", "run --password=", "curl -u al:"])
def test_a_value_that_begins_on_a_continued_line_is_removed(db, start):
    assert redact(db, f"{start}\\\nhunter2 app") == f"{start}{MARK} app"


@pytest.mark.parametrize("place", NEAR_A_NAME)
@pytest.mark.parametrize("secret", ["aB3dE9fGh2Jk7LmN0pQr", "wJ4l/rX9tn+F3MiK7mD2Ng"])
def test_a_generated_value_near_a_secrets_name_is_removed(db, place, secret):
    assert redact(db, place.format(secret)) == place.format(MARK)


@pytest.mark.parametrize("password", ["swordfish", "secret", "p@ss/w#rd!", "пароль", "1234"])
@pytest.mark.parametrize(
    "place", ["PASSWORD={} run", "db:\n  password: {}\n", 'password = "{}"', "amqp://al:{}@mq/a"]
)
def test_a_weak_password_is_a_secret_too(db, password, place):
    assert redact(db, place.format(password)) == place.format(MARK)


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("password={}, then", "mypassword"),
        ("password={}", "Pa(ss)word"),
        ("PASSWORD={}", "[abc123]"),
        ("the db password: {}", "swordfish"),
        ("Authorization: Bearer {}", "abcdefgh"),
        ("token={}", "abcdefghijklmnop"),
    ],
)
def test_a_secret_that_resembles_code_or_prose(db, place, secret):
    assert redact(db, place.format(secret)) == place.format(MARK)


@pytest.mark.parametrize(
    "line_end", ["\n", "\r\n", "\\n", " ", "\n    ", "\nE    ", "\n+", *MARGINS]
)
@pytest.mark.parametrize("kind", ["", "RSA ", "OPENSSH "])
def test_a_private_key_loses_its_body(db, kind, line_end):
    text = line_end.join(
        ["before", armour("BEGIN", kind), *KEY_LINES, armour("END", kind), "after"]
    )
    clean = redact(db, text)
    assert not any(line[1:] in clean for line in KEY_LINES)
    assert clean.startswith("before") and clean.endswith("after") and MARK in clean


def test_a_private_key_cut_at_either_end_or_encrypted(db):
    begin, end, body = armour("BEGIN"), armour("END"), "\n".join(KEY_LINES[:3])
    assert redact(db, f"{begin}\n{body}\nthen it failed") == f"{begin}\n{MARK}\nthen it failed"
    assert redact(db, f"it printed\n{body}\nZg==\n{end}") == f"it printed\n{MARK}\n{end}"
    headers = "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n"
    assert redact(db, f"{begin}\n{headers}{body}\n{end}") == f"{begin}\n{MARK}\n{end}"


def test_json_stays_json(db):
    key = "\n".join([armour("BEGIN", ""), *KEY_LINES, armour("END", "")])
    inner = json.dumps({"password": PASSWORD, "private_key": key})
    document = {"private_key": key, "log": f'PASSWORD="{PASSWORD}"\nnext', "inner": inner}
    clean = json.loads(redact(db, json.dumps(document)))
    assert clean["log"] == f'PASSWORD="{MARK}"\nnext'
    assert clean["private_key"] == MARK
    assert json.loads(clean["inner"]) == {"password": MARK, "private_key": MARK}


@pytest.mark.parametrize("text", HARMLESS, ids=lambda text: text[:30])
def test_text_without_a_secret_is_unchanged(db, text):
    assert redact(db, text) == text


def test_mixed_lines_are_each_redacted_as_if_alone(db):
    secrets = [place.format(PASSWORD) for place in NAMED] + TOKENS
    generator = random.Random(1)
    for _ in range(200):
        lines = generator.choices(secrets + HARMLESS[:-4], k=6)
        assert redact(db, "\n".join(lines)) == "\n".join(redact(db, line) for line in lines)


def test_redacting_twice_changes_nothing_more_on_spliced_text(db):
    pieces = [place.format(PASSWORD) for place in NAMED] + TOKENS + HARMLESS
    generator = random.Random(2)
    for _ in range(3000):
        text = "".join(piece[generator.randrange(4) :] for piece in generator.choices(pieces, k=4))
        once = value(db, "SELECT reflect_redact(?)", text)
        assert value(db, "SELECT reflect_redact(?)", once) == once
