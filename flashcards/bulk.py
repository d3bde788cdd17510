"""Reading and writing many rows without an object for each, which is several times faster."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Model, QuerySet
from numpy.typing import NDArray

# Few enough for an `__in` filter on any database, and for a transaction that nobody waits on.
CHUNK = 5000

Item = TypeVar("Item")
Row = TypeVar("Row", bound=Model)


def chunks(items: Iterable[Item], size: int = CHUNK) -> Iterator[list[Item]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def insert_rows(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Values go to the database as they are, and only its own defaults apply."""
    names = ", ".join(map(connection.ops.quote_name, columns))
    marks = ", ".join(["%s"] * len(columns))
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({marks})", [*rows]
        )


def update_rows(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row holds the new values and then the id, which the caller has scoped to its owner."""
    changes = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s", [*rows])


def fetch(sql: str, parameters: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def rows_where(model: type[Row], condition: str, *values: Any) -> list[Row]:
    """For the path of every answer, where a queryset takes longer to build than to run."""
    sql = f"SELECT * FROM {model._meta.db_table} WHERE {condition}"
    return list(model._default_manager.raw(sql, values))


def as_sql(rows: QuerySet[Any, Any]) -> tuple[str, Any] | None:
    """The query and its values, or None when it is known to match nothing."""
    try:
        return rows.query.sql_with_params()
    except EmptyResultSet:
        return None


def numeric_columns(rows: QuerySet[Any], *columns: Any) -> NDArray[np.float64]:
    """One array for each column, with NaN for NULL. Ids and milliseconds stay exact."""
    parts = [np.empty((0, len(columns)))]
    query = as_sql(rows.values_list(*columns))
    if query is None:
        return parts[0].T
    with connection.cursor() as cursor:
        cursor.execute(*query)
        while part := cursor.fetchmany(50_000):
            parts.append(np.array(part, dtype=np.float64))
    return np.concatenate(parts).T
