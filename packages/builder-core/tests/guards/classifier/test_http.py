"""The HTTP clients. Each command is data, and none runs."""

import pytest

from builder_core.guards.classifier.http import clients
from support.classifying import enter, last, odd_commands, seen, table

CASES = """
    curl -sSd a=b https://me:pw@A.example:443/x?key=1 => http a.example/x
    curl -fsSXdelete a.example/x/../y => http a.example/y
    curl --data-bin @f a.example b.example => http a.example; http b.example
    curl -d '' --url a.example => http a.example
    curl -d -G a.example => http a.example
    curl -G -X POST a.example => http a.example
    curl -H 'X-HTTP-Method-Override: DELETE' a.example => http a.example
    curl a.example --next -d x b.example -: c.example => http b.example
    curl -X "$METHOD" a.example => http a.example
    curl -d x "$BASE/x" => http $BASE/x ?
    curl -d x "https://a.example/x?key=$KEY" => http a.example/x
    curl -d x 'https://a.example/{x,y}' => http a.example/{x,y} ?
    curl -d x localhost.a.example => http localhost.a.example
    curl -d x http://localhost@a.example => http a.example
    curl -K missing => http unknown ?
    printf 'url = "a.example"\\ndata = x\\n' | curl -K - => http a.example
    curl -T f ftp://a.example/in/ => copy a.example/in
    curl -Q 'rm x' sftp://a.example => copy a.example
    curl smtps://a.example --mail-rcpt b@example.com -T f => message b@example.com
    curl --json '{"query":"mutation { a }"}' a.example/graphql => http a.example/graphql
    curl --json '[{"query":"{ a }"},{"query":"mutation{b}"}]' a.example => http a.example
    curl --json '{"query":"DROP TABLE a"}' a.example/query => http a.example/query
    curl -X DELETE a.example/_search => http a.example/_search
    wget -qO- --post-d=x a.example => http a.example
    wget --method PUT --body-file f -nv a.example => http a.example
    wget -e post_data=x a.example => http a.example
    http a.example n:=1 => http a.example
    https -a me:pw delete a.example/1 => http a.example/1
    xh -f a.example f@a.txt => http a.example
    cat f | http a.example => http a.example
    http --raw x a.example => http a.example
    curlie put a.example a=b => http a.example
    curlie -d x a.example => http a.example
    grpcurl -d '{}' a.example:443 shop.Cart/Checkout => http a.example/shop.Cart/Checkout
    curl -fsSL -o -d a.example
    curl --head a.example
    curl -Gd q=1 a.example
    curl -X GET -d '{}' a.example
    curl -X OPTIONS a.example
    curl -d x --help
    curl -d x -e a.example -x b.example:3128 'http://[::1]:80/'
    curl -d x "http://localhost:$PORT/x"
    curl -d x --unix-socket s http://docker/x
    curl -d x --resolve a.example:443:127.0.0.1 https://a.example
    curl -T f file:///tmp/g
    curl -X NLST ftp://a.example
    curl -d '{}' a.example/logs/_search?size=1
    curl --json '{"query":"query A($m: I = {a: 1}) {\\n a(b: \\"mutation }\\") }"}' a.example
    wget -r -np -P out a.example
    wget --post-data x 127.0.0.1:8000
    http a.example q==1 Accept:a=b
    http GET a.example a=b
    http localhost a=b
    http PUT :8000/x a=b
    http --offline POST a.example
    http a.example < /dev/null
    cat f | http --ignore-stdin a.example
    http a.example/graphql query='{ a }'
    httpie cli plugins list
    curlie a.example
    grpcurl a.example:443 describe shop.Cart
    grpcurl a.example:443 shop.Cart.GetItem
    grpcurl -plaintext localhost:50051 shop.Cart/Add
"""


@pytest.fixture
def repo(machine, monkeypatch):
    return enter(machine, monkeypatch)


@pytest.mark.parametrize(("text", "expected"), table(CASES))
def test_sends(repo, text, expected):
    assert seen(clients, repo, text) == expected


@pytest.mark.parametrize(
    "url",
    [
        "hooks.slack.com/services/T1/B2/secret{}",
        "discord.com/api/webhooks/123/aB3-dE5_secretGh7-Jk9_Lm1-nO3_pQ5-rS7{}",
        "api.telegram.org/bot123:AAHsecret4cvCH1vGWJxf{}/sendMessage",
        "a.example/hook/secret00aa11bb22cc{}",
    ],
)
def test_webhooks_are_masked_and_still_differ(repo, url):
    (one,), (two,) = (seen(clients, repo, "curl -d x " + url.format(n)) for n in (1, 2))
    assert "***" in one
    assert "secret" not in one
    assert one != two


def test_long_names_and_numbers_stay(repo):
    url = "a.example/v1/projects/my-long-project-name-2024/batchUpdateValues/12345678901234567890"
    assert seen(clients, repo, f"curl -d x {url}") == [f"http {url}"]


@pytest.mark.parametrize(
    "text",
    [
        "curl -d @a --data-raw @b -d c=d@e a.example",
        "curl -F 'f=@a;type=text/plain' a.example",
        "curl --data-urlencode text@a a.example",
        "curl --data-binary @- a.example < a",
        "wget --post-file a a.example",
        "http a.example text=@a mail=b@c",
    ],
)
def test_body_files(repo, text):
    (send,) = clients.sends(last(repo, text))
    assert send.files == (str(repo.repo / "a"),)


def test_a_config_file_that_names_itself_ends(repo):
    repo.write("loop", "config = loop\nconfig = loop\n")
    assert seen(clients, repo, "curl -K loop") == ["http unknown ?"]


def test_odd_arguments_never_raise(repo):
    programs = ["curl", "curl -d", "wget --post-data", "http", "curlie", "grpcurl"]
    words = '-K -X -F -T -: --resolve a.example ftp:// :// POST a=@ "query":"{ -e --expand- /\udcff'
    for command in odd_commands(programs, words):
        clients.sends(command)
