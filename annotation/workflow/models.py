from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.corpus.models import Document, Key, StoredTable
from annotation.projects.models import Member, Project
from extraction.exchange import Phrase


class State(models.TextChoices):
    OPEN = "open", _("Open")
    REVIEW = "review", _("In review")
    SETTLED = "settled", _("Settled")
    PAUSED = "paused", _("Paused")


class TaskKind(models.TextChoices):
    COI = "coi", _("Values")
    ROLES = "roles", _("Cell roles")
    LINKS = "links", _("Links")


def phrase_of(span: str, text: str) -> Phrase | None:
    if not span:
        return None
    passage, start, end = map(int, span.split(":"))
    return Phrase(passage, start, end, text)


class Task(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="tasks", db_index=False)
    kind = models.CharField(max_length=10, choices=TaskKind, default=TaskKind.COI)
    document = models.ForeignKey(Document, models.CASCADE, related_name="tasks")
    key = models.ForeignKey(Key, models.PROTECT, null=True, related_name="tasks", db_index=False)
    question = models.TextField()
    # A `links` task's phrase, as "passage:start:end" in code points. `question` quotes it.
    span = models.CharField(max_length=40, blank=True)
    # The table that it opens on. A pinned task is about that table alone.
    table = models.ForeignKey(StoredTable, models.CASCADE, null=True, related_name="tasks")
    pinned = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    round = models.PositiveSmallIntegerField(default=1)
    flagged = models.BooleanField(default=False)
    gold = models.BooleanField(default=False)
    decision = models.ForeignKey(
        "Decision", models.PROTECT, null=True, related_name="+", db_index=False
    )
    suggestion = models.ForeignKey(
        "annotation.Suggestion", models.DO_NOTHING, null=True, related_name="+"
    )
    # The number of the model version that made the suggestion, and whether it proved right.
    scanned_with = models.PositiveIntegerField(null=True)
    hit = models.BooleanField(null=True)
    # The one person who is shown the suggestion while labelling.
    anchor = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", db_index=False)

    # The queue's order, kept on the row so that one index serves it.
    draw = models.FloatField()
    audit = models.BooleanField(default=False)
    blind = models.BooleanField(default=False)  # Sampled to test auto-accept.
    labelled = models.PositiveSmallIntegerField(default=0)
    first_labeller = models.BigIntegerField(default=0)
    priority = models.SmallIntegerField(default=0)
    rank = models.FloatField()
    # How the last full round's labels fell into equal answers; see `extraction.agreement`.
    pattern = models.CharField(max_length=20, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["document", "key"], condition=Q(pinned=False), name="one_task_a_document"
            ),
            models.UniqueConstraint(
                fields=["table", "key"], condition=Q(pinned=True), name="one_task_a_table"
            ),
            models.UniqueConstraint(fields=["table"], condition=Q(kind="roles"), name="one_roles"),
            models.UniqueConstraint(
                fields=["document", "span"], condition=Q(kind="links"), name="one_task_a_phrase"
            ),
        ]
        indexes = [
            models.Index(
                "project", "kind", "audit", F("labelled").desc(), F("priority").desc(), "rank",
                "first_labeller", name="task_queue", condition=Q(state="open"),
            ),
            models.Index(fields=["project", "state"], name="task_state"),
            models.Index(fields=["key", "pattern"], name="task_tally"),
            models.Index(fields=["project", "scanned_with", "audit", "hit"], name="task_hits"),
            models.Index(fields=["project"], name="task_gold", condition=Q(gold=True)),
        ]  # fmt: skip

    @property
    def screen(self) -> str:
        """The name of the page that it is labelled on."""
        return "workbench" if self.kind == TaskKind.COI else self.kind

    @property
    def place(self) -> list[int]:
        return [int(part) for part in self.span.split(":")]

    @property
    def phrase(self) -> Phrase | None:
        return phrase_of(self.span, self.question)


class Slot(models.Model):
    """One person's place in one round of a task: first a lease, then a label.

    Without a number it does not count: its lease was lost or skipped, or it checks a gold task.
    """

    task = models.ForeignKey(Task, models.CASCADE, related_name="slots", db_index=False)
    round = models.PositiveSmallIntegerField()
    number = models.PositiveSmallIntegerField(null=True)
    member = models.ForeignKey(Member, models.PROTECT, related_name="slots", db_index=False)
    reason = models.CharField(max_length=20)
    expires = models.DateTimeField(null=True)
    skipped = models.BooleanField(default=False)
    # The suggestion that was on screen, if any.
    shown = models.ForeignKey(
        "annotation.Suggestion", models.DO_NOTHING, null=True, related_name="+"
    )
    label = models.ForeignKey("Label", models.PROTECT, null=True, related_name="+", db_index=False)
    labelled_at = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)
    # How the label stands against the task's decision; see `workflow.verdicts`.
    verdict = models.CharField(max_length=20, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "round", "number"], name="one_label_a_slot"),
            models.UniqueConstraint(fields=["task", "round", "member"], name="one_slot_a_person"),
        ]
        indexes = [
            models.Index(
                fields=["member", "expires"], name="slot_lease", condition=Q(expires__isnull=False)
            ),
            models.Index(fields=["member", "labelled_at"], name="slot_recent"),
            models.Index(fields=["member", "verdict", "seconds"], name="slot_tally"),
        ]


class Label(models.Model):
    """Never changed: a revision is a new row, and an undo is a row with no answer."""

    slot = models.ForeignKey(Slot, models.PROTECT, related_name="revisions")
    answer = models.JSONField(null=True)
    seconds = models.FloatField(default=0)
    created = models.DateTimeField(default=timezone.now)


class Origin(models.TextChoices):
    AGREEMENT = "agreement", _("Agreement")
    ADJUDICATION = "adjudication", _("Senior's decision")
    IMPORT = "import", _("Imported")
    AUTO = "auto-accept", _("Auto-accepted")


class Decision(models.Model):
    """Never changed: it is superseded when its task points to another, or to none."""

    task = models.ForeignKey(Task, models.PROTECT, related_name="decisions")
    round = models.PositiveSmallIntegerField()
    origin = models.CharField(max_length=20, choices=Origin)
    answer = models.JSONField()
    text = models.TextField(blank=True)
    value = models.TextField(null=True)  # noqa: DJ001 (None is "no value", or an ambiguous one.)
    value_corrected = models.BooleanField(default=False)
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", db_index=False)
    note = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)


class Sighting(models.Model):
    """A person saw the model's answer to an open task, outside the workbench."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "member"], name="one_sighting")]
