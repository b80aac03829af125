"""Database clients and migration tools. With no host, the server is on this machine."""

from __future__ import annotations

from builder_core.guards.classifier.call import Call, host_of, is_here
from builder_core.guards.classifier.hosts import split_url
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.statements import mongo_reads, sql_reads
from builder_core.guards.classifier.verbs import names, parts
from builder_core.shell.command import Command, Word

_PG = ("postgres", "-h --host $PGHOST", "-d --dbname")
_PG_VALUED = "-U --username -p --port -v --set -o -F -P -j -n -O"
_MY = ("mysql", "-h --host $MYSQL_HOST", "-D --database")
_MONGO = ("mongodb", "-h --host", "--uri -d --db")
_URL = "--url -url -database --database-url --db-url -u $DATABASE_URL"

#: The scheme, the sources of the host and of the database, the options that hold a statement, and
#: the other options with a value.
# fmt: off
CLIENTS = {
    "psql pgcli usql": (*_PG, "-c --command", _PG_VALUED),
    "pg_restore createdb dropdb createuser dropuser vacuumdb reindexdb pgbench": (
        *_PG, "", _PG_VALUED),
    "mysql mariadb mycli": (*_MY, "-e --execute", "-u --user -P --port -S"),
    "mysqladmin mysqlimport": (*_MY, "", "-u --user -P --port -S"),
    "mongosh mongo": (*_MONGO, "--eval", "-u -p --username --password --port"),
    "mongorestore mongoimport": (*_MONGO, "", "-u -p --username --password --port"),
    "redis-cli valkey-cli": ("redis", "-h", "-u", "", "-p -a -n -r -i --user --pass --pattern"),
    "sqlcmd": ("mssql", "-S", "-d", "-Q -q", "-U -P"),
    "clickhouse-client clickhouse": ("clickhouse", "-h --host", "-d --database", "-q --query",
                                     "-u --user --password --port"),
    "cockroach": ("postgres", "--host", "--url -d", "-e --execute", ""),
    "cqlsh": ("cassandra", "$CQLSH_HOST", "-k", "-e --execute", "-u -p"),
    "cypher-shell": ("neo4j", "-a --address", "-d", "", "-u -p"),
    "snowsql": ("snowflake", "-a --accountname -c --connection", "-d", "-q --query", "-u"),
    "trino presto": ("trino", "--server", "--catalog", "--execute", "--user"),
    "influx": ("influx", "--host -host $INFLUX_HOST", "-b --bucket", "-execute", "-t -o"),
    "prisma drizzle-kit alembic flyway liquibase dbmate goose migrate sqlx diesel knex sequelize": (
        "database", "", _URL, "", ""),
}
# fmt: on
TOOLS = {program: row for programs, row in CLIENTS.items() for program in programs.split()}

_REDIS_READS = names("""
    get mget getrange strlen exists type ttl pttl keys scan hscan sscan zscan hget hmget hgetall
    hkeys hvals hlen hexists lrange llen lindex smembers scard sismember srandmember sinter sunion
    sdiff zrange zrevrange zrangebyscore zrevrangebyscore zcard zscore zrank zrevrank zcount xrange
    xrevrange xlen xinfo xread xpending info ping echo dbsize time monitor memory object slowlog
    latency role lastsave subscribe psubscribe pubsub select auth dump randomkey pfcount getbit
    bitcount command json.get ft.search ft.info quit
""")
_SUBCOMMAND_READS = names("get list info nodes slots whoami")
_ADMIN_READS = names("ping status version processlist variables extended-status")
_MIGRATES = names("""
    up down upgrade downgrade migrate push deploy reset seed execute apply update rollback clean
    drop redo run revert latest force stamp baseline repair resolve dev
""")


def _parse(command: Command) -> Call:
    _, host, database, statement, valued = TOOLS[command.program]
    valued = f"{host} {database} {statement} {valued} -f --file"
    # mysql takes its password in the same word as -p, where it would read as a run of options.
    if TOOLS[command.program][0] == "mysql":
        words = [word for word in command.words if not word.startswith("-p")]
        command = type(command)(
            words, cwd=None, env=command.env, stdin=command.stdin, has_input=command.has_input
        )
    scheme = TOOLS[command.program][0]
    return Call(
        command, valued, bundles=scheme not in ("database", "influx"), in_order=scheme == "redis"
    )


