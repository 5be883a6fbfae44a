"""Rebuilds the starter model that ships in the package: `make starter`."""

import shutil

from benchmarks.data import SETS, in_calibration_slice, load
from benchmarks.measures import table_given
from benchmarks.recipe import Recipe, build, labelled
from extraction.iemt.evaluation import calibrate
from extraction.iemt.folder import STARTER

SOURCES = [
    "NTCIR-18 U4, training part: Japanese annual securities reports from EDINET, labelled by the "
    "U4 organisers (no licence stated)",
    "IM-TQA, training part, in Chinese and English (Zheng et al., ACL 2023; C-UDA 1.0)",
    "TAT-QA's look-up questions (Zhu et al., ACL 2021; CC BY 4.0)",
    "Wikipedia tables and infobox triples, by Wikipedia's contributors, through "
    "WikiTableQuestions (CC BY-SA 4.0)",
    "Keys that Keycell made from the headers of those sets' training tables",
]


def main() -> None:
    model = build(Recipe(allows=lambda example: not in_calibration_slice(example.table)))
    calibrate(model, [e for e in labelled("u4") if in_calibration_slice(e.table)])
    scores = {f"{name}, valid": table_given(model, load(name, "valid").examples) for name in SETS}
    for source in SOURCES:
        model.describe(source, scores)
    shutil.rmtree(STARTER, ignore_errors=True)
    model.save(STARTER)


if __name__ == "__main__":
    main()
