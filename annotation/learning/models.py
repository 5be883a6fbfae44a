from django.db import models
from django.utils.translation import gettext_lazy as _

from annotation.projects.models import Project
from annotation.workflow.models import Task, TaskKind


class Source(models.TextChoices):
    STARTER = "starter", _("Starter")
    PRETRAINED = "pretrained", _("Pre-trained")
    TRAINED = "trained", _("Retrained")
    UPLOADED = "uploaded", _("Uploaded")


class ModelVersion(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=TaskKind, default=TaskKind.COI)
    is_active = models.BooleanField(default=False)
    source = models.CharField(max_length=20, choices=Source)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    snapshot = models.ForeignKey("annotation.Snapshot", models.PROTECT, null=True, related_name="+")
    # The model folder, zipped. The starter's is in the package.
    file = models.FileField(upload_to="models", blank=True)
    report = models.JSONField(default=dict)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="version_number"),
            models.UniqueConstraint(
                fields=["project", "kind"], condition=models.Q(is_active=True), name="one_active"
            ),
        ]

    def __str__(self) -> str:
        return f"v{self.number}"


class Suggestion(models.Model):
    """A model version's best few answers to a task. Never a label."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="suggestions")
    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+", db_index=False)
    # Best first, each {table, cell, confidence, text, value}; or one {marks}.
    answers = models.JSONField()
    tables = models.JSONField()
    confidence = models.FloatField()
    present = models.FloatField()
    margin = models.FloatField()
    created = models.DateTimeField(auto_now_add=True)


class PolicyState(models.TextChoices):
    CERTIFYING = "certifying", _("Being certified")
    ACTIVE = "active", _("On")
    SUSPENDED = "suspended", _("Suspended")
    OFF = "off", _("Off")


class AutoAccept(models.Model):
    """One attempt to certify one model version at one precision. The latest is in force."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="policies")
    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+")
    precision = models.FloatField()
    state = models.CharField(max_length=12, choices=PolicyState, default=PolicyState.CERTIFYING)
    # Fixed before any label is seen, strictest first.
    thresholds = models.JSONField()
    threshold = models.FloatField(null=True)
    reason = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)


class Sample(models.Model):
    """A task that is labelled blind to test a policy: before it is on, or as its audit."""

    policy = models.ForeignKey(AutoAccept, models.CASCADE, related_name="samples")
    task = models.ForeignKey(Task, models.CASCADE, related_name="samples")
    confidence = models.FloatField()
    is_audit = models.BooleanField(default=False)
