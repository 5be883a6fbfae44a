"""Auto-accept: certified on a fresh blind sample, then audited for as long as it is on."""

import random
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotation.corpus.tables import chunks
from annotation.jobs.services import is_scanning, start_scan
from annotation.learning.models import AutoAccept, PolicyState, Sample
from annotation.learning.selectors import active_version
from annotation.projects.activity import log
from annotation.projects.models import Member, Project
from annotation.workflow import rounds
from annotation.workflow.models import Origin, State, Task
from extraction import certification
from extraction.errors import InputError

LEAST_PRECISION, MOST_PRECISION = Decimal("0.8"), Decimal("0.999")
SAMPLE_PRIORITY = 30_000
AUDIT_SHARE = 0.05
IN_FORCE = (PolicyState.CERTIFYING, PolicyState.ACTIVE)


def current_policy(project: Project) -> AutoAccept | None:
    return project.policies.select_related("version").order_by("pk").last()


def _untouched(project: Project, number: int, threshold: float) -> QuerySet[Task]:
    """Open tasks that this model version would accept, and that nobody has been served."""
    return project.tasks.filter(
        state=State.OPEN, audit=False, blind=False, round=1, slots=None, scanned_with=number,
        suggestion__confidence__gte=threshold,
    )  # fmt: skip


def _sample(policy: AutoAccept, chosen: list[tuple[int, float]], is_audit: bool) -> None:
    for chunk in chunks(chosen):
        tasks = Task.objects.filter(pk__in=[pk for pk, _confidence in chunk])
        tasks.update(blind=True, priority=SAMPLE_PRIORITY, rank=F("draw"))
        Sample.objects.bulk_create(
            Sample(policy=policy, task_id=pk, confidence=confidence, is_audit=is_audit)
            for pk, confidence in chunk
        )


def _stop(policy: AutoAccept, state: str, reason: str) -> None:
    policy.state, policy.reason = state, reason
    policy.save(update_fields=["state", "reason"])
    unserved = Task.objects.filter(samples__policy=policy, state=State.OPEN, slots=None)
    Task.objects.filter(pk__in=unserved.values("pk")).update(blind=False, priority=0)


def suspend(project: Project, reason: str) -> None:
    for policy in project.policies.filter(state__in=IN_FORCE):
        _stop(policy, PolicyState.SUSPENDED, reason)


@transaction.atomic
def start(*, admin: Member, precision: float, sample_size: int) -> AutoAccept:
    project = Project.objects.select_for_update(no_key=True).get(pk=admin.project_id)
    version = active_version(project)
    if is_scanning(project.pk):
        raise InputError(_("Wait until the scan has finished."))
    suspend(project, gettext_noop("It was replaced."))
    found = _untouched(project, version.number, certification.FLOOR)
    population = list(found.values_list("pk", "suggestion__confidence"))
    needed, size = certification.labels_needed(precision), min(sample_size, len(population))
    if size < needed:
        raise InputError(
            _("That precision takes a sample of at least %(needed)s tasks. This one has %(size)s.")
            % {"needed": needed, "size": size}
        )
    chosen = random.SystemRandom().sample(population, size)
    thresholds = certification.thresholds_for([confidence for _pk, confidence in chosen], precision)
    policy = project.policies.create(version=version, precision=precision, thresholds=thresholds)
    _sample(policy, chosen, is_audit=False)
    log(project.pk, admin, "changed auto-accept", f"{precision:.2%}, sample of {size}")
    return policy


def _outcomes(policy: AutoAccept, is_audit: bool) -> list[tuple[float, bool | None]]:
    return list(policy.samples.filter(is_audit=is_audit).values_list("confidence", "task__hit"))


def _verdict(policy: AutoAccept) -> certification.Verdict:
    return certification.certify(_outcomes(policy, False), policy.thresholds, policy.precision)


def _audit(policy: AutoAccept) -> tuple[int, int]:
    """Labels and errors."""
    outcomes = [right for _confidence, right in _outcomes(policy, True) if right is not None]
    return len(outcomes), outcomes.count(False)


@transaction.atomic
def review(policy: AutoAccept) -> None:
    """Moves a policy on as its sample is labelled."""
    policy = AutoAccept.objects.select_for_update(no_key=True).get(pk=policy.pk)
    if policy.state not in IN_FORCE:
        return
    verdict = _verdict(policy)
    if certification.is_refuted(*_audit(policy), policy.precision):
        _stop(policy, PolicyState.SUSPENDED, gettext_noop("Its audit found too many errors."))
    elif verdict.threshold is None and verdict.is_final:
        _stop(
            policy,
            PolicyState.SUSPENDED,
            gettext_noop("The sample has too many errors for this precision."),
        )
    elif verdict.threshold != policy.threshold:
        policy.threshold = verdict.threshold
        policy.state = PolicyState.ACTIVE if verdict.threshold else PolicyState.CERTIFYING
        policy.save(update_fields=["threshold", "state"])
        start_scan(policy.project)


@transaction.atomic
def accept_some(project: Project, count: int = 200) -> int:
    """The number of tasks that it dealt with; 0 when there are no more."""
    policy = (
        project.policies.select_for_update(no_key=True).filter(state=PolicyState.ACTIVE).first()
    )
    if policy is None or policy.threshold is None:
        return 0
    found = _untouched(project, policy.version.number, policy.threshold)
    pks = [task.pk for task in rounds.locked(list(found.values_list("pk", flat=True)[:count]))]
    audited = []
    for task in found.filter(pk__in=pks).select_related("suggestion"):
        assert task.suggestion is not None
        if random.SystemRandom().random() < AUDIT_SHARE:
            audited.append((task.pk, task.suggestion.confidence))
        else:
            best = task.suggestion.answers[0]
            rounds.decide(task, {"table": best["table"], "cell": best["cell"]}, Origin.AUTO, [])
    _sample(policy, audited, is_audit=True)
    return len(pks)


def accepted(project: Project) -> QuerySet[Task]:
    return project.tasks.filter(decision__origin=Origin.AUTO)


def turn_off(*, admin: Member, revert: bool) -> None:
    """With `revert`, every auto-accepted value goes back to the queue."""
    with transaction.atomic():
        for policy in admin.project.policies.filter(state__in=IN_FORCE):
            _stop(policy, PolicyState.OFF, "")
        log(admin.project_id, admin, "changed auto-accept", "reverted" if revert else "off")
    pks = list(accepted(admin.project).values_list("pk", flat=True)) if revert else []
    for chunk in chunks(pks, 200):
        with transaction.atomic():
            for task in rounds.locked(chunk):
                if task.decision and task.decision.origin == Origin.AUTO:
                    rounds.new_round(task, admin, "Auto-accept was reverted.")


def status(project: Project) -> dict[str, Any]:
    policy = current_policy(project)
    summary: dict[str, Any] = {
        "state": PolicyState.OFF.value,
        "accepted": accepted(project).count(),
    }
    if policy is None:
        return summary
    sample, (audited, errors) = _outcomes(policy, False), _audit(policy)
    at_best = _untouched(project, policy.version.number, policy.thresholds[-1])
    return summary | {
        "state": policy.state,
        "reason": policy.reason,
        "precision": policy.precision,
        "model": policy.version.number,
        "threshold": policy.threshold,
        "sample": len(sample),
        "sample_labelled": sum(right is not None for _confidence, right in sample),
        "labels_missing": _verdict(policy).labels_missing,
        "could_still_accept": at_best.count(),
        "audited": audited,
        "audit_errors": errors,
    }
