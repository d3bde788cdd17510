"""Copying the site's database to and from a SQLite file, whichever kind it is."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.db.utils import ConnectionHandler

from flashcards.bulk import chunks
from flashcards.errors import Refused

_FILE_ALIAS = "backup"


def save_database(path: Path) -> None:
    """As it stood at one instant, while the site goes on running."""
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as live:
            live.execute("VACUUM INTO ?", [str(path)])
        return
    with _migrated(path) as file, transaction.atomic():
        connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        _copy_tables(connections[DEFAULT_DB_ALIAS], file)


def load_database(path: Path) -> None:
    """Replace everything, or nothing if it fails. The file is first migrated, in place."""
    with _migrated(path) as file:
        if connection.vendor == "sqlite":
            file.ensure_connection()
            connection.ensure_connection()
            file.connection.backup(connection.connection)
        else:
            _copy_tables(file, connections[DEFAULT_DB_ALIAS])


@contextmanager
def _migrated(path: Path) -> Iterator[BaseDatabaseWrapper]:
    settings = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    file = ConnectionHandler({DEFAULT_DB_ALIAS: {}, _FILE_ALIAS: settings})[_FILE_ALIAS]
    connections[_FILE_ALIAS] = file
    try:
        executor = MigrationExecutor(file)
        if set(executor.loader.applied_migrations) - set(executor.loader.disk_migrations):
            raise Refused("This backup was made by a newer Cairn. Upgrade first.")
        executor.migrate(executor.loader.graph.leaf_nodes())
        yield file
    finally:
        file.close()
        del connections[_FILE_ALIAS]


def _copy_tables(source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> None:
    models = [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    ]
    tables = [model._meta.db_table for model in models]
    # Foreign keys are checked at the commit, so the order of tables does not matter.
    with transaction.atomic(using=target.alias), target.cursor() as cursor:
        for statement in target.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for model in models:
            _copy_rows(model, source, target, cursor)
        for statement in target.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _copy_rows(
    model: type[Model], source: BaseDatabaseWrapper, target: BaseDatabaseWrapper, cursor: Any
) -> None:
    fields = model._meta.concrete_fields
    names = ", ".join(target.ops.quote_name(str(field.column)) for field in fields)
    insert = (
        f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    )
    rows = model._base_manager.using(source.alias).values_list(*(f.attname for f in fields))
    for part in chunks(rows.iterator()):
        cursor.executemany(
            insert,
            [
                [
                    value if value is None else field.get_db_prep_save(value, target)
                    for field, value in zip(fields, row, strict=True)
                ]
                for row in part
            ],
        )
