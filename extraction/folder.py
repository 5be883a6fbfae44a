"""What a model folder says about itself. Reading it needs no torch."""

import tempfile
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from extraction.errors import ModelError
from extraction.iemt.config import Config
from extraction.marking.config import MarkerConfig
from extraction.metrics import Proportion

FORMAT = 1
DESCRIPTION, LINEAGE, WEIGHTS, CARD = FILES = (
    "model.json",
    "trained-on.json",
    "weights.safetensors",
    "README.md",
)
STARTER = Path(__file__).parent / "starter"
STARTERS = {
    "coi": STARTER,
    **{kind: STARTER.with_name("marking") / "starters" / kind for kind in ("roles", "links")},
}
PURPOSES = {
    "coi": "Finds the table cell that holds a key's value",
    "roles": "Gives each cell of a table its role",
    "links": "Links a phrase to the table cells that it refers to",
}

Part = TypeVar("Part")
Settings = TypeVar("Settings", Config, MarkerConfig)


class Calibration(msgspec.Struct, frozen=True):
    """Fitted on held-out labels, so that a confidence of 0.9 is right nine times in ten."""

    cell_scale: float = 1.0
    present_scale: float = 1.0
    present_shift: float = 0.0


class Description(msgspec.Struct, Generic[Settings], kw_only=True):
    format: int = FORMAT
    kind: str = "coi"
    config: Settings
    calibration: Calibration = Calibration()
    data: list[str] = []
    scores: dict[str, Any] = {}

    def add(self, data: str, scores: dict[str, Proportion]) -> None:
        """Adds what was just trained on to the card. Earlier scores no longer hold."""
        self.data.append(data)
        self.scores = msgspec.to_builtins(scores)


class Lineage(msgspec.Struct):
    """Hashes of the items and key groups that a model and its ancestors trained on."""

    items: set[str] = set()
    groups: set[str] = set()


class _Version(msgspec.Struct):
    format: int
    kind: str = "coi"


def _read(path: Path, kind: type[Part]) -> Part:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except OSError as error:
        raise ModelError(
            f"{path.parent} is not a model folder: cannot read {path.name} ({error.strerror})."
        ) from error
    except msgspec.DecodeError as error:
        raise ModelError(f"{path} is damaged: {error}.") from error


def read_description(folder: Path, kind: str | None = None) -> Description[Any]:
    found = _read(folder / DESCRIPTION, _Version)
    if found.format > FORMAT:
        raise ModelError(
            f"The model in {folder} has format {found.format}, and this Keycell reads up to "
            f"{FORMAT}. Upgrade Keycell."
        )
    if found.kind not in ([kind] if kind else PURPOSES):
        raise ModelError(f"The model in {folder} is for `{found.kind}` tasks, not these.")
    if found.kind == "coi":
        return _read(folder / DESCRIPTION, Description[Config])
    return _read(folder / DESCRIPTION, Description[MarkerConfig])


def read_lineage(folder: Path) -> Lineage:
    return _read(folder / LINEAGE, Lineage)


def card(description: Description[Any], lineage: Lineage) -> str:
    config = description.config
    lines = [
        "# A Keycell model",
        "",
        f"{PURPOSES[description.kind]}. Preset `{config.preset}`, "
        f"on the encoder `{config.encoder}`.",
        "",
        "## Training data",
        "",
        *(f"- {source}" for source in description.data),
        "",
        f"`{LINEAGE}` lists hashes of its {len(lineage.items):,} training items"
        + (f" and {len(lineage.groups):,} key groups." if lineage.groups else "."),
    ]
    shares = {name: s for name, s in description.scores.items() if s["value"] is not None}
    if shares:
        lines += ["", "## Scores on held-out labels", "", "| | n | Score | 95% interval |"]
        lines += ["|---|---|---|---|"]
        lines += [
            f"| {name} | {s['n']:,} | {s['value']:.3f} | {s['low']:.3f} to {s['high']:.3f} |"
            for name, s in shares.items()
        ]
    return "\n".join(lines) + "\n"


def write(folder: Path, description: Description[Any], lineage: Lineage, weights: bytes) -> None:
    """The folder appears whole or not at all."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".saving-") as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        (draft / WEIGHTS).write_bytes(weights)
        described = msgspec.json.format(msgspec.json.encode(description))
        (draft / DESCRIPTION).write_bytes(described + b"\n")
        (draft / LINEAGE).write_bytes(msgspec.json.encode(lineage, order="sorted"))
        (draft / CARD).write_text(card(description, lineage), "utf-8")
        draft.rename(folder)
