"""The models that are trained for comparison. Each is kept in .bench/; delete it to train again."""

import time
from pathlib import Path

from msgspec.structs import replace

from benchmarks.data import SETS, in_held_out_group
from benchmarks.recipe import Recipe, build, labelled
from extraction.iemt.config import PRESETS, Config
from extraction.iemt.model import Model
from extraction.iemt.training import Schedule, train
from extraction.progress import PrintedProgress

FOLDER = Path(__file__).parents[1] / ".bench" / "models"
PAPER_EPOCHS = 13


def _small(config: Config, pretraining: bool = True) -> Recipe:
    """Ablations use a third of the data and two epochs, and keep the held-out groups out."""
    return Recipe(
        config=config,
        pretraining=pretraining,
        share=1 / 3,
        epochs=2,
        allows=lambda example: not in_held_out_group(example),
    )


ABLATIONS = {
    "all parts": _small(Config()),
    "no pre-training": _small(Config(), pretraining=False),
    "no row and column loss": _small(replace(Config(), row_column_loss=0)),
    "with the mask": _small(replace(Config(), mask=True)),
    "no positions": _small(replace(Config(), positions=False)),
    "no match features": _small(replace(Config(), match_features=False)),
}
RECIPES = {
    "no u4": Recipe(sets=tuple(name for name in SETS if name != "u4")),
    "groups held out": Recipe(allows=lambda example: not in_held_out_group(example)),
    **ABLATIONS,
}


def _paper() -> Model:
    """At its full width, on the Chinese set: its encoder's language, and the smallest tables."""
    model = Model.untrained(PRESETS["paper"])
    schedule = Schedule(epochs=PAPER_EPOCHS, absent_share=0, checkpoint=FOLDER / "paper.checkpoint")
    train(model, labelled("imtqa-zh"), schedule, PrintedProgress(60))
    return model


def variant(name: str) -> Model:
    folder = FOLDER / name.replace(" ", "-")
    if not folder.exists():
        started = time.monotonic()
        model = _paper() if name == "paper" else build(RECIPES[name])
        model.description.add(f"Trained in {(time.monotonic() - started) / 60:.1f} minutes", {})
        model.save(folder)
    return Model.load(folder)
