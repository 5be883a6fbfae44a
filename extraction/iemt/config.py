"""What a model is, and how it is trained."""

from typing import Annotated, Literal

import msgspec

Preset = Literal["default", "paper"]
Size = Annotated[int, msgspec.Meta(ge=1, le=4096)]


class Config(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    preset: Preset = "default"
    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    tune_encoder: bool = False
    width: Size = 64
    depth: Annotated[int, msgspec.Meta(ge=1, le=48)] = 3
    # The paper's ablations, and one of ours.
    mask: bool = False
    positions: bool = True
    row_column_loss: float = 0.1
    match_features: bool = True
    batch_size: Size = 32
    learning_rate: float = 3e-3


PRESETS: dict[str, Config] = {
    "default": Config(),
    "paper": Config(
        preset="paper",
        encoder="google-bert/bert-base-chinese",
        width=512,
        depth=6,
        mask=True,
        match_features=False,
        batch_size=16,
        learning_rate=1e-4,
    ),
}
