"""What `train` and `pretrain` share: the model to start from, and where to write it."""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from annotation.management.base import FileCommand, check_new_folder
from extraction.errors import InputError
from extraction.folder import STARTER
from extraction.iemt.config import PRESETS, Config

if TYPE_CHECKING:
    from extraction.iemt.model import Model
    from extraction.iemt.training import Schedule

ABLATIONS: dict[str, dict[str, Any]] = {
    "mask": {"mask": False},
    "positions": {"positions": False},
    "row-column-loss": {"row_column_loss": 0.0},
    "match-features": {"match_features": False},
}


def new_config(options: dict[str, Any]) -> Config | None:
    """None to go on from an existing model."""
    changes: dict[str, Any] = {
        name: options[name] for name in ("encoder", "width", "tune_encoder") if options[name]
    }
    for part in options["without"]:
        changes |= ABLATIONS[part]
    is_custom = bool(changes) or options["preset"] != "default"
    if options["start"] not in (None, "scratch"):
        if changes:
            raise InputError("A model keeps its design. Leave out --from, or those options.")
        return None
    if not is_custom and options["start"] is None:
        return None
    try:
        return msgspec.convert(msgspec.to_builtins(PRESETS[options["preset"]]) | changes, Config)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from error


class TrainingCommand(FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--tables", type=Path, nargs="+", required=True, metavar="FILE")
        add("--out", type=Path, required=True, metavar="DIR", help="the model folder to write")
        add(
            "--from",
            dest="start",
            metavar="DIR",
            help="a model, or `scratch` (default: the starter)",
        )
        add("--preset", choices=list(PRESETS), default="default")
        add("--encoder", metavar="NAME", help="any Hugging Face encoder, by name or folder")
        add("--tune-encoder", action="store_true", help="fine-tune it too (`paper` preset)")
        add("--width", type=int, help="the network's hidden size")
        add("--without", nargs="+", choices=list(ABLATIONS), default=[], help="ablations")
        add("--epochs", type=int)
        add("--seed", type=int, default=0)

    def starting_model(self, options: dict[str, Any]) -> "Model":
        check_new_folder(options["out"])
        if options["epochs"] is not None and options["epochs"] < 1:
            raise InputError("--epochs must be at least 1.")
        config = new_config(options)

        from extraction.iemt.model import Model

        if config:
            return Model.untrained(config, options["seed"])
        return Model.load(Path(options["start"] or STARTER))

    def adjusted(self, schedule: "Schedule", options: dict[str, Any]) -> "Schedule":
        """The same command resumes a run that was stopped."""
        out = options["out"].resolve()
        return replace(
            schedule,
            epochs=options["epochs"] or schedule.epochs,
            seed=options["seed"],
            checkpoint=out.with_name(f"{out.name}.checkpoint"),
        )
