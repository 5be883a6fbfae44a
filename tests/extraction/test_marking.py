import json
import threading

import pytest
from msgspec.structs import replace

from benchmarks.chat_server import SMALL_MODEL, completion, serving, small_model
from extraction.errors import InputError, ModelError
from extraction.exchange import Mark
from extraction.folder import STARTERS
from extraction.iemt.model import Model
from extraction.language_model import LanguageModel, configured
from extraction.marking import ufo
from extraction.marking.config import PRESETS
from extraction.marking.items import Item
from extraction.marking.model import MarkingModel
from extraction.marking.scores import summarise
from extraction.readers.files import read_file
from tests.ufo import with_links, with_roles


def items(kind, data):
    document = read_file(data, "r.html")
    return [Item(document, record) for record in ufo.RECORDS[kind](document)]


@pytest.fixture(scope="module")
def tiny_bert(tmp_path_factory):
    import transformers

    folder = tmp_path_factory.mktemp("bert")
    words = "[PAD] [UNK] [CLS] [SEP] [MASK] sales royalties 2024 2023 taxes exclude".split()
    transformers.BertTokenizer({word: i for i, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(words), intermediate_size=16, **sizes)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    return str(folder)


def test_ufo_labels_come_back_as_ufo_answers():
    (roles,), (links,) = items("roles", with_roles()), items("links", with_links())
    found = ufo.answers(roles.document, [roles.record])
    assert (len(found), found["t-r0c1"], found["t-r2c1"]) == (8, "header", "data")
    expected = {"m0": {"name": ["t-r1c0"], "value": ["t-r1c1", "t-r1c2"]}}
    assert ufo.answers(links.document, [links.record]) == expected


def test_a_phrase_is_placed_in_code_points_and_not_at_its_first_lookalike():
    (item,) = items("links", with_links())
    assert (item.phrase.start, item.phrase.text) == (len("Note 𠮷 (Sales): "), "Sales")


def test_an_unknown_role_is_named():
    with pytest.raises(InputError, match="'dato' is not a cell role"):
        items("roles", with_roles().replace(b'"data"', b'"dato"'))


def test_link_scores_skip_what_is_empty_on_both_sides():
    a, b, v = Mark("t", 0, 0, "name"), Mark("t", 0, 1, "name"), Mark("t", 1, 1, "value")
    scores = summarise("links", [([a], [a, b]), ([v], []), ([], []), ([a, v], [a, v])])
    assert [(s.n, s.value) for s in scores.values()] == [(4, 0.6666), (2, 0.8333), (2, 0.5)]


def test_the_starters_are_small_and_mark_an_english_table():
    for kind, data in (("roles", with_roles()), ("links", with_links())):
        assert sum(file.stat().st_size for file in STARTERS[kind].iterdir()) < 5_000_000
        ((found, _),) = MarkingModel.load(kind).against_truth(items(kind, data))
        assert ("r.html#1", 1, 1, "data" if kind == "roles" else "value") in found
        assert ("r.html#1", 1, 0, "header" if kind == "roles" else "name") in found


@pytest.mark.parametrize("rows", ["<tr><td>1<td>2", "<tr><td>-<td>.", "<tr><td>a<td>5" * 1600])
def test_tables_with_no_words_or_too_many_cells_are_marked_without_an_error(rows):
    data = f'<p><mark data-ttre-mark-id="m">%</mark></p><table>{rows}</table>'.encode()
    (roles,) = MarkingModel.load("roles").mark(items("roles", data))
    (links,) = MarkingModel.load("links").mark(items("links", data))
    assert len(roles.marks) == rows.count("<td>")
    assert links.tables == (["r.html#1"] if len(roles.marks) < 3000 else [])


def test_a_model_of_another_kind_is_refused():
    with pytest.raises(ModelError, match="is for `roles` tasks"):
        Model.load(STARTERS["roles"])


def test_the_papers_roles_learn_from_text_and_load_again(tiny_bert, tmp_path):
    own = items("roles", with_roles() + b"<p>Sales exclude taxes and royalties.</p>")
    changes = {"encoder": tiny_bert, "epochs": 60, "masked_epochs": 3, "learning_rate": 0.02}
    model = MarkingModel.untrained("roles", replace(PRESETS["roles"]["paper"], **changes))
    model.train(own)
    model.save(tmp_path / "model")
    loaded = MarkingModel.load("roles", tmp_path / "model")
    assert summarise("roles", loaded.against_truth(own))["cell accuracy"].value == 1
    assert loaded.unseen(own) == []


@pytest.mark.parametrize("preset", ["nearest", "similar"])
def test_the_papers_links_map_a_reply_to_cells_by_exact_text(preset, tiny_bert, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-service")
    own, requests = items("links", with_links() + b"<table><tr><td>a<td>b</table>"), []
    named = {"data": ["1,200", "1,2"], "header": "Sales", "attribute": None}

    def reply(request):
        requests.append(request)
        return completion(f"Here:\n```json\n{json.dumps(named)}\n```")

    config = replace(PRESETS["links"][preset], encoder=tiny_bert, epochs=30, learning_rate=0.01)
    with serving(reply) as url:
        model = MarkingModel.untrained("links", config, LanguageModel(url, "any"))
        model.train(own)
        (found,) = model.mark(own)
    assert [mark[1:] for mark in found.marks] == [(1, 0, "name"), (1, 1, "value")]
    assert requests[0]["temperature"] == 0 and "another" not in requests[0]["authorization"]
    assert "Sales\t1,200\t1,100" in requests[0]["messages"][0]["content"]


def test_the_language_model_is_off_until_configured(monkeypatch):
    monkeypatch.delenv("KEYCELL_LLM_URL", raising=False)
    model = MarkingModel.untrained("links", PRESETS["links"]["nearest"], configured())
    with pytest.raises(InputError, match="KEYCELL_LLM_URL"):
        model.mark(items("links", with_links()))


def test_a_rate_limit_is_waited_out():
    replies = [(429, b"{}"), completion('{"text": "5"}')]
    with serving(lambda request: replies.pop(0)) as url:
        assert LanguageModel(url, "any").ask("?") == {"text": "5"}


@pytest.mark.parametrize("text", ["", "No idea.", '{"text": ', "{not json}"])
def test_a_malformed_reply_names_nothing(text):
    with serving(lambda request: completion(text)) as url:
        assert LanguageModel(url, "any").ask("?") == {}


@pytest.mark.parametrize(
    ("reply", "message"),
    [((429, b"{}"), "429"), ((200, b"<html>"), "no chat"), ((200, b'{"choices": []}'), "no chat")],
)
def test_a_failing_endpoint_is_an_error(reply, message):
    with serving(lambda request: reply) as url, pytest.raises(ModelError, match=message):
        LanguageModel(url, "any").ask("?")


def test_a_slow_endpoint_times_out():
    done = threading.Event()
    with serving(lambda request: done.wait(10) and completion("{}")) as url:
        with pytest.raises(ModelError, match="timed out"):
            LanguageModel(url, "any", seconds=0.05).ask("?")
        done.set()


def test_a_small_real_model_is_understood():
    try:
        model = small_model(16)
    except OSError:
        pytest.skip(f"{SMALL_MODEL} cannot be downloaded.")
    with serving(model) as url:
        found = LanguageModel(url, SMALL_MODEL).ask('Repeat this JSON exactly: {"text": "Sales"}')
    assert found == {"text": "Sales"}