def sends(command: Command) -> list[Send]:
    call = _parse(command)
    host, database = _server(call)
    if not host or is_here(host) or call.asks_for_help or call.has("--dry-run", "--dryRun"):
        return []
    if only_reads(command):
        return []
    why = f"{command.program} may write to a database on another machine"
    return call.send("database", TOOLS[command.program][0] + "://", host, database, why=why)


def _server(call: Call) -> tuple[str | None, str | None]:
    program = call.command.program
    scheme, hosts, databases, _, _ = TOOLS[program]
    host, database = call.setting(hosts), call.setting(databases)
    for word in [database or "", *call.operands[: 1 if scheme == "redis" else 3]]:
        if word.startswith(("sqlite", "file:")):
            return None, None
        if "://" in word and " " not in word:
            url = type(word)(word.removeprefix("jdbc:").partition(";")[0])
            return host_of(url), type(word)(split_url(url)[1].strip("/"))
        if "host=" in word and scheme in ("postgres", "database"):
            fields = dict(pair.split("=", 1) for pair in word.split() if "=" in pair)
            return type(word)(fields.get("host", "")), fields.get("dbname")
        if isinstance(word, Word) and word.startswith("$") and not host:
            # A variable in the place of the database is most often its URL.
            said = set(parts(word[:100]))
            is_url = said & {"url", "uri", "dsn", "conn", "connection", "prod", "production"}
            if is_url and not said & {"local", "test", "dev"}:
                return Word(word.split()[0]), None
    first = call.operands[0] if call.operands else ""
    if not host and (scheme == "cassandra" or (program in ("mongo", "mongosh") and "/" in first)):
        host = None if first.endswith(".js") else first
    if scheme == "snowflake":
        host = host or "default"
    if not database and program in ("psql", "mysql", "mariadb", "dropdb", "createdb"):
        database = first
    if host and scheme == "mssql":
        host = type(host)(host.removeprefix("tcp:").partition(",")[0])
        host = None if host.startswith((".", "(local")) else host
    if host and host.startswith("/"):
        return None, None
    return host and host_of(host), None if "=" in (database or "") else database


def only_reads(command: Command) -> bool:
    call = _parse(command)
    program, words = command.program, call.operands
    scheme, _, _, statement, _ = TOOLS[program]
    texts = call.values(*statement.split())
    if scheme == "database":
        said = {part for word in words[:5] for part in word.split(":")}
        looks = said & {"status", "diff", "info", "version", "generate", "new", "create", "list"}
        return bool(looks) or call.has("--sql") or not said & _MIGRATES
    if program == "mysqladmin":
        return _ADMIN_READS.issuperset(words)
    if program == "pg_restore":
        return call.has("-l", "--list") or not call.has("-d", "--dbname")
    if scheme == "redis":
        words = words[1:] if words and words[0].startswith("redis") else words
        if not words and command.stdin is None:
            return not command.has_input and not call.has("--eval", "--pipe")
        lines = [words] if words else map(str.split, (command.stdin or "").splitlines())
        return all(map(_redis_reads, lines)) and not call.has("--eval")
    if scheme == "influx" and not texts:
        return not {"write", "delete", "create", "update", "restore", "apply"} & set(words[:2])
    if scheme == "neo4j":
        texts = words
    elif not statement:
        return False
    files = call.values("-f", "--file") not in ([], ["-"]) or call.has("-i", "--queries-file")
    if files or any(word.endswith(".js") for word in words):
        return False
    if not texts and command.has_input:
        if command.stdin is None:
            return False
        texts = [command.stdin]
    return all(map(mongo_reads if scheme == "mongodb" else sql_reads, texts))


def _redis_reads(words: list[str]) -> bool:
    first, second = (word.lower() for word in [*words, "", ""][:2])
    if first in ("config", "client", "cluster", "acl"):
        return second in _SUBCOMMAND_READS
    return not first or first in _REDIS_READS
