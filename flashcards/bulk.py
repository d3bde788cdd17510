"""Reading and writing many rows without an object for each, which is several times faster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Model, QuerySet
from numpy.typing import NDArray

# Few enough for an `__in` filter on any database, and for a transaction that nobody waits on.
CHUNK = 5000


def chunks[Item](items: Iterable[Item], size: int = CHUNK) -> Iterator[list[Item]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def spread[Item](items: Sequence[Item], most: int) -> Sequence[Item]:
    """Up to `most` of them, evenly spaced."""
    return items[:: len(items) // (most + 1) + 1][:most]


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


def rows_where[Row: Model](model: type[Row], condition: str, *values: Any) -> list[Row]:
    """For the path of every answer, where a queryset takes longer to build than to run."""
    select, names, convert = _reader_of(model)
    rows = convert(fetch(f"{select} WHERE {condition}", values))
    return [model.from_db(connection.alias, names, row) for row in rows]


def rows_by_id[Row: Model](
    model: type[Row], ids: Iterable[int], condition: str = "TRUE", *values: Any
) -> dict[int, Row]:
    """Without a condition, the caller has scoped the ids to their owner."""
    found = {}
    for part in chunks(set(ids)):
        among = f"id IN ({', '.join(['%s'] * len(part))}) AND {condition}"
        found.update({row.pk: row for row in rows_where(model, among, *part, *values)})
    return found


@cache
def _reader_of(model: type[Model]) -> tuple[str, list[str], Callable[[Any], Any]]:
    compiler = model._base_manager.order_by().query.get_compiler(connection.alias)
    select, _values = compiler.as_sql()
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    names = [field.attname for field in model._meta.concrete_fields]
    return select, names, partial(compiler.apply_converters, converters=converters)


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
