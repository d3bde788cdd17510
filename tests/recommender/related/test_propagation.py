import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flashcards.steps import finish
from recommender.related.core.building import build, index_of, restore
from recommender.related.core.graph import SMOOTHING
from recommender.related.core.ranking import note_query, rank
from recommender.related.core.records import Kind, Notes
from recommender.text import featurise, note_text, words


def batch_solution(graph):
    weights = graph.propagation.weights.toarray()
    system = np.eye(len(weights)) + SMOOTHING * (np.diag(weights.sum(axis=1)) - weights)
    return np.linalg.solve(system, graph.space.directions(graph.attributes))


def random_notes(random, count):
    texts = [" ".join(f"w{n}" for n in random.integers(80, size=6)) for _ in range(count)]
    # Half of the notes share one tag, which is where a fixed number of steps goes wrong.
    hubs = [
        [
            Kind.DECK.key(int(random.integers(3))),
            Kind.TAG.key(int(random.integers(-12, 12).clip(0))),
        ]
        for _ in texts
    ]
    return Notes(range(count), texts, hubs, random.integers(-99, 99, (count, 8), np.int8))


def test_a_thousand_random_edits_give_the_batch_solution():
    random = np.random.default_rng(7)
    graph, _pairs = finish(build(random_notes(random, 60), {}))
    start = graph.propagation.rows(np.arange(60))
    edits, verdicts = random_notes(random, 1000), {}
    attributes = graph.space.attributes(edits.texts, edits.meanings)

    for row, hubs in zip(attributes, edits.hubs, strict=True):
        # Ids from 60 up are new notes, and tags from 12 up are new tags.
        note, other = sorted(random.choice(90, 2, replace=False).tolist())
        action = random.integers(8)
        if action < 3:
            graph.put(other, row, graph.hubs_of(other) or hubs)
        elif action < 5:
            graph.put(note, row, [*hubs, Kind.TAG.key(int(random.integers(20)))])
        elif action == 5:
            graph.remove(note)
        else:
            verdicts[note, other] = action == 6
            verdicts = dict(list(verdicts.items())[-25:])
        graph.follow(verdicts)

    online = graph.propagation.rows(np.arange(len(graph.keys)))
    assert graph.propagation.weights.min() < 0
    assert np.abs(online[:60] - start).max() > 0.1
    assert np.abs(online - batch_solution(graph)).max() < 1e-5


def test_a_stored_graph_comes_back_with_its_frozen_weights():
    notes = random_notes(np.random.default_rng(1), 600)
    graph, _pairs = finish(build(notes, {(1, 2): True, (3, 4): False}))
    for note in (700, 701, 702):
        graph.put(note, graph.attributes[note - 700], [Kind.TAG.key(99)])

    stored = [graph.attributes[graph.members(n)] for n in range(len(graph.centres))]
    again = restore(index_of(graph), stored)

    assert len(stored) > 1
    weights = again.propagation.neighbours(again.node_of[Kind.TAG.key(99)]).values()
    assert sorted(weights) == pytest.approx([3**-0.5, 2**-0.5, 1])
    rows = again.propagation.rows(np.array([again.node_of[key] for key in graph.node_of]))
    assert np.abs(rows - batch_solution(graph)[: len(rows)]).max() < 1e-5


def test_any_number_of_dismissals_leaves_the_system_solvable():
    notes = random_notes(np.random.default_rng(2), 40)
    graph, _pairs = finish(build(notes, {(0, other): False for other in range(1, 40)}))
    assert np.abs(batch_solution(graph)).max() < 2
    assert graph.propagation.weights[[0]].toarray().clip(max=0).sum() > -0.5 / SMOOTHING


@settings(max_examples=12)
@given(st.lists(st.text(max_size=12) | st.just("the same"), min_size=1, max_size=7))
def test_any_texts_make_a_graph_in_which_no_note_is_its_own_neighbour(texts):
    hubs = [[Kind.DECK.key(1)]] * len(texts)
    notes = Notes(range(len(texts)), texts, hubs, np.zeros((len(texts), 0), np.int8))
    graph, pairs = finish(build(notes, {}))
    index = index_of(graph)

    query = note_query(index, 0, texts[0])
    found = rank(index, query, lambda _ids: dict(enumerate(texts)), count=10, without=[0])

    assert all(np.isfinite(match.score) and match.id for match in found)
    assert all(pair.first < pair.second for pair in pairs)


@given(st.lists(st.text(max_size=20), max_size=5))
def test_a_text_has_the_same_features_in_any_company(texts):
    together = featurise(texts)
    for row, text in enumerate(texts):
        assert list(together.columns[together.rows == row]) == list(featurise([text]).columns)


@pytest.mark.parametrize(
    ("one", "other"), [("كِتَاب", "كتاب"), ("Está", "esta"), ("ｶﾒﾗ", "カメラ"), ("STRASSE", "Straße")]
)
def test_optional_marks_and_widths_make_no_difference(one, other):
    assert words(one) == words(other) != []


def test_a_note_is_read_without_its_markup():
    fields = ["<b>The {{c1::heart::organ}}</b>[sound:a.mp3]", '<img src="x.png">', "pumps"]
    assert note_text(fields) == "The heart pumps"
    assert note_text(["{{c1::image-occlusion:rect:left=.1:top=.2}}", "Bones"]) == "Bones"
