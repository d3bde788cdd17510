import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from flashcards import jobs
from flashcards.library.bin import bin_notes, bin_tag
from flashcards.library.notes import update_note
from flashcards.library.tags import rename_tag
from recommender.models import TagModel
from recommender.tags import recall, suggestions
from recommender.tags.core.ranker import shipped_ranker
from tests.factories import make_note
from tests.recommender.tags.subjects import WORDS, fill

HEART = "The aorta leaves the left ventricle"


def learn(learner):
    assert jobs.run(jobs.enqueue(recall.LEARN, learner).pk)


def chance_of(api, name, text):
    found = api.post("/api/tag-suggestions/", {"fields": [text], "count": 25}, format="json").data
    return next((each["chance"] for each in found if each["name"] == name), 0)


def test_the_text_decides_among_five_suggestions(learner, suggested):
    fill(learner)

    assert suggested(HEART)[0] == "cardiology"
    assert suggested("A <b>comet</b> in {{c1::orbit}}")[0] == "astronomy"
    assert len(suggested(HEART)) == 5


def test_the_deck_and_the_chosen_tags_count(learner, suggested):
    for n in range(6):
        spanish = make_note(learner, f"s{n}", "", deck="Spanish", tags=["verbs", "irregular"])
        french = make_note(learner, f"f{n}", "", deck="French", tags=["nouns", "feminine"])

    assert set(suggested(deck=spanish.cards.get().deck_id)[:2]) == {"verbs", "irregular"}
    assert set(suggested(deck=french.cards.get().deck_id)[:2]) == {"nouns", "feminine"}
    assert suggested(tags=["VERBS"])[0] == "irregular"
    assert suggested(tags=["nouns"])[0] == "feminine"


@pytest.mark.parametrize("stored", [False, True])
def test_every_change_counts_at_once_without_the_worker(learner, suggested, stored):
    fill(learner)
    if stored:
        learn(learner)
    text, now = "Photosynthesis in chloroplasts", timezone.now()
    assert "botany" not in suggested(text)

    note = make_note(learner, "Chloroplasts host photosynthesis", tags=["botany", "leech"])
    assert suggested(text)[0] == "botany"
    assert "leech" not in suggested(text)

    update_note(learner=learner, note=note, tags=["plants"], now=timezone.now())
    assert suggested(text)[0] == "plants"
    assert "botany" not in suggested(text, count=25)

    bin_notes(learner=learner, note_ids=[note.pk], now=now)
    assert "plants" not in suggested(text, count=25)

    rename_tag(learner=learner, old="cardiology", new="circulation", now=now)
    assert suggested(HEART)[0] == "circulation"

    bin_tag(learner=learner, name="circulation", now=now)
    assert not {"circulation", "cardiology"} & set(suggested(HEART, count=25))


def test_the_worker_brings_back_what_a_request_had_no_time_to_read(learner, suggested, monkeypatch):
    monkeypatch.setattr(recall, "MOST_READ", 5)
    make_note(learner, "Chloroplasts host photosynthesis", tags=["botany"])
    fill(learner, each=1)
    assert "botany" not in suggested("photosynthesis")
    assert suggested(typed="bot") == ["botany"]

    jobs.run(learner.jobs.get(kind=recall.LEARN).pk)

    assert suggested("photosynthesis")[0] == "botany"


def test_the_ranker_is_refitted_by_itself_once_there_is_enough(learner, api):
    fill(learner, each=5)
    before = chance_of(api, "cardiology", "aorta ventricle pulse valve")

    jobs.run(learner.jobs.get(kind=recall.LEARN).pk)

    model = TagModel.objects.get(owner=learner)
    assert model.fitted_on == 5 * len(WORDS)
    assert model.ranker != shipped_ranker().to_json()
    assert chance_of(api, "cardiology", "aorta ventricle pulse valve") > before


def test_the_next_in_a_series_is_offered_in_place_of_the_last(learner, api):
    for n in range(12):
        make_note(learner, f"Question {n}", tags=[f"bio::1.0{n // 2 + 1}"])

    body = {"fields": ["Another"], "tags": ["bio::1.06"]}
    best = api.post("/api/tag-suggestions/", body, format="json").data[0]

    assert (best["name"], best["kind"], best["replaces"]) == ("bio::1.07", "series", "bio::1.06")


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("What is the Krebs cycle? The Krebs cycle releases energy.", "krebs-cycle"),
        ("光合成とは何ですか", "光合成"),
        ("ما هو التمثيل الضوئي", "التمثيل-الضوئي"),
    ],
)
def test_a_first_note_is_offered_its_key_phrases(suggested, text, phrase):
    found = suggested(text)
    assert phrase in found
    assert not {"what", "the"} & set(found)


