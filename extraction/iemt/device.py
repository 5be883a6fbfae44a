"""Where models run, at what precision, and how much fits at once."""

import os
from contextlib import AbstractContextManager
from functools import cache

import torch

CPU_BATCH_BYTES = 500_000_000


@cache
def best_device() -> torch.device:
    return torch.device(
        os.environ.get("KEYCELL_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
    )


@cache
def has_fast_bfloat16() -> bool:
    if best_device().type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return best_device().type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(enabled: bool = True) -> AbstractContextManager[object]:
    """bfloat16 where the hardware has it. It keeps float32's range, so needs no loss scaling."""
    return torch.autocast(best_device().type, torch.bfloat16, enabled and has_fast_bfloat16())


def batch_bytes() -> int:
    """Memory that one pass may fill with activations."""
    if best_device().type == "cuda":
        return torch.cuda.get_device_properties(best_device()).total_memory // 4
    return CPU_BATCH_BYTES
