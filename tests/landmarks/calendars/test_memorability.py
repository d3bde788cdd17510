import json
from datetime import UTC, date, datetime, timedelta
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from flashcards import jobs
from landmarks.memorability.evaluation import simple_rule
from landmarks.memorability.features import PROPERTIES, Cases, describe, own_addresses
from landmarks.memorability.network import SEED_FILE, learn_network, seed_network
from landmarks.memorability.personal import Model, personalise
from landmarks.memorability.subjects import subject_of, words_of
from landmarks.memorability.synthetic import Habits, synthetic_people
from landmarks.reading.records import Attendee, Details, Occurrence
from tests.landmarks.events import ics, vevent

MEMORABLE = {"Lisbon trip", "Kesäloma", "Anna's wedding", "Pharmacology exam"}
YEAR = ics(
    vevent("1", "Lisbon trip", ";VALUE=DATE:20240301", "DURATION:P6D"),
    vevent("2", "Kesäloma", ";VALUE=DATE:20240701", "DURATION:P12D"),
    vevent("3", "Anna's wedding", ":20240615T130000Z", "DURATION:PT9H"),
    vevent("4", "Pharmacology exam", ":20240522T090000Z", "DURATION:PT3H"),
    vevent("5", "Standup", ":20240108T090000Z", "DURATION:PT15M", "RRULE:FREQ=WEEKLY;COUNT=40"),
    vevent("6", "Dentist", ":20240410T100000Z", "DURATION:PT1H"),
    vevent("7", "Book flights", ";VALUE=DATE:20240110"),
    *(
        vevent(f"r{n}", f"Regatta {place}", f":2024{n:02}12T100000Z", "DURATION:PT5H")
        for n, place in enumerate(["Kiel", "Cowes", "Split", "Garda", "Brest", "Malmö"], 1)
    ),
)


@pytest.fixture(scope="module")
def people():
    return synthetic_people("tests", 7, Habits(False, False, "plain"))


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        ("Final EXAM: Anatomy", "exam"),
        ("Matheprüfung", "exam"),
        ("日本語能力試験", "exam"),
        ("Dental physiology exam", "exam"),
        ("Spanish test", "exam"),
        ("Bill's wedding", "milestone"),
        ("Exam prep", "class"),
        ("Eye exam", "appointment"),
        ("An example", "other"),
        ("Sommerurlaub", "trip"),
        ("Book flights", "chore"),
        ("Busy", "blank"),
    ],
)
def test_a_title_shows_its_subject(title, subject):
    assert subject_of(title) == subject


def test_people_and_places_are_described_by_relationship_and_rarity():
    def meeting(number, place, organiser, *guests):
        start = datetime(2024, 1, 1, 9, tzinfo=UTC) + timedelta(weeks=number)
        details = Details(organiser, guests)
        end = start + timedelta(hours=1)
        return Occurrence(str(number), "", "Sync", start, end, False, place, details)

    usual = [meeting(n, "Room 1", "me@a.example", Attendee("bo@a.example")) for n in range(20)]
    odd = meeting(20, "The Ritz", "cy@b.example", Attendee("me@a.example", "tentative", True))
    events = [*usual, odd]
    first, *_, last = (
        {name: states[code] for (name, states), code in zip(PROPERTIES.items(), row, strict=True)}
        for row in describe(events, own_addresses(events)).states
    )

    expected = {
        "role": ("organiser", "optional"),
        "response": ("accepted", "tentative"),
        "company": ("colleagues", "outsiders"),
        "familiarity": ("close", "strangers"),
        "location": ("room", "place"),
        "location_atypia": ("common", "unique"),
        "organiser_atypia": ("none", "unique"),
        "attendee_atypia": ("common", "unique"),
    }
    assert {name: (first[name], last[name]) for name in expected} == expected


def test_the_seed_model_was_fitted_on_the_present_properties():
    stored = json.loads(SEED_FILE.read_text())["states"]
    assert list(stored.items()) == [(name, list(states)) for name, states in PROPERTIES.items()]


def test_structure_search_finds_a_copied_property_and_counts_it_once():
    random = np.random.default_rng(0)
    labels = random.random(4000) < 0.5
    states = np.zeros((4000, len(PROPERTIES)), np.int8)
    states[:, 0] = states[:, 1] = labels ^ (random.random(4000) < 0.2)
    model = Model(learn_network(states, labels))
    chances = model.probabilities(Cases(states, [""] * 4000))
    assert chances[states[:, 0] == 1].mean() == pytest.approx(0.8, abs=0.03)


