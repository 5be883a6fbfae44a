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


def _copy(cursor: Any, table: str, columns: str, values: list[list[Any]]) -> list[int]:
    """PostgreSQL's way. COPY returns nothing, so the ids are drawn first."""
    draw = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"
    cursor.execute(draw, [table, len(values)])
    pks = [pk for (pk,) in cursor.fetchall()]
    with (
        cursor.db.wrap_database_errors,
        cursor.copy(f"COPY {table} (id, {columns}) FROM STDIN") as copy,
    ):
        for pk, row in zip(pks, values, strict=True):
            copy.write_row([pk, *row])
    return pks


def _insert(cursor: Any, table: str, columns: str, values: list[list[Any]]) -> list[int]:
    """SQLite's way. Within a transaction, each id follows the last."""
    marks = ", ".join(["%s"] * len(values[0]))
    cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", values)
    (last,) = cursor.execute("SELECT last_insert_rowid()").fetchone()
    return list(range(last - len(values) + 1, last + 1))


@transaction.atomic(savepoint=False)
def insert_rows(model: type[Row], rows: Sequence[Row]) -> None:
    """As `bulk_create`, which spends most of its time preparing values that need none of it."""
    if not rows:
        return
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    read, database = attrgetter(*(field.attname for field in fields)), connections[DEFAULT_DB_ALIAS]
    values = [list(read(row)) for row in rows]
    for index, field in enumerate(fields):
        if isinstance(field, models.JSONField | models.DateTimeField):
            for own in values:
                own[index] = field.get_db_prep_save(own[index], database)
    columns = ", ".join(database.ops.quote_name(field.column or "") for field in fields)
    write = _copy if database.vendor == "postgresql" else _insert
    with database.cursor() as cursor:
        for row, pk in zip(rows, write(cursor, model._meta.db_table, columns, values), strict=True):
            row.pk, row._state.adding = pk, False
