"""Replays U4's training labels through the real ranking and training code, and scores on valid."""

import random
import sys
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from benchmarks import measures
from benchmarks.data import load
from benchmarks.recipe import labelled
from benchmarks.variants import variant
from extraction import certification
from extraction.iemt.evaluation import evaluate
from extraction.iemt.examples import Example
from extraction.iemt.model import Model
from extraction.iemt.scorer import Pair
from extraction.iemt.search import combine
from extraction.iemt.training import schedule_for, train
from extraction.ranking import margin, uncertainty_order

RETRAIN_AT = (200, 450, 700, 1000, 2000)
SEEDS = (0, 1, 2)
SAMPLE, PRECISION = 1500, 0.99
DOCUMENT_TASKS = 3500  # Searching a whole report costs fifteen times as much.
PLOT = Path(__file__).parents[1] / "docs" / "images" / "learning.svg"


def _least_sure(model: Model, pool: list[Example]) -> list[Example]:
    readings = model.read([Pair(example.table, example.key) for example in pool])
    findings = (combine([e.table], [reading]) for e, reading in zip(pool, readings, strict=True))
    margins = [margin(finding.rivals) for finding in findings]
    order = uncertainty_order(margins, [e.group for e in pool], [e.table for e in pool])
    model.scorer.release()
    return [pool[index] for index in order]


def _replay(seed: int, by_uncertainty: bool) -> tuple[list[float], Model, list[Example]]:
    """The accuracy at each point, from zero labels; the last model; and the tasks left."""
    pool, valid = (
        random.Random(seed).sample(labelled("u4"), len(labelled("u4"))),
        load("u4", "valid"),
    )
    model, known = variant("no u4"), list[Example]()
    curve = [measures.table_given(model, valid.examples).value or 0]
    for count in RETRAIN_AT:
        pool = _least_sure(model, pool) if by_uncertainty else pool
        known, pool = known + pool[: count - len(known)], pool[count - len(known) :]
        model = variant("no u4")
        train(model, known, replace(schedule_for(model, known), seed=seed))
        curve.append(measures.table_given(model, valid.examples).value or 0)
    print(f"seed {seed}, {'default' if by_uncertainty else 'random'}: {curve}", file=sys.stderr)
    return curve, model, pool


def _auto_accept(tasks: list[tuple[float, bool]], seed: int) -> dict[str, Any]:
    """Certifies on a sample, then measures on the tasks outside it."""
    eligible = [i for i, (confidence, _) in enumerate(tasks) if confidence >= certification.FLOOR]
    chosen = set(random.Random(seed).sample(eligible, min(SAMPLE, len(eligible))))
    sample = [tasks[index] for index in chosen]
    thresholds = certification.thresholds_for([confidence for confidence, _ in sample], PRECISION)
    threshold = certification.certify(sample, thresholds, PRECISION).threshold
    rest = [task for index, task in enumerate(tasks) if index not in chosen]
    taken = [right for confidence, right in rest if threshold and confidence >= threshold]
    return {
        "share": round(len(taken) / len(rest), 3),
        "precision": round(mean(taken), 4) if taken else None,
    }


def _plot(curves: dict[str, list[list[float]]]) -> None:
    low = min(min(curve) for own in curves.values() for curve in own) // 0.05 * 0.05
    xs = [60 + count / RETRAIN_AT[-1] * 470 for count in (0, *RETRAIN_AT)]

    def y(accuracy: float) -> float:
        return 250 - (accuracy - low) / (1 - low) * 230

    def points(values: np.ndarray) -> list[str]:
        return [f"{x:.0f},{y(value):.0f}" for x, value in zip(xs, values, strict=True)]

    parts = ['<rect width="560" height="300" fill="#fff"/><text x="270" y="290">labels</text>']
    for level in np.arange(low, 1.001, 0.05):
        parts.append(f'<path d="M60 {y(level):.0f}H530" stroke="#ddd"/>')
        parts.append(f'<text x="25" y="{y(level) + 4:.0f}">{level:.2f}</text>')
    parts += [
        f'<text x="{x - 10:.0f}" y="268">{n}</text>'
        for x, n in zip(xs, (0, *RETRAIN_AT), strict=True)
    ]
    for row, ((name, own), colour) in enumerate(
        zip(curves.items(), ("#1f5fd0", "#9a5500"), strict=True)
    ):
        band = points(np.min(own, 0)) + points(np.max(own, 0))[::-1]
        parts.append(f'<polygon points="{" ".join(band)}" fill="{colour}" opacity=".2"/>')
        line = " ".join(points(np.mean(own, 0)))
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<text x="420" y="{205 + 18 * row}" fill="{colour}">{name} order</text>')
    head = 'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 560 300" font-family="sans-serif"'
    PLOT.parent.mkdir(parents=True, exist_ok=True)
    PLOT.write_text(f'<svg {head} font-size="12">\n' + "\n".join(parts) + "\n</svg>\n")


def run() -> dict[str, Any]:
    curves: dict[str, list[list[float]]] = {"default": [], "random": []}
    accepted = []
    for seed in SEEDS:
        curves["random"].append(_replay(seed, by_uncertainty=False)[0])
        curve, model, pool = _replay(seed, by_uncertainty=True)
        curves["default"].append(curve)
        accepted.append(
            _auto_accept([(o.confidence, o.right) for o in evaluate(model, pool)], seed)
        )
    searched = random.Random(0).sample(pool, DOCUMENT_TASKS)
    found = measures.in_documents(model, searched, load("u4", "train").tables.values())
    in_documents = _auto_accept([(c.confidence, measures.is_right(c, e)) for e, c in found], 0)
    _plot(curves)
    default, goal = np.mean(curves["default"], 0), np.mean(curves["random"], 0)[-1]
    reached = (
        count for count, value in zip((0, *RETRAIN_AT), default, strict=True) if value >= goal
    )
    precisions = [seed["precision"] for seed in accepted if seed["precision"]]
    return {
        "labels_to_match": next(reached, None),
        "auto_share": round(mean(seed["share"] for seed in accepted), 3),
        "auto_precision": round(mean(precisions), 4) if precisions else None,
        "auto_by_seed": accepted,
        "auto_document_given": in_documents,
        "labels": [0, *RETRAIN_AT],
        "curves": curves,
    }
