"""Plain SQL, for the few places where building a query costs more than running it."""

from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction

Row = TypeVar("Row", bound=models.Model)


@cache
def _select(model: type[models.Model]) -> str:
    columns = (connection.ops.quote_name(f.column or "") for f in model._meta.concrete_fields)
    return f"SELECT {', '.join(columns)} FROM {model._meta.db_table}"


def select(model: type[Row], clauses: str, *values: Any, lock: str = "") -> list[Row]:
    """`clauses` follow WHERE. A list among the values stands for `{}`, as in `id IN ({})`.

    SQLite needs no `lock`, as a transaction there has the whole database.
    """
    lists = [value or [None] for value in values if isinstance(value, list)]
    clauses = clauses.format(*(", ".join(["%s"] * len(items)) for items in lists))
    flat = [
        one for value in values for one in (value or [None] if isinstance(value, list) else [value])
    ]
    locking = lock if connection.features.has_select_for_update else ""
    return list(model._default_manager.raw(f"{_select(model)} WHERE {clauses} {locking}", flat))


def update_row(row: models.Model, *columns: str) -> None:
    """Saves some plain columns: numbers, text and flags."""
    update_rows(type(row), columns, [[*(getattr(row, column) for column in columns), row.pk]])


def update_rows(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Each row is its new values, then its id. `bulk_update` is thirty times slower."""
    quote = connection.ops.quote_name
    changes = ", ".join(f"{quote(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        statement, values = f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s", list(rows)
        if len(values) == 1:
            cursor.execute(statement, values[0])
        else:
            cursor.executemany(statement, values)


def load_rows(model: type[models.Model], names: Sequence[str], rows: list[list[Any]]) -> None:
    """As `bulk_create`, which spends most of its time preparing values that need none of it."""
    database, by_name = (
        connections[DEFAULT_DB_ALIAS],
        {f.attname: f for f in model._meta.concrete_fields},
    )
    fields = [by_name[name] for name in names]
    for index, field in enumerate(fields):
        if isinstance(field, models.JSONField | models.DateTimeField):
            for row in rows:
                row[index] = field.get_db_prep_save(row[index], database)
    columns = ", ".join(database.ops.quote_name(field.column or "") for field in fields)
    target = f"{model._meta.db_table} ({columns})"
    with database.cursor() as cursor:
        if database.vendor != "postgresql":
            cursor.executemany(
                f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(fields))})", rows
            )
            return
        with database.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def _new_ids(table: str, count: int) -> list[int]:
    """In SQLite, the transaction's lock keeps them free."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            draw = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"
            cursor.execute(draw, [table, count])
            return [pk for (pk,) in cursor.fetchall()]
        cursor.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = %s", [table])
        (last,) = cursor.fetchone()
        return list(range(last + 1, last + 1 + count))


@transaction.atomic(savepoint=False)
def insert_rows(model: type[Row], rows: Sequence[Row]) -> None:
    for row, pk in zip(rows, _new_ids(model._meta.db_table, len(rows)), strict=True):
        row.pk, row._state.adding = pk, False
    names = [field.attname for field in model._meta.concrete_fields]
    load_rows(model, names, list(map(list, map(attrgetter(*names), rows))))
