"""What a model of roles or links is."""

from typing import Annotated, Literal

import msgspec

from extraction.iemt.config import Config, Size

ROLES = {"roles": ("metadata", "header", "attribute", "data"), "links": ("name", "value")}
Preset = Literal["default", "paper", "nearest", "similar"]


class MarkerConfig(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    preset: Preset = "default"
    encoder: str = Config().encoder
    width: Size = 64
    depth: Annotated[int, msgspec.Meta(ge=1, le=48)] = 3
    epochs: Size = 16
    # The `paper` preset's further masked-language-model training, before it learns roles.
    masked_epochs: Annotated[int, msgspec.Meta(ge=0)] = 0
    batch_size: Size = 16
    learning_rate: float = 4e-3


PRESETS = {
    "roles": {
        "default": MarkerConfig(),
        "paper": MarkerConfig(
            preset="paper",
            encoder="google-bert/bert-base-multilingual-cased",
            epochs=20,
            batch_size=32,
            learning_rate=2e-5,
        ),
    },
    "links": {
        "default": MarkerConfig(width=48, depth=2, epochs=5),
        "nearest": MarkerConfig(preset="nearest"),
        "similar": MarkerConfig(preset="similar", epochs=4, learning_rate=2e-5),
    },
}
