"""What a model folder says about itself. Reading it needs no torch."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from extraction.errors import ModelError
from extraction.iemt.config import Config

FORMAT = 1
DESCRIPTION, LINEAGE, WEIGHTS, CARD = FILES = (
    "model.json",
    "trained-on.json",
    "weights.safetensors",
    "README.md",
)
STARTER = Path(__file__).parents[1] / "starter"

Part = TypeVar("Part")


class Calibration(msgspec.Struct, frozen=True):
    """Fitted on held-out labels, so that a confidence of 0.9 is right nine times in ten."""

    cell_scale: float = 1.0
    present_scale: float = 1.0
    present_shift: float = 0.0


class Description(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    config: Config
    calibration: Calibration = Calibration()
    data: list[str] = []
    scores: dict[str, Any] = {}


class Lineage(msgspec.Struct):
    """Hashes of the items and key groups that a model and its ancestors trained on."""

    items: set[str] = set()
    groups: set[str] = set()


class _Version(msgspec.Struct):
    format: int


def _read(path: Path, kind: type[Part]) -> Part:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except OSError as error:
        raise ModelError(
            f"{path.parent} is not a model folder: cannot read {path.name} ({error.strerror})."
        ) from error
    except msgspec.DecodeError as error:
        raise ModelError(f"{path} is damaged: {error}.") from error


def read_description(folder: Path) -> Description:
    if (found := _read(folder / DESCRIPTION, _Version).format) > FORMAT:
        raise ModelError(
            f"The model in {folder} has format {found}, and this Keycell reads up to {FORMAT}. "
            "Upgrade Keycell."
        )
    return _read(folder / DESCRIPTION, Description)


def read_lineage(folder: Path) -> Lineage:
    return _read(folder / LINEAGE, Lineage)


def card(description: Description, lineage: Lineage) -> str:
    config = description.config
    lines = [
        "# A Keycell IEMT model",
        "",
        f"Finds the table cell that holds a key's value. Preset `{config.preset}`, "
        f"on the encoder `{config.encoder}`.",
        "",
        "## Training data",
        "",
        *(f"- {source}" for source in description.data),
        "",
        f"`{LINEAGE}` lists hashes of its {len(lineage.items):,} training items "
        f"and {len(lineage.groups):,} key groups.",
    ]
    shares = {name: s for name, s in description.scores.items() if s["value"] is not None}
    if shares:
        lines += ["", "## Scores on held-out labels", "", "| | n | Accuracy | 95% interval |"]
        lines += ["|---|---|---|---|"]
        lines += [
            f"| {name} | {s['n']:,} | {s['value']:.3f} | {s['low']:.3f} to {s['high']:.3f} |"
            for name, s in shares.items()
        ]
    return "\n".join(lines) + "\n"
