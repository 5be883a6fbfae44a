import random

import msgspec
import numpy as np
import pytest
import torch

from extraction.errors import ModelError
from extraction.iemt import training
from extraction.iemt.config import PRESETS, Config
from extraction.iemt.evaluation import evaluate
from extraction.iemt.examples import Example
from extraction.iemt.model import Model
from extraction.iemt.scorer import Pair
from extraction.iemt.search import search
from extraction.iemt.stacking import stacked
from extraction.iemt.training import schedule_for
from extraction.iemt.triples import INFOBOX, RELATIONAL, Triple, match_triples
from extraction.periods import years
from extraction.tables import Cell, Table
from tests.extraction.test_values import table_of

ROWS = [
    ["", "2024", "2023"],
    ["Sales", "1,000", "900"],
    ["Costs", "700", "650"],
    ["Tax", "50", "40"],
]
TABLE = table_of(ROWS)
LARGE = table_of([[f"Line {r}", *(str(r * c) for c in range(6))] for r in range(9)], "large")
EXAMPLES = [
    Example(TABLE, f"{row[0]} {ROWS[0][c]}", ((r, c),))
    for r, row in enumerate(ROWS)
    if r
    for c in (1, 2)
]
# On the default's encoder, so that the tests download one model.
PAPER = msgspec.structs.replace(PRESETS["paper"], encoder=Config().encoder, width=16)


def logits(model, *pairs):
    return model.read(pairs)[0].logits


@pytest.mark.parametrize("masked", [True, False])
def test_the_mask_hides_what_lies_right_and_below(masked):
    model = Model.untrained(msgspec.structs.replace(PAPER, mask=masked))
    changed = table_of([[*row[:2], "other"] for row in ROWS[:2]] + [["new"] * 3] * 2)
    before, after = (logits(model, Pair(table, "Sales"))[4] for table in (TABLE, changed))
    assert (before == after) == masked


@pytest.mark.parametrize("config", [PAPER, None])
def test_padding_and_batch_mates_change_nothing(config):
    model = Model.untrained(config) if config else Model.load()
    pair = Pair(TABLE, "Sales 2024")
    (alone,), (together, _) = (
        model.read([pair]),
        model.read([pair, Pair(LARGE, "A much longer key than the other")]),
    )
    np.testing.assert_allclose(together.logits, alone.logits, atol=1e-3)
    assert together.present_logit == pytest.approx(alone.present_logit, abs=1e-3)


@pytest.mark.parametrize("config", [msgspec.structs.replace(PAPER, learning_rate=0.02), Config()])
def test_a_preset_learns_and_its_folder_keeps_its_answers_and_lineage(config, tmp_path):
    model = Model.untrained(config)
    training.train(model, EXAMPLES, training.Schedule(epochs=120, absent_share=0))
    model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    readings = loaded.read([Pair(e.table, e.key) for e in EXAMPLES])
    assert (
        sum(r.best(1)[0][0].position in e.cells for r, e in zip(readings, EXAMPLES, strict=True))
        >= 5
    )
    assert evaluate(loaded, EXAMPLES) == []


def test_a_tuned_encoder_changes_and_is_saved(tmp_path):
    model = Model.untrained(msgspec.structs.replace(PAPER, tune_encoder=True))
    name = "encoder.model.encoder.layer.0.output.dense.weight"
    before = model.scorer.state_dict()[name].clone()
    training.train(model, EXAMPLES[:2], training.Schedule(epochs=1, absent_share=0))
    model.save(tmp_path / "model")
    assert not torch.equal(Model.load(tmp_path / "model").scorer.state_dict()[name], before)


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    schedule, steps = training.Schedule(epochs=6, checkpoint=tmp_path / "checkpoint"), []

    def interrupt(stage, done, total):
        if stage == "Training" and done == 3:
            raise KeyboardInterrupt

    whole, resumed = Model.untrained(Config()), Model.untrained(Config())
    training.train(whole, EXAMPLES, schedule)
    with pytest.raises(KeyboardInterrupt):
        training.train(Model.untrained(Config()), EXAMPLES, schedule, interrupt)
    training.train(resumed, EXAMPLES, schedule, on_loss=steps.append)
    assert len(steps) == 3
    np.testing.assert_allclose(
        *(logits(m, Pair(TABLE, "Tax")) for m in (whole, resumed)), atol=1e-3
    )


def test_the_starter_finds_a_key_among_tables_and_says_when_it_is_absent():
    tables = [LARGE, TABLE, table_of([[""]], "blank")]
    found, absent = search(Model.load(), [(tables, "Costs 2023"), (tables, "Audit firm")])
    assert (found.answer.table, found.answer.cell.text, absent.answer) == (TABLE, "650", None)


def test_triples_extend_down_a_column_and_match_infoboxes():
    box = table_of([["Founded", "1901"], ["Seat", "Oslo"]], "box", ["Example Club"])
    triples = [
        Triple("Sales", "2023", "900"),
        Triple("Example Club", "Seat", "Oslo"),
        Triple("Sales", "2024", "700"),
    ]
    found = match_triples([TABLE, box], triples)
    assert [(e.key, e.cells) for e in found[RELATIONAL]] == [
        (f"{ROWS[r][0]} 2023", ((r, 2),)) for r in (1, 2, 3)
    ]
    assert [(e.key, e.cells) for e in found[INFOBOX]] == [("Example Club Seat", ((1, 1),))]


def test_a_missing_encoder_or_a_newer_format_says_what_is_wrong(tmp_path):
    with pytest.raises(ModelError, match="Cannot load the encoder"):
        Model.untrained(Config(encoder=str(tmp_path / "nowhere")))
    (tmp_path / "model.json").write_text('{"format": 99}')
    with pytest.raises(ModelError, match="Upgrade Keycell"):
        Model.load(tmp_path)


def test_a_model_takes_larger_steps_on_labels_that_it_gets_wrong():
    rows = [["", "2024", "2023"], ["Sales", "10", "20"], ["Costs", "30", "40"]]
    cells = tuple(Cell(r, c, text) for r, row in enumerate(rows) for c, text in enumerate(row))
    table, model = Table("t", "d", cells), Model.load()
    known, new = ([Example(table, "Sales 2024", (cell,))] * 700 for cell in ((1, 1), (2, 2)))
    assert [schedule_for(model, own).rate_scale for own in (known, new)] == [0.1, 1]


@pytest.mark.parametrize("seed", range(6))
def test_a_stacked_table_repeats_its_figures_under_other_years(seed):
    rows = [["", "North", "South"], ["Sales", "10", "20"], ["Costs", "30", "40"]]
    cells = tuple(Cell(r, c, text) for r, row in enumerate(rows) for c, text in enumerate(row))
    table = stacked(Table("t", "d", cells), random.Random(seed))
    table.check()
    periods = {cell.text for cell in table.cells if years(cell.text)}
    assert len(periods) == sum(cell.text == "40" for cell in table.cells) > 1
