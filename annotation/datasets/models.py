from django.db import models
from django.utils.translation import gettext_lazy as _

from annotation.projects.models import Project


class Method(models.TextChoices):
    ZERO_SHOT = "zero-shot", _("Zero-shot: test keys are never trained on")
    NON_ZERO_SHOT = "non-zero-shot", _("Non-zero-shot: the same keys, on other tables")
    DOCUMENT = "document", _("Document: test documents are never trained on")
    RETRAINING = "retraining", _("Retraining: documents and keys are both held out")


EXPORT_METHODS = [choice for choice in Method.choices if choice[0] != Method.RETRAINING]


class Side(models.Model):
    """Where a split method has put a key group, a table or a document, for good."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    method = models.CharField(max_length=20, choices=Method)
    scope = models.CharField(max_length=32, blank=True)
    unit = models.CharField(max_length=32)
    split = models.CharField(max_length=5)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "method", "scope", "unit"], name="one_side")
        ]


class Snapshot(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="snapshots")
    name = models.CharField(max_length=200)
    method = models.CharField(max_length=20, choices=Method)
    seed = models.PositiveIntegerField()
    content_hash = models.CharField(max_length=64)
    counts = models.JSONField()
    # Its label records, as gzipped JSON Lines. Nothing that happens later can reach them.
    labels = models.FileField(upload_to="snapshots")
    export = models.FileField(upload_to="exports", blank=True)
    created = models.DateTimeField(auto_now_add=True)
