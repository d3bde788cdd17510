import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from flashcards.library.bin import bin_deck
from flashcards.models import Learner
from recommender.habits.commands import PAGES
from recommender.habits.history import HitRates, hit_rates, record_action
from recommender.models import Habits
from tests.factories import make_cards

AS_A_PAGE = {"Accept": "text/html,application/xhtml+xml"}


@pytest.fixture
def decks(learner):
    names = ["Spanish::Verbs", "Anatomy", "Éire"]
    return {name: make_cards(learner, 2, deck=name)[0].deck for name in names}


def visit(web, *paths):
    for path in paths:
        assert web.get(path, headers=AS_A_PAGE).status_code == 200


def studying(deck):
    return f"/study/?deck={deck.pk}"


def main_button(web):
    page = web.get("/").text
    link, inside = re.search(r'class="button primary wide" href="(.*?)">(.*?)</a>', page).groups()
    return re.sub("<.*?>", "", inside), link


def palette(api, typed=""):
    return [command["title"] for command in api.get("/api/habits/actions/", {"q": typed}).json()]


def test_the_main_button_offers_what_usually_comes_next(web, decks):
    verbs, anatomy = studying(decks["Spanish::Verbs"]), studying(decks["Anatomy"])
    assert main_button(web) == ("Study", "/study/")

    visit(web, *[anatomy, verbs, "/stats/"] * 6, anatomy)
    assert main_button(web) == ("Continue: Verbs, 1 min", verbs)
    assert "Study everything" in web.get("/").text

    visit(web, verbs, "/stats/")
    assert main_button(web) == ("Continue: Anatomy, 1 min", anatomy)


def test_the_main_button_passes_over_decks_that_are_done_or_gone(web, learner, decks):
    visit(web, *map(studying, decks.values()))
    decks["Spanish::Verbs"].cards.update(suspended=True)
    bin_deck(learner=learner, deck=decks["Éire"], now=timezone.now())

    assert main_button(web)[1] == studying(decks["Anatomy"])
    assert "Study everything" not in web.get("/").text


def test_other_pages_are_offered_only_once_nothing_is_due(web, learner, decks):
    visit(web, "/add/")
    assert main_button(web) == ("Study", "/study/")

    learner.cards.update(suspended=True)
    assert main_button(web) == ("Add cards", "/add/")
    assert "Study more" in web.get("/").text


def test_habits_cost_the_home_page_no_query_and_leave_the_menu_alone(web, decks):
    def home():
        with CaptureQueriesContext(connection) as queries:
            page = web.get("/", headers=AS_A_PAGE).text
        return len(queries), re.search("<nav.*?</nav>", page, re.S)[0]

    home()
    before = home()
    visit(web, "/stats/", studying(decks["Anatomy"]), "/stats/")

    assert home() == before


def test_the_palette_completes_from_the_first_letter_in_order_of_habit(web, api, decks):
    assert palette(api, "p")[:2] == ["Plan", "Progress"]

    visit(web, *["/add/", "/stats/"] * 5, "/add/")

    assert palette(api)[0] == "Progress"
    assert palette(api, "p")[:2] == ["Progress", "Plan"]
    assert web.get("/palette/", {"command": "P"}).url == "/stats/"


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("v", "Study Spanish › Verbs"),
        ("EIRE", "Study Éire"),
        (" op  anat ", "Open Anatomy"),
        ("tomy", "Study Anatomy"),
        ("a&b: <c>", "Search cards for “a&b: <c>”"),
    ],
)
def test_the_palette_finds_decks_as_people_type_them(api, decks, typed, first):
    assert palette(api, typed)[0] == first


def test_typed_text_stays_text(web):
    assert "<b>" not in web.get("/palette/options/", {"command": "<b>"}).text
    assert web.get("/palette/", {"command": "x&y:z"}).url == "/browse/?q=x%26y%3Az"


def test_every_command_opens_a_page(web, decks):
    for _icon, label in PAGES.values():
        page = web.get("/palette/", {"command": str(label)}, follow=True)
        assert page.status_code == 200
        assert "q=" not in page.redirect_chain[0][0]


def test_only_pages_that_the_learner_chose_are_actions(web, learner, stranger):
    visit(web, "/plan/", "/plan/", "/")
    web.get("/stats/")
    web.get("/stats/", headers={**AS_A_PAGE, "Sec-Purpose": "prefetch"})
    web.get(studying(make_cards(stranger, 1)[0].deck), headers=AS_A_PAGE)

    assert Habits.objects.get().state["counts"] == {"plan": 1}


def test_hit_rates_are_of_predictions_made_beforehand(client, learner, site_admin, api):
    for action in ["plan", "stats", "plan"]:
        record_action(learner=learner, action=action, now=timezone.now())
    # The first had no prediction. "stats" was unheard of, and "plan" was then second.
    assert hit_rates() == HitRates(2, 0, 0.5, 0, 0.5)

    for action in ["stats", "browse", "plan"] * 30:
        assert api.post("/api/habits/actions/", {"action": action}).status_code == 204
    client.force_login(site_admin.user)
    rates = client.get("/api/habits/site/").json()

    assert rates["ipam_top_1"] > 0.85 > 0.4 > rates["frequent_top_1"]
    assert "/status/habits/" in client.get("/status/").text
    assert f"{rates['ipam_top_1']:.0%}" in client.get("/status/habits/").text
    assert api.get("/api/habits/site/").status_code == 403


def test_clearing_forgets_everything(web, decks):
    visit(web, studying(decks["Anatomy"]))

    web.post("/settings/habits/clear/")

    assert not Habits.objects.exists()
    assert main_button(web) == ("Study", "/study/")


def test_switched_off_nothing_is_kept_even_by_a_request_under_way(web, api, learner, decks):
    visit(web, studying(decks["Anatomy"]))
    loaded_before = Learner.objects.get(pk=learner.pk)

    assert api.put("/api/habits/", {"enabled": False}).json()["enabled"] is False
    visit(web, "/plan/")
    record_action(learner=loaded_before, action="plan", now=timezone.now())

    assert not Habits.objects.exists()
    assert main_button(web) == ("Study", "/study/")
    web.post("/settings/habits/on/")
    visit(web, "/plan/")
    assert Habits.objects.exists()


def test_the_api_refuses_an_action_on_anothers_deck(api, stranger):
    deck = make_cards(stranger, 1)[0].deck

    assert api.post("/api/habits/actions/", {"action": f"study:{deck.pk}"}).status_code == 400
