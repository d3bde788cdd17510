import io
import json

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from flashcards.models import Job
from recommender.models import NoteEmbedding
from recommender.related import jobs
from tests.factories import make_note
from tests.recommender.related.conftest import CARDS, work


def nearest(api, text):
    return [each["note"] for each in api.get(reverse("api-by-meaning"), {"q": text}).json()][:1]


def status(client, site_admin):
    client.force_login(site_admin.user)
    return client.get(reverse("embedding-status")).text


def test_with_a_model_notes_are_found_by_meaning(
    api, client, site_admin, learner, model, online, monkeypatch
):
    monkeypatch.setattr(jobs, "EMBEDDING_TURN_SECONDS", 0)
    monkeypatch.setattr(jobs, "_EMBEDDED_AT_ONCE", 3)
    notes = {name: make_note(learner, *sides) for name, sides in CARDS.items()}
    assert not NoteEmbedding.objects.exists()

    work()

    assert nearest(api, "puppy") == [notes["dog"].pk]
    assert nearest(api, "renal function") == [notes["kidney"].pk]
    assert Job.objects.filter(kind=jobs.EMBED).count() > 2
    assert "8 of 8 notes" in status(client, site_admin)
    new = make_note(learner, "la lluvia", "rain")
    work()
    assert nearest(api, "wet weather") == [new.pk]


def test_a_script_that_the_model_has_not_learned_is_left_to_words(model):
    arabic, mixed, english = model.embed(["ذهب الطالب إلى المكتبة 7", "كِتاب book", "book"])
    assert not arabic.any()
    assert np.dot(mixed, english) > 0.98


def test_a_model_that_cannot_be_loaded_stops_nothing(
    api, client, site_admin, learner, settings, tmp_path
):
    assert "turned off" in status(client, site_admin)
    settings.EMBEDDING_MODEL = str(tmp_path)
    note = make_note(learner, *CARDS["volcano"])
    work()
    make_note(learner, *CARDS["dog"])
    work()

    assert nearest(api, "volcanoes") == [note.pk]
    assert "needs tokenizer.json" in status(client, site_admin)
    assert Job.objects.filter(kind=jobs.FETCH_MODEL).count() == 1


def evaluate(*arguments):
    out = io.StringIO()
    call_command("evaluate", "related", *map(str, arguments), stdout=out)
    return out.getvalue()


def test_the_evaluation_lists_ten_other_items_and_never_reads_the_links(tmp_path):
    posts = [
        {"user": n, "item": 100 + n, "text": f"subject{n // 2:x}{n // 2:x}", "tags": [f"t{n % 3}"]}
        for n in [*range(14), 0]
    ]
    (tmp_path / "set.jsonl").write_text("\n".join(map(json.dumps, posts)))
    evaluate(tmp_path / "set.jsonl", "--out", tmp_path / "blind")
    (tmp_path / "set.links.csv").write_text("100,101\n102,103\n")

    table = evaluate(tmp_path / "set.jsonl", "--out", tmp_path / "out")

    lists = [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()]
    others = [len(set(ids) - {post["item"]}) for ids, post in zip(lists, posts, strict=True)]
    assert others == [10] * 15
    assert (tmp_path / "out").read_text() == (tmp_path / "blind").read_text()
    assert "Recall@10 1.000" in table
    assert "λ  Recall@5" in table


def test_the_evaluation_names_a_bad_line(tmp_path):
    (tmp_path / "set.jsonl").write_text('\n{"item": 1}\n')
    with pytest.raises(CommandError, match="line 2"):
        evaluate(tmp_path / "set.jsonl")
