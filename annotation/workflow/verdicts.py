"""How a label stands against its task's decision, stored so that reports are one quick count."""

from annotation.workflow.kinds import KINDS, Answer
from annotation.workflow.models import Slot, Task

PENDING = "pending"


def verdict_for(task: Task, slot: Slot, answer: Answer, truth: Answer) -> str:
    """What was on screen (`blind`, a `good` or a `bad` suggestion, `gold`), and how it went."""
    kind = KINDS[task.kind]
    outcome = "right" if kind.same(answer, truth) else "wrong"
    if slot.shown is None:
        return f"{'gold' if slot.reason == 'gold' else 'blind'}:{outcome}"
    shown = kind.suggested(slot.shown.answers, slot.shown.present)
    if kind.same(shown, truth):
        return f"good:{outcome}"
    return "bad:followed" if outcome == "wrong" and kind.same(answer, shown) else f"bad:{outcome}"
