"""Rebuilds the starter models that ship in the package: `make starter`, or with KINDS=roles."""

import shutil
import sys

from benchmarks import ufo
from benchmarks.data import SETS, in_calibration_slice, load
from benchmarks.measures import table_given
from benchmarks.recipe import Recipe, build, labelled
from extraction.folder import STARTERS
from extraction.iemt.evaluation import calibrate
from extraction.marking.config import PRESETS
from extraction.marking.model import MarkingModel
from extraction.progress import PrintedProgress
from extraction.stored import Stored

SOURCES = [
    "NTCIR-18 U4, training part: Japanese annual securities reports from EDINET, labelled by the "
    "U4 organisers (no licence stated)",
    "IM-TQA, training part, in Chinese and English (Zheng et al., ACL 2023; C-UDA 1.0)",
    "TAT-QA's look-up questions (Zhu et al., ACL 2021; CC BY 4.0)",
    "Wikipedia tables and infobox triples, by Wikipedia's contributors, through "
    "WikiTableQuestions (CC BY-SA 4.0)",
    "Keys that Keycell made from the headers of those sets' training tables",
]


UFO_SOURCES = {
    "roles": "NTCIR-17 UFO Table Data Extraction, training part",
    "links": "NTCIR-17 UFO Text-to-Table Relationship Extraction, training part",
}


def _marking(kind: str) -> Stored:
    """It learns from every company, so its scores are the cross-validation's, in docs/."""
    model = MarkingModel.untrained(kind, PRESETS[kind]["default"])
    model.train(ufo.labelled(kind), PrintedProgress(60))
    credit = "Japanese annual securities reports from EDINET, labelled by the UFO organisers"
    model.description.add(f"{UFO_SOURCES[kind]}: {credit} (no licence stated)", {})
    return model


def _values() -> Stored:
    model = build(Recipe(allows=lambda example: not in_calibration_slice(example.table)))
    calibrate(model, [e for e in labelled("u4") if in_calibration_slice(e.table)])
    scores = {f"{name}, valid": table_given(model, load(name, "valid").examples) for name in SETS}
    for source in SOURCES:
        model.description.add(source, scores)
    return model


def main() -> None:
    for kind in sys.argv[1:] or STARTERS:
        model = _values() if kind == "coi" else _marking(kind)
        shutil.rmtree(STARTERS[kind], ignore_errors=True)
        model.save(STARTERS[kind])


if __name__ == "__main__":
    main()
