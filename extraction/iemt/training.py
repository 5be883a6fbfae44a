"""The training loop, for both presets and for pre-training and fine-tuning alike."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch

from extraction.errors import InputError
from extraction.iemt.examples import Example
from extraction.iemt.model import Model
from extraction.iemt.negatives import negatives_for, with_absent_tables
from extraction.iemt.scorer import Pair, Scorer
from extraction.progress import Progress, silent
from extraction.tables import Position, Table
from extraction.text import short_hash

CHECKPOINT_SECONDS = 60
# With fewer labels, or a smaller share of them wrong, a trained model takes smaller steps, so that
# it keeps what it knows.
LABELS_FOR_FULL_STEPS, ERRORS_FOR_FULL_STEPS = 700, 0.2

Item = tuple[Pair, tuple[Position, ...]]


@dataclass(frozen=True, kw_only=True)
class Schedule:
    epochs: int = 2
    seed: int = 0
    # The share of examples that are also shown with a table that lacks the key, in each epoch.
    absent_share: float = 0.55
    rate_scale: float = 1.0
    checkpoint: Path | None = None


def schedule_for(
    model: Model, examples: Sequence[Example], progress: Progress = silent
) -> Schedule:
    """Minutes on a CPU for any number of labels."""
    labels = max(len(examples), 1)
    if not model.lineage.items:
        return Schedule(epochs=min(30, max(4, 20_000 // labels)))
    answered = [example for example in examples if example.cells]
    sample = random.Random(0).sample(answered, min(len(answered), LABELS_FOR_FULL_STEPS))
    readings = model.read([Pair(example.table, example.key) for example in sample], progress)
    wrong = sum(
        r.best(1)[0][0].position not in e.cells for e, r in zip(sample, readings, strict=True)
    )
    need = min(1, max(0.1, wrong / max(len(sample), 1) / ERRORS_FOR_FULL_STEPS))
    return Schedule(
        epochs=min(10, max(1, 11_000 // labels)),
        rate_scale=need * min(1, math.sqrt(labels / LABELS_FOR_FULL_STEPS)),
    )


def _batches(scorer: Scorer, examples: Sequence[Example], schedule: Schedule) -> list[list[Item]]:
    """The whole run's batches, fixed by the seed, so that a resumed run sees the same ones."""
    rng = random.Random(schedule.seed)
    negatives: list[list[Table]] = (
        negatives_for(examples, rng) if schedule.absent_share else [[]] * len(examples)
    )
    size, batches = scorer.config.batch_size, []
    for _ in range(schedule.epochs):
        items: list[Item] = [(Pair(e.table, e.key), e.cells) for e in examples]
        for example, tables in zip(examples, negatives, strict=True):
            if tables and rng.random() < schedule.absent_share:
                # The likeliest tables come first, and are drawn most often.
                table = tables[int(len(tables) * rng.random() ** 1.5)]
                items.append((Pair(table, example.key), ()))
        rng.shuffle(items)
        epoch = []
        # Sorting within a window keeps padding low and batches varied.
        for start in range(0, len(items), 24 * size):
            window = sorted(items[start : start + 24 * size], key=lambda i: scorer.bytes_for(i[0]))
            epoch += [window[i : i + size] for i in range(0, len(window), size)]
        rng.shuffle(epoch)
        batches += epoch
    return batches


