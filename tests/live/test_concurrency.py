import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotation.workflow.models import Label, Slot
from benchmarks.server import Client
from tests.team import grid, jsonl

TASKS = 150


@pytest.mark.parametrize("leases_expire", [False, True])
def test_eight_annotators_at_once_give_each_task_two_labels_and_lose_none(
    team, server, leases_expire
):
    tables = [grid(f"t{n}", [["a", "1"], ["b", "2"]], f"d{n}") for n in range(TASKS // 3)]
    queries = [{"id": n, "table": f"t{n // 3}", "key": f"k{n % 3}"} for n in range(TASKS)]
    team.configure(audit_share=0.1)
    team.upload({"all.jsonl": jsonl(*tables, *queries)})

    def work(person):
        client, rng = (
            Client(server, person.client.cookies["sessionid"].value),
            random.Random(person.member.pk),
        )
        sent, late = [], []
        while visit := client.call(person.api + "visits/", {})["visit"]:
            for task in visit["tasks"]:
                if leases_expire and rng.random() < 0.1:
                    lease = Slot.objects.filter(task=task["id"], member=person.member).exclude(
                        expires=None
                    )
                    lease.update(expires=timezone.now() - timedelta(seconds=1))
                label = {
                    "task": task["id"],
                    "table": visit["table"]["id"],
                    "cell": [rng.randrange(2), 1],
                }
                for _ in range(rng.choice([1, 1, 2])):  # Sometimes sent twice.
                    reply = client.call(person.api + "labels/", {"labels": [label]})
                sent.append((task["id"], person.member.pk))
                late += reply["late"]
        connection.close()
        return sent, late

    people = [team.join(f"person-{n}") for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(work, people))
    results += [work(person) for person in people]  # Whatever was locked as the last one asked.
    sent = [label for labels, _ in results for label in labels]
    assert (
        sorted(sent)
        == sorted(set(sent))
        == sorted(Label.objects.values_list("slot__task", "slot__member"))
    )
    counted = Counter(
        Slot.objects.exclude(number=None).exclude(label=None).values_list("task", flat=True)
    )
    assert len(counted) == TASKS and set(counted.values()) == {2}
    assert len(sent) == 2 * TASKS + sum(len(late) for _, late in results)
    assert set(team.project.tasks.values_list("state", "pattern")) == {
        ("settled", "2"),
        ("review", "1,1"),
    }
