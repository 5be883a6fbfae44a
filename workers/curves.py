"""A training job's live curves."""

from collections.abc import Callable

from workers.run import Run

POINTS = 20


class Curves:
    """Adds the loss, and the accuracy on a few validation labels, to the job as it trains."""

    def __init__(self, run: Run, accuracy: Callable[[], float | None]) -> None:
        self.run, self.accuracy = run, accuracy
        self.losses: list[float] = []
        self.points = run.result.setdefault("curve", [])

    def progress(self, stage: str, done: int, total: int) -> None:
        if stage == "Training" and len(self.losses) >= max(1, total // POINTS):
            loss = round(sum(self.losses) / len(self.losses), 4)
            self.points[:] = [point for point in self.points if point["step"] < done]
            self.points.append({"step": done, "loss": loss, "accuracy": self.accuracy()})
            self.losses.clear()
        self.run.progress(stage, done, total)