def test_the_seed_beats_both_baselines_on_title_length_and_rarity_alone(people):
    labels = np.concatenate([person.labels for person in people])
    seed = np.concatenate([Model(seed_network()).probabilities(p.cases) for p in people]) >= 0.5
    rule = np.concatenate([simple_rule(person.cases) for person in people])
    assert (seed != labels).mean() < min(labels.mean(), (rule != labels).mean())


def test_five_wrong_labels_cannot_wreck_the_model(people):
    for person in people:
        before = Model(seed_network()).probabilities(person.cases)
        for worst in (np.argsort(before)[:5], np.argsort(before)[-5:]):
            wrong = personalise(seed_network(), person.cases[worst], before[worst] < 0.5)
            after = wrong.probabilities(person.cases)
            said = {word for title in person.cases[worst].titles for word in words_of(title)}
            others = np.array([said.isdisjoint(words_of(title)) for title in person.cases.titles])
            confident = others & (abs(before - 0.5) > 0.3)
            assert ((after >= 0.5) == (before >= 0.5))[confident].all()
            assert np.corrcoef(before[others], after[others])[0, 1] > 0.9


def test_landmarks_are_found_with_no_labels_and_say_why(upload, listed, learner, web):
    upload(YEAR)
    landmarks = [event for event in listed() if event["memorability"] >= 0.5]
    assert {e["title"] for e in landmarks if "Regatta" not in e["title"]} == MEMORABLE
    assert all(event["reasons"] for event in landmarks)
    page = web.get(learner.events.get(title="Lisbon trip").get_absolute_url())
    assert "It looks like a trip." in page.text


@pytest.mark.parametrize("answer", [True, False])
def test_five_labels_carry_over_to_events_like_them(upload, learner, stranger, api, answer):
    upload(YEAR)
    upload(YEAR, into=stranger)
    *labelled, unseen = learner.events.filter(title__startswith="Regatta")
    for event in labelled:
        api.put(f"/api/events/{event.pk}/label/", {"label": answer}, "json")
    jobs.run_waiting()

    after = learner.events.get(pk=unseen.pk)
    assert after.is_landmark == answer
    assert (after.probability > unseen.probability) == answer
    assert stranger.events.get(title=unseen.title).probability == unseen.probability
    assert {e.title for e in learner.events.all() if e.is_landmark} >= MEMORABLE


def test_a_label_beats_the_model_until_it_is_taken_back(upload, learner, web):
    upload(YEAR)
    trip = learner.events.get(title="Lisbon trip")
    seen = []
    for answer in ("no", "yes", "unset"):
        web.post(f"/events/{trip.pk}/label/", {"label": answer})
        jobs.run_waiting()
        seen.append(learner.events.get(pk=trip.pk).memorability)
    assert seen == [0, 1, trip.probability]


def test_the_swipe_asks_about_doubtful_events_and_never_twice(upload, web):
    upload(YEAR)
    page, asked = web.get("/events/label/"), []
    for answer in ("skip", "yes", "no", "skip", "yes", "no"):
        asked.append(page.context["event"])
        sent = {"event": asked[-1].pk, "label": answer, "skipped": page.context["skipped"]}
        page = web.post("/events/label/", sent)

    assert len({event.title for event in asked}) == 6
    assert 0.2 < asked[0].probability < 0.8
    assert "Standup" not in {event.title for event in asked}
    undone = web.post("/events/label/", {"event": asked[-1].pk, "label": "unset"})
    assert (undone.context["event"], undone.context["labels"]) == (asked[-1], 3)


def test_the_evaluation_takes_a_real_learners_labels(upload, learner):
    def evaluate(*options):
        out = StringIO()
        call_command("evaluate", "landmarks", "--people=2", "--user=owner", *options, stdout=out)
        return out.getvalue()

    upload(YEAR)
    with pytest.raises(CommandError, match="at least 10"):
        evaluate()
    learner.events.update(label=False)
    learner.events.filter(title__in=MEMORABLE).update(label=True)

    result = json.loads(evaluate("--json"))
    assert [row["name"] for row in result["table"]] == ["owner"]
    assert result["people"] == ["owner", "S1", "S2"]
    alarms = [point["false_positives"] for point in result["overall"]["own"]["curve"]]
    assert alarms == sorted(alarms, reverse=True)
    assert "synthetic, model-labelled" in evaluate()


def test_holidays_come_with_their_region(web, learner, listed):
    web.post("/calendars/holidays/", {"country": "DE", "part": "BY"})
    jobs.run_waiting()
    chances = {event["title"]: event["memorability"] for event in listed()}
    assert chances["Christmas Day"] > 0.5 > chances["Corpus Christi"]
    assert set(learner.events.values_list("kind", flat=True)) == {"holiday"}
    assert learner.events.filter(first_day=date(2024, 10, 3).toordinal()).exists()
