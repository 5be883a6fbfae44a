"""`make bench NAME=…`: runs one benchmark, and prints its figures last as one line of JSON."""

import sys
from importlib import import_module

import msgspec

NAMES = (
    "model",
    "workbench",
    "documents",
    "learning",
    "scan",
    "marking",
    "baselines",
    "wide",
    "commands",
)

if len(sys.argv) != 2 or sys.argv[1] not in NAMES:
    sys.exit(f"usage: make bench NAME={'|'.join(NAMES)}")
print(msgspec.json.encode(import_module(f"benchmarks.{sys.argv[1]}").run()).decode())
