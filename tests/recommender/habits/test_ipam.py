import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.habits.ipam import MOST_ACTIONS, Ipam


def after(actions):
    ipam = Ipam()
    for action in actions:
        ipam.observe(action)
    return ipam


def test_an_update_scales_the_others_down_and_gives_the_rest_to_what_happened():
    assert after("abab").after["a"] == pytest.approx({"a": 0.128, "b": 0.36})


def test_it_follows_a_change_of_habit_that_counting_misses():
    ipam = after("ab" * 50 + "ac" * 4 + "a")

    assert ipam.predicted()[0] == "c"
    assert ipam.most_frequent() == ["a", "b", "c"]


def test_after_a_new_action_it_expects_what_has_been_usual_lately():
    assert after("aaaaaaaabbbbbbz").predicted()[0] == "b"


@settings(max_examples=50)
@given(st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=80))
def test_no_row_holds_more_than_all_the_probability(actions):
    ipam = after(actions)

    for row in [ipam.anywhere, *ipam.after.values()]:
        assert sum(row.values()) < 1.0001
        assert min(row.values()) > 0


def test_what_it_remembers_is_bounded():
    ipam = after(f"deck:{n}" for n in range(400))

    assert len(ipam.after) <= len(ipam.counts) == MOST_ACTIONS
    assert max(map(len, ipam.after.values())) < 30
