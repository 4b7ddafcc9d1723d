"""Statements and commands that drop or empty a database."""

import os
import re

from orgos.features.gate.rules.phrases import says_any
from orgos.features.gate.shell.command import UNKNOWN, Command, options

CLIENTS = (
    "psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb sqlcmd sqlplus cqlsh clickhouse-client clickhouse "
    "cockroach snowsql bq usql turso wrangler mongo mongosh redis-cli valkey-cli"
)
_PHRASES = """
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
_QUOTED = r"(?s)'(?:[^'\\]|\\.)*+'|--[^\n]*|/\*.*?\*/"
_STATEMENTS = (
    r"(drop\s+(database|schema|table|keyspace|owned)|truncate)\s|alter\s+table\s.*\sdrop\s+column\s"
    r"|(delete\s+from|update\s+\S+\s+set)\s(?!.*\bwhere\s(?!\s*(1\s*=\s*1|true)\s*$))"
)
_INCLUDED = r"(?im)^[ \t]*(?:\.read|\\ir?|\\\.|source) +['\"]?([^\s;'\"]+)"
MAX_SCRIPT = 2**22


def dropped_database(command: Command) -> str | None:
    if command.name in CLIENTS.split():
        return _client(command)
    if dict(command.env).get("RAILS_ENV") != "test" and says_any(command, _PHRASES):
        return "drops or empties a database"
    return None


def destructive_sql(text: str) -> str | None:
    """The first statement that drops or empties something. Quoted text and comments do not count."""
    for statement in re.sub(_QUOTED, " ", text).split(";"):
        statement = " ".join(re.sub(r"(?m)^\s*[\\.].*", "", statement).split())
        if re.match(_STATEMENTS, statement, re.IGNORECASE):
            return f"runs `{statement[:80]}`"
    return None


def _client(command: Command) -> str | None:
    name = command.name
    if name in ("sqlite3", "sqlite", "duckdb"):
        database = "".join(options(command.args).operands[:1])
        if database in ("", ":memory:") or database.startswith("/tmp/tmp."):
            return None
    texts = [re.sub(r"^(--[\w-]+=|-[ce](?=\S+\s))", "", word) for word in command.args]
    scripts = options(command.args, "-f --file -i -init").values("-f", "--file", "-i", "-init")
    scripts += re.findall(_INCLUDED, "\n".join([*texts, command.stdin or ""]))
    scripts += re.findall(f"{UNKNOWN}<(.*?)>", " ".join([*texts, command.stdin or ""]))
    texts += [command.stdin or "", *(_script(command.path(script)) for script in scripts)]
    paths = set(map(command.path, scripts))
    texts += [text for path, text in command.written if path in paths]
    if name.startswith("mongo"):
        pattern = r"\.(dropDatabase\(|drop\(|(deleteMany|remove)\(\s*(\{\s*\})?\s*\))"
    elif name.endswith("-cli"):
        pattern = r"(?im)^\s*flush(all|db)(\s|$)"
    else:
        return next(filter(None, map(destructive_sql, texts)), None)
    return "drops or empties a database" if any(re.search(pattern, text) for text in texts) else None


def _script(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(MAX_SCRIPT)
