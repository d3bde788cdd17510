from tests.factories import make_note


def test_settings_change_one_at_a_time_and_the_plan_follows(term, api):
    deck = term.add(300)
    term.wake()
    before = api.get("/api/plan/").json()

    foreseen = api.post("/api/plan/preview/", {"minutes": [40] * 7}).json()
    assert api.get("/api/plan/").json() == before
    saved = api.patch("/api/plan/settings/", {"minutes": [40] * 7}).json()

    assert saved == {"minutes": [40] * 7, "recall_target": 0.95, "max_interval_days": 3650}
    after = api.get("/api/plan/").json()
    assert after["pending"]
    assert after["finish"] == foreseen["finish"] < before["finish"]
    assert after["pass_rate"] < after["recall"] == 0.95
    assert sum(day["new_cards"] for day in after["forecast"]) == 300
    assert [(row["id"], row["finish"]) for row in after["decks"]] == [(deck.pk, after["finish"])]


def test_settings_that_make_no_sense_are_refused(api):
    for wrong in ({"minutes": [5]}, {"recall_target": 2}, {"recall_target": "NaN"}):
        assert api.patch("/api/plan/settings/", wrong).status_code == 400
        assert api.post("/api/plan/preview/", wrong).status_code == 400
    assert api.patch("/api/plan/settings/", {"minutes": [0] * 7}).status_code == 409


def test_a_decks_settings_change_one_at_a_time(term, api):
    url = f"/api/decks/{term.add(1).pk}/plan/"
    api.patch(url, {"priority": 4, "most_new_per_day": 3})
    api.patch(url, {"most_new_per_day": None})
    assert api.get(url).json() == {"priority": 4, "recall_target": None, "most_new_per_day": None}


def test_an_exam_is_made_moved_to_a_tag_and_removed(term, api, learner):
    deck = make_note(learner, tags=["cells"]).cards.get().deck
    made = api.post("/api/exams/", {"deck": deck.pk, "date": term.date(30), "title": "Mock"}).json()
    url = f"/api/exams/{made['id']}/"
    assert api.get("/api/plan/").json()["exams"][0]["fits"] is None

    assert api.patch(url, {"date": "2030-03-01"}).json() == made | {"date": "2030-03-01"}
    moved = api.patch(url, {"tag": "cells"}).json()
    assert (moved["deck"], moved["tag"]) == (None, "cells")
    assert api.patch(url, {"date": "2001-01-01"}).status_code == 409
    term.wake()
    assert api.get("/api/plan/").json()["exams"][0]["fits"]

    assert api.delete(url).status_code == 204
    assert api.get("/api/exams/").json()["results"] == []


def test_days_off_are_made_moved_and_removed(term, api):
    term.add(20)
    made = api.post("/api/days-off/", {"first": term.date(1), "last": term.date(2)}).json()
    url = f"/api/days-off/{made['id']}/"

    assert api.patch(url, {"last": term.date(0)}).status_code == 409
    api.patch(url, {"first": term.date(0)})
    assert term.wake().cards == 0
    api.delete(url)
    assert term.wake().cards > 0
