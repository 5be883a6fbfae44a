"""Examples from tables that nobody has labelled."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from extraction.iemt.examples import Example
from extraction.iemt.header_keys import header_examples
from extraction.iemt.stacking import stacked
from extraction.iemt.triples import Triple, match_triples
from extraction.progress import Progress, silent
from extraction.tables import Table

HEADERS = "keys made from headers"
# Encoding is the cost, so several keys share a table, and a long table is cut to its top.
KEYS_PER_TABLE = 6
MAX_ROWS = 40
STACKED_SHARE = 0.25


def _top_of(table: Table, rows: int) -> Table:
    return table if table.shape[0] <= rows else table.keeping_rows(list(range(rows)))


def _by_table(examples: list[Example], limit: int, rng: random.Random) -> list[Example]:
    """A sample that takes whole tables."""
    ordered = sorted(examples, key=lambda example: example.table.id)
    groups = [list(group) for _, group in groupby(ordered, lambda example: example.table.id)]
    rng.shuffle(groups)
    chosen = (rng.sample(group, min(len(group), KEYS_PER_TABLE)) for group in groups)
    return [example for group in chosen for example in group][:limit]


def pretraining_examples(
    tables: Sequence[Table],
    triples: Iterable[Triple] = (),
    *,
    limit: int = 10_000,
    rows: int = MAX_ROWS,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, list[Example]]:
    """At most `limit` examples by each rule. Tables that no triple matches give header keys."""
    rng = random.Random(seed)
    progress("Matching triples", 0, 1)
    matched = match_triples(tables, triples)
    used = {example.table for examples in matched.values() for example in examples}
    tops = {table: _top_of(table, rows) for table in used}
    by_rule = {
        rule: _by_table(
            [replace(e, table=tops[e.table]) for e in found if e.cells[0][0] < rows], limit, rng
        )
        for rule, found in matched.items()
    }
    made: list[Example] = []
    for table in rng.sample(tables, len(tables)):
        progress("Making keys from headers", len(made), limit)
        if len(made) >= limit:
            break
        if table not in used:
            top = _top_of(table, rows)
            shown = stacked(top, rng) if rng.random() < STACKED_SHARE else top
            made += header_examples(shown, KEYS_PER_TABLE, rng)
    return {**by_rule, HEADERS: made[:limit]}
