from django.db import models
from django.utils.translation import gettext_lazy as _

from annotation.projects.models import Member, Project


class JobKind(models.TextChoices):
    IMPORT = "import", _("Import")
    SCAN = "scan", _("Scan")
    EXPORT = "export", _("Export")
    TRAIN = "train", _("Training")
    PRETRAIN = "pretrain", _("Pre-training")
    PREVIEW = "preview", _("Preview")
    EXPLAIN = "explain", _("Explanation")
    SUGGEST = "suggest", _("Suggestion")
    OPINION = "opinion", _("Second opinion")


# Three queues, so that nothing waits behind training.
QUEUES = {
    "interactive": (JobKind.PREVIEW, JobKind.EXPLAIN, JobKind.SUGGEST, JobKind.OPINION),
    "batch": (JobKind.IMPORT, JobKind.SCAN, JobKind.EXPORT),
    "train": (JobKind.TRAIN, JobKind.PRETRAIN),
}


class JobState(models.TextChoices):
    QUEUED = "queued", _("Waiting")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


UNFINISHED = (JobState.QUEUED, JobState.RUNNING)


class Job(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="jobs")
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=10, choices=JobKind)
    params = models.JSONField(default=dict)
    state = models.CharField(
        max_length=10, choices=JobState, default=JobState.QUEUED, db_index=True
    )
    stage = models.TextField(blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    cancel_requested = models.BooleanField(default=False)
    # Only the worker that holds this token may write to the job.
    token = models.CharField(max_length=32, blank=True)
    deaths = models.PositiveSmallIntegerField(default=0)
    resends = models.PositiveSmallIntegerField(default=0)
    # When the sweeper steps in: a running job's lease ends, or a waiting one is sent again.
    deadline = models.DateTimeField()
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    @property
    def queue(self) -> str:
        return next(name for name, kinds in QUEUES.items() if self.kind in kinds)

    @property
    def is_unfinished(self) -> bool:
        return self.state in UNFINISHED

    @property
    def can_retry(self) -> bool:
        return self.state in (JobState.FAILED, JobState.CANCELLED)


class Worker(models.Model):
    """A worker's last sign of life."""

    name = models.CharField(max_length=300, unique=True)
    queues = models.JSONField()
    seen = models.DateTimeField()
