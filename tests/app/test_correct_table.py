import pytest


def correct(team, operation, table=None, expect=None, **details):
    table = table or team.beside("Net income")["table"]
    return team.senior.post(f"tables/{table}/correct/", expect, operation=operation, **details)


def test_a_decision_follows_its_cell_and_the_old_table_stays(ready):
    ready.settle()
    old = ready.beside("Net income")
    new = correct(ready, "edit", cell=old["cell"], text="42")
    assert (ready.task.decision.answer["table"], ready.task.decision.value) == (new["id"], "42000")
    assert not ready.first.get(f"tables/{old['table']}/")["is_current"]
    correct(ready, "edit", old["table"], 400, cell=old["cell"], text="43")


def test_labels_follow_a_join_with_the_table_above(ready):
    ready.first.take(ready.task, ready.beside("Net income"))
    correct(ready, "join", ready.beside("Audit firm")["table"])
    ready.work()
    ready.second.take(ready.task, ready.beside("Net income"))
    assert ready.task.state == "settled" and ready.task.decision.answer["cell"] == [11, 1]


@pytest.mark.parametrize("operation", ["merge", "discard"])
def test_a_task_reopens_where_its_cell_is_no_longer_certain(ready, operation):
    ready.settle()
    correct(
        ready,
        operation,
        cell=ready.beside("Net income")["cell"],
        to=ready.beside("Net income", 2)["cell"],
    )
    assert (ready.task.state, ready.task.round) == ("open", 2)
    ready.work()
    assert ready.first.get(f"tables/{ready.first.visit()['table']['id']}/")["is_current"]


def test_splitting_a_label_moves_the_figures_right(ready):
    ready.settle()
    text = ready.task.decision.text
    correct(ready, "split", cell=ready.beside("Net income", 0)["cell"])
    assert (ready.task.decision.answer["cell"][1], ready.task.decision.text) == (2, text)


def test_a_corrected_unit_rescales_settled_values(ready):
    ready.settle()
    before = ready.task.decision.value
    correct(ready, "unit", expect=400, text="lots")
    correct(ready, "unit", text="in millions")
    assert ready.task.decision.value == before + "000"
    assert "in millions" in ready.admin.page("activity/")
