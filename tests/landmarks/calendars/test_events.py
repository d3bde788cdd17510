import pytest

from flashcards import jobs
from tests.landmarks.events import ics, vevent


def test_an_event_is_added_changed_and_removed_by_hand(web, learner, listed):
    typed = {"title": "Lisbon trip", "first": "2024-03-01", "last": "2024-03-04", "landmark": "on"}
    page = web.post("/events/add/", typed)["Location"]
    (event,) = listed()
    assert (event["end"], event["memorability"]) == ("2024-03-05T00:00:00+00:00", 1)

    web.post(f"{page}edit/", {"title": "Exam", "first": "2024-05-02", "starts": "09:30"})
    (event,) = listed()
    assert (event["end"], event["memorability"]) == ("2024-05-02T10:30:00+00:00", 1)
    assert 'value="09:30"' in web.get(f"{page}edit/").text

    web.post(f"{page}remove/")
    assert listed() == []


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        ({"start": "2024-03-02", "end": "2024-03-01"}, 409),
        ({"start": "0001-01-01T00:00+05:00"}, 409),
        ({"start": "2024-03-02", "end": "2024-03-03T10:00"}, 400),
        ({"start": "soon"}, 400),
    ],
)
def test_a_bad_event_is_refused_and_leaves_nothing(api, learner, sent, status):
    assert api.post("/api/events/", {"title": "Trip", **sent}).status_code == status
    assert not learner.calendars.exists()


def test_the_api_finds_events_and_changes_only_ones_own(api, upload):
    upload(ics(vevent("a", "Dentist", ":20240410T100000Z")))
    made = api.post("/api/events/", {"title": "Trip", "start": "2024-03-01", "end": "2024-03-06"})

    def titles(**asked):
        return [event["title"] for event in api.get("/api/events/", asked).json()["results"]]

    assert titles() == ["Dentist", "Trip"]
    assert titles(least=0.5) == titles(to="2024-04-10") == titles(title="tri") == ["Trip"]
    assert titles(**{"from": "2024-03-07"}) == ["Dentist"]
    assert titles(labelled=True) == []
    assert api.get("/api/events/to-label/").json()["label"] is None
    dentist = api.get("/api/events/").json()["results"][0]
    assert api.delete(f"/api/events/{dentist['id']}/").status_code == 409
    assert api.delete(f"/api/events/{made.json()['id']}/").status_code == 204


def test_the_api_adds_renames_and_removes_a_calendar(api, learner):
    assert api.post("/api/calendars/", {"region": "Atlantis"}).status_code == 409
    assert api.post("/api/calendars/", {}).status_code == 400
    made = api.post("/api/calendars/", {"region": "pt"}).json()
    assert (made["name"], made["refreshing"]) == ("Portugal", True)
    jobs.run_waiting()

    url = f"/api/calendars/{made['id']}/"
    renamed = api.patch(url, {"name": "Feriados"}).json()
    assert (renamed["name"], renamed["refreshing"]) == ("Feriados", False)
    assert renamed["event_count"] > 200
    api.delete(url)
    assert not learner.events.exists()


def test_an_evening_can_run_past_midnight(web, listed):
    typed = {"title": "Party", "first": "2024-03-01", "starts": "19:00", "ends": "01:00"}
    web.post("/events/add/", typed)

    assert [event["end"] for event in listed()] == ["2024-03-02T01:00:00+00:00"]
