"""Labelling, lists, import and export over HTTP, on SQLite and on PostgreSQL."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

WITH_SERVERS = Path(__file__).parents[1] / ".ci" / "with-servers"


def run() -> dict[str, Any]:
    command = [sys.executable, "-m", "benchmarks.workbench_site"]
    found = {
        name: json.loads(
            subprocess.run(
                [*prefix, *command], stdout=subprocess.PIPE, check=True
            ).stdout.splitlines()[-1]
        )
        for name, prefix in (("sqlite", []), ("postgresql", [str(WITH_SERVERS)]))
    }
    cases = [figures[size] for figures in found.values() for size in ("27000", "270000")]
    return {
        "cycle_ms": max(case["cycle_ms"] for case in cases),
        "labels_per_s": min(case["labels_per_s"] for case in cases),
        **found,
    }
