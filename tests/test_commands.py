import json
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command

from annotation.demo.reports import report
from tests.samples import ASKED
from tests.team import grid, jsonl
from tests.ufo import with_links, with_roles

TABLE = grid("t", [["", "2024"], ["Sales", "(1,200)"], ["Costs", "5"]], context=["(in thousands)"])


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r.html").write_bytes(report("A"))
    (tmp_path / "t.jsonl").write_bytes(jsonl(TABLE))

    def run(*arguments):
        call_command(*arguments)
        return [json.loads(line) for line in capfd.readouterr().out.splitlines()]

    return run


def test_tables_reads_the_good_files_and_needs_no_torch_or_data_folder(run, tmp_path):
    code = "import atexit, sys; atexit.register(lambda: print('torch' in sys.modules)); "
    command = [sys.executable, "-c", code + "from annotation.cli import main; main()", "tables"]
    env = os.environ | {"KEYCELL_HOME": "home", "DJANGO_SETTINGS_MODULE": "annotation.settings"}
    done = subprocess.run([*command, "r.html", "gone.pdf"], capture_output=True, text=True, env=env)
    *tables, has_torch = done.stdout.splitlines()
    assert (len(tables), has_torch, done.returncode) == (3, "False", 1)
    assert "gone.pdf" in done.stderr and not (tmp_path / "home").exists()


def test_extract(run, capfd):
    firm, absent = run("extract", "r.html", "--key", "Audit firm", "--key", "Rainfall", "--json")
    assert (firm["document"], firm["key"], firm["value"][:13]) == (
        "r.html",
        "Audit firm",
        "Example Audit",
    )
    assert absent["cell"] is None
    call_command("extract", "r.html", "--key", "Rainfall")
    assert "(not found)" in capfd.readouterr().out


def test_predict(run, tmp_path):
    queries = (
        {"id": 1, "key": "Sales 2024", "document": "report"},
        {"id": "b", "key": "Rainfall", "table": "t"},
    )
    (tmp_path / "q.jsonl").write_bytes(jsonl(*queries))
    command = "predict", "--tables", "t.jsonl", "--queries", "q.jsonl"
    found, absent = run(*command)
    assert (found["table"], found["cell"], found["value"]) == ("t", [1, 1], "-1200000")
    assert (absent["id"], absent["table"], absent["cell"]) == ("b", "t", None)
    forced = run(*command, "--always")[1]
    assert forced["cell"] and forced["confidence"] < 0.5
    (tmp_path / "q.jsonl").write_bytes(jsonl({"id": 7, "key": "Sales", "table": "other"}))
    with pytest.raises(CommandError, match="Query 7 is for table 'other'"):
        run(*command)


def test_pretrain_then_train_then_use_the_model(run, tmp_path):
    (counts,) = run("pretrain", "--tables", "r.html", "--from", "scratch", "--out", "pre")
    assert counts["examples"]["keys made from headers"] > 5
    labels = [
        {"id": 1, "table": "t", "key": "Sales", "cell": [1, 1], "split": "train"},
        {"id": 2, "table": "t", "key": "Costs", "cell": [2, 1], "split": "val"},
    ]
    (tmp_path / "l.jsonl").write_bytes(jsonl(*labels))
    command = (
        "train",
        "--tables",
        "t.jsonl",
        "--labels",
        "l.jsonl",
        "--from",
        "pre",
        "--out",
        "model",
    )
    (scores,) = run(*command)
    assert (scores["trained_on"], scores["val"]["all keys"]["n"]) == (1, 1)
    assert run("extract", "t.jsonl", "--key", "Sales", "--json", "--always", "--model", "model")[0][
        "cell"
    ]
    with pytest.raises(CommandError, match="already exists"):
        run(*command)


def test_roles_and_links_use_ufos_ids_or_name_cells_by_their_place(run, tmp_path):
    (tmp_path / "roles.html").write_bytes(with_roles(labelled=False) + report("B"))
    (tmp_path / "links.html").write_bytes(with_links(labelled=False))
    (roles,), (links,) = run("roles", "roles.html"), run("links", "links.html")
    assert (len(roles), roles["t-r1c1"], links["m0"]["name"][-1]) == (8, "data", "t-r1c0")
    (plain,) = run("roles", "r.html")
    assert plain["r.html#2-r2c1"] == "data" != plain["r.html#2-r1c1"]  # A figure, and its year.
    (tmp_path / "p.html").write_bytes(report("A") + b"<p>Total  assets include land.</p>")
    ((found,),) = (line.values() for line in run("links", "p.html", "--phrase", "total assets"))
    assert "p.html#3-r6c0" in found["name"]


def test_roles_trains_a_model_that_it_then_uses(run, tmp_path):
    (tmp_path / "u.html").write_bytes(with_roles().replace(b'"data"', b'"metadata"'))
    options = ("--preset", "default", "--epochs", "40")
    assert run("roles", "u.html", "--train", "model", *options) == [{"trained_on": 1}]
    assert run("roles", "u.html", "--model", "model")[0]["t-r1c1"] == "metadata"


@pytest.mark.parametrize("name", ASKED)
def test_extract_gives_the_sample_documents_values(run, shared, name):
    found = run("extract", shared.parent / "documents" / name, "--json", "--key", *ASKED[name])
    assert {line["key"]: line["value"] for line in found} == ASKED[name]


def test_a_part_with_no_tables_has_no_roles_and_empty_links(run, tmp_path):
    (tmp_path / "p.html").write_text('<p><mark data-ttre-mark-id="m">Sales</mark> rose.</p>')
    assert run("roles", "p.html") == [{}]
    assert run("links", "p.html") == [{"m": {"name": [], "value": []}}]
