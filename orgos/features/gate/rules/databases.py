"""Statements and commands that drop or empty a database."""

import os
import re

from orgos.features.gate.rules.phrases import matches_table
from orgos.features.gate.shell.command import UNREAD_FILE, Command, parse_options

_CLIENTS = (
    "psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb sqlcmd sqlplus cqlsh clickhouse-client clickhouse "
    "cockroach snowsql bq usql turso wrangler mongo mongosh redis-cli valkey-cli"
).split()
# Each line is a phrase, as phrases.py describes.
_DROPPING_COMMANDS = """
    dropdb
    mysqladmin|mariadb-admin drop
    pg_restore --clean|-c
    mongorestore --drop
    rails|rake db:drop*|db:reset|db:purge|db:schema:load|db:truncate_all|db:migrate:reset
    prisma migrate reset
    prisma db push --force-reset|--accept-data-loss
    manage.py|django-admin flush|reset_db
    artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe
    mix ecto.drop|ecto.reset
    sequelize|sequelize-cli db:drop|db:migrate:undo:all
    typeorm schema:drop
    alembic downgrade base
    flyway clean
    dbmate drop
    sqlx|diesel database|db drop|reset
    migrate drop
    goose reset
    atlas schema clean
    knex migrate:rollback --all
    drizzle-kit push --force
    console doctrine:database:drop|doctrine:schema:drop
    wp db drop|reset|clean
    liquibase drop-all|dropAll
    dotnet ef database drop
    supabase db reset
    turso db destroy
    heroku pg:reset
    npm|pnpm|yarn|bun|make|just db:drop|db:reset|db-drop|db-reset|drop-db|reset-db
"""
_STRING_OR_COMMENT = r"(?s)'(?:[^'\\]|\\.)*+'|--[^\n]*|/\*.*?\*/"
_CLIENT_COMMAND = r"(?m)^\s*[\\.].*"  # a line such as `.mode csv`, which needs no semicolon
# A delete or an update counts only without a condition, or with one that is always true.
_DESTRUCTIVE_STATEMENT = (
    r"(drop\s+(database|schema|table|keyspace|owned)|truncate)\s|alter\s+table\s.*\sdrop\s+column\s"
    r"|(delete\s+from|update\s+\S+\s+set)\s(?!.*\bwhere\s(?!\s*(1\s*=\s*1|true)\s*$))"
)
_INCLUDED_SCRIPT = r"(?im)^[ \t]*(?:\.read|\\ir?|\\\.|source) +['\"]?([^\s;'\"]+)"
MAX_SCRIPT = 2**22  # characters that are read of a script
_MAX_SHOWN = 80  # characters of a statement
_MONGO_DROP = r"\.(dropDatabase\(|drop\(|(deleteMany|remove)\(\s*(\{\s*\})?\s*\))"
_REDIS_FLUSH = r"(?im)^\s*flush(all|db)(\s|$)"
_DROPS = "drops or empties a database"


def drops_database(command: Command) -> str | None:
    if command.name in _CLIENTS:
        return _client_drops(command)
    on_test_database = dict(command.env).get("RAILS_ENV") == "test"
    if not on_test_database and matches_table(command, _DROPPING_COMMANDS):
        return _DROPS
    return None


def destructive_sql(sql: str) -> str | None:
    """Names the first statement that drops or empties something. Quoted text and comments do not count."""
    for written in re.sub(_STRING_OR_COMMENT, " ", sql).split(";"):
        statement = " ".join(re.sub(_CLIENT_COMMAND, "", written).split())
        if re.match(_DESTRUCTIVE_STATEMENT, statement, re.IGNORECASE):
            return f"runs `{statement[:_MAX_SHOWN]}`"
    return None


def _client_drops(command: Command) -> str | None:
    if _opens_scratch_database(command):
        return None
    texts = _texts_run_by(command)
    if command.name.startswith("mongo"):
        pattern = _MONGO_DROP
    elif command.name.endswith("-cli"):  # redis-cli and valkey-cli
        pattern = _REDIS_FLUSH
    else:
        return next(filter(None, map(destructive_sql, texts)), None)
    return _DROPS if any(re.search(pattern, text) for text in texts) else None


def _opens_scratch_database(command: Command) -> bool:
    if command.name not in ("sqlite3", "sqlite", "duckdb"):
        return False
    database = parse_options(command.args).first_operand
    return database in ("", ":memory:") or database.startswith("/tmp/tmp.")  # as from mktemp


def _texts_run_by(command: Command) -> list[str]:
    """All that a client may run: its arguments, its input, and the scripts that those name."""
    # A statement may be joined to its option, as in `--command=...` or `-c...`.
    texts = [re.sub(r"^(--[\w-]+=|-[ce](?=\S+\s))", "", word) for word in command.args]
    texts.append(command.stdin or "")
    scripts = parse_options(command.args, "-f --file -i -init").values_of("-f", "--file", "-i", "-init")
    scripts += re.findall(_INCLUDED_SCRIPT, "\n".join(texts))
    scripts += re.findall(UNREAD_FILE, " ".join(texts))
    paths = [command.path(script) for script in scripts]
    on_disk = [_read_script(path) for path in paths]
    # A script that this same call writes is not on disk yet.
    written_by_call = [text for path, text in command.written if path in paths]
    return texts + on_disk + written_by_call


def _read_script(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(MAX_SCRIPT)