class _Checkpoint:
    """Weights and optimiser state, valid only for the run that `run` names."""

    def __init__(
        self, path: Path | None, run: str, scorer: Scorer, optimiser: torch.optim.Optimizer
    ) -> None:
        self.path, self.run, self.scorer, self.optimiser = path, run, scorer, optimiser
        self._saved = time.monotonic()

    def resume(self) -> int:
        """The number of steps already taken."""
        if not (self.path and self.path.exists()):
            return 0
        saved = safetensors.torch.load_file(self.path)
        if self.run not in saved:
            return 0
        self.scorer.load_state_dict({name: saved[name] for name in self.scorer.state_dict()})
        state: dict[int, dict[str, torch.Tensor]] = {}
        for name, tensor in saved.items():
            if name.startswith("optimiser/"):
                _, index, part = name.split("/")
                state.setdefault(int(index), {})[part] = tensor
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})
        return int(saved[self.run])

    def save_if_due(self, steps: int) -> None:
        if not self.path or time.monotonic() - self._saved < CHECKPOINT_SECONDS:
            return
        tensors = {self.run: torch.tensor(steps), **self.scorer.state_dict()}
        for index, parts in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{index}/{part}": tensor for part, tensor in parts.items()}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_name(f"{self.path.name}.draft")
        safetensors.torch.save_file(tensors, draft)
        draft.replace(self.path)
        self._saved = time.monotonic()


def _backward(scorer: Scorer, batch: list[Item]) -> float:
    """A batch that is too large for memory is taken in several passes."""
    total = 0.0
    for group in scorer.passes([pair for pair, _ in batch], len(batch)):
        pairs, answers = zip(*(batch[index] for index in group), strict=True)
        loss = scorer.loss(pairs, answers) / scorer.config.batch_size
        loss.backward()
        total += loss.item()
    return total


def train(
    model: Model,
    examples: Sequence[Example],
    schedule: Schedule,
    progress: Progress = silent,
    on_loss: Callable[[float], None] = lambda loss: None,
) -> None:
    """Changes the model in place."""
    if not examples:
        raise InputError("There are no labels to train on.")
    scorer, config = model.scorer, model.description.config
    batches = _batches(scorer, examples, schedule)
    scorer.prepare([pair for batch in batches for pair, _ in batch], progress)
    optimiser = torch.optim.Adam(scorer.parameters(), fused=True)
    answers = (f"{example.item_hash}{example.cells}" for example in examples)
    run = short_hash(repr((model.description, schedule)), *answers)
    checkpoint = _Checkpoint(schedule.checkpoint, run, scorer, optimiser)
    for step in range(checkpoint.resume(), len(batches)):
        progress("Training", step, len(batches))
        scorer.train()  # A callback may have scored the model.
        torch.manual_seed(schedule.seed * 1_000_003 + step)
        done = (step + 0.5) / len(batches)
        # The paper's rate is constant; ours warms up, then falls to zero.
        shape = 1 if config.preset == "paper" else min(done / 0.05, (1 - done) / 0.95)
        optimiser.param_groups[0]["lr"] = config.learning_rate * schedule.rate_scale * shape
        optimiser.zero_grad()
        on_loss(_backward(scorer, batches[step]))
        if config.preset != "paper":
            torch.nn.utils.clip_grad_norm_(scorer.parameters(), 1.0)
        optimiser.step()
        checkpoint.save_if_due(step + 1)
    scorer.eval()
    scorer.zero_grad()
    scorer.release()
    model.lineage.items.update(example.item_hash for example in examples)
    model.lineage.groups.update(example.group_hash for example in examples)
    if schedule.checkpoint:
        schedule.checkpoint.unlink(missing_ok=True)


def pretraining_schedule(model: Model) -> Schedule:
    """Made-up keys are cruder than labels, so a trained model leans on them lightly."""
    return Schedule(epochs=1, absent_share=0.3, rate_scale=0.1 if model.lineage.items else 1)


def pretrain(
    model: Model,
    by_rule: dict[str, list[Example]],
    tables: Sequence[Table],
    schedule: Schedule,
    progress: Progress = silent,
    on_loss: Callable[[float], None] = lambda loss: None,
) -> None:
    examples = [example for found in by_rule.values() for example in found]
    if not examples:
        raise InputError("No triple matched, and no table has headers to make keys from.")
    train(model, with_absent_tables(examples, tables), schedule, progress, on_loss)
    counts = ", ".join(f"{len(found):,} {rule}" for rule, found in by_rule.items() if found)
    model.description.add(f"Pre-training on {counts}", {})