def test_a_phrase_never_doubles_a_tag(learner, suggested):
    make_note(learner, tags=["Stem_Cells"])
    found = suggested("A stem cell divides", count=25)
    assert "Stem_Cells" in found
    assert "stem_cell" not in found


def test_completions_are_ranked_by_the_note(learner, suggested):
    fill(learner)

    assert suggested(HEART, typed="OLOG") == ["cardiology", "geology"]
    assert suggested("Basalt is cooled lava", typed="olog") == ["geology", "cardiology"]


def test_a_dismissal_counts_most_on_like_notes(learner, api, suggested):
    fill(learner)
    other = "A murmur in the pulse"
    before = [chance_of(api, "cardiology", text) for text in (HEART, other)]

    body = {"fields": [HEART], "name": "cardiology"}
    assert api.post("/api/tag-dismissals/", body, format="json").status_code == 204

    after = [chance_of(api, "cardiology", text) for text in (HEART, other)]
    assert after[0] < before[0] / 10
    assert before[1] / 3 < after[1] < before[1]
    assert suggested(HEART, typed="card") == ["cardiology"]


def test_a_tag_dismissed_for_a_saved_note_never_returns_to_it(learner, web, suggested):
    fill(learner)
    note = make_note(learner, HEART)
    assert suggested(note=note.pk)[0] == "cardiology"

    web.post("/notes/tags/", {"note": note.pk, "field": [""], "dismiss": "cardiology"})

    assert "cardiology" not in suggested(note=note.pk, count=25)


def test_tags_that_others_share_are_offered(learner, api, monkeypatch):
    fill(learner)
    note = make_note(learner, "Unlike the rest")
    shared = {note.pk: {"high-yield": 9}}
    monkeypatch.setattr(suggestions, "shared_tags", lambda learner, note_id: shared[note_id])

    best = api.post("/api/tag-suggestions/", {"note": note.pk}, format="json").data[0]

    assert (best["name"], best["kind"]) == ("high-yield", "shared")


def test_another_learners_notes_and_dismissals_change_nothing(learner, stranger, api, time_machine):
    fill(learner)
    time_machine.move_to(timezone.now(), tick=False)
    learn(learner)

    def answers():
        bodies = [{"fields": [HEART], "count": 25}, {"typed": "priv"}]
        return [api.post("/api/tag-suggestions/", body, format="json").data for body in bodies]

    before = answers()
    make_note(stranger, HEART, tags=["private", "cardiology"])
    writing = suggestions.Writing(HEART)
    about = {"learner": stranger, "writing": writing, "now": timezone.now()}
    suggestions.dismiss_tag(name="cardiology", kind="known", **about)
    assert "private" in [each.name for each in suggestions.suggest_tags(**about)]
    learn(stranger)
    learn(learner)

    assert answers() == before


def test_queries_do_not_grow_with_the_collection(learner, suggested):
    counts = []
    for _ in range(2):
        fill(learner, each=1)
        suggested(HEART)
        with CaptureQueriesContext(connection) as queries:
            suggested(HEART)
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 5


def test_a_tag_stays_text_in_a_chip(learner, web):
    make_note(learner, tags=['"><img/src=x>'])
    page = web.post("/notes/tags/", {"field": ["Front"]}).text
    assert "&quot;&gt;&lt;img/src=x&gt;" in page
    assert "<img" not in page


@pytest.mark.parametrize("body", [{"note": "x"}, {"typed": "a" * 2000}, {"deck": "\0"}])
def test_a_bad_question_is_refused(web, api, body):
    assert web.post("/notes/tags/", body, headers={"HX-Request": "true"}).status_code == 409
    assert api.post("/api/tag-suggestions/", body, format="json").status_code == 400


def test_an_import_into_another_deck_does_not_lead_the_chips(learner, suggested, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    deck = make_note(learner, "Sodium", deck="Chemistry").cards.get().deck_id
    for n in range(40):
        make_note(learner, f"kalima{n}", deck="Arabic", tags=[f"Unit_{n // 10}"])

    chips = suggested("A covalent bond is a shared pair of electrons", deck=deck)

    assert "Unit_4" not in chips
    assert any("covalent" in name for name in chips)
