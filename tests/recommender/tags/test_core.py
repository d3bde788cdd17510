import json
import math
from dataclasses import replace
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.tags.core.activation import Activation
from recommender.tags.core.data_sets import read_posts, recall_and_ndcg, training_count
from recommender.tags.core.history import History
from recommender.tags.core.inventing import next_in_series
from recommender.tags.core.lookalikes import find_lookalikes
from recommender.tags.core.posts import Draft
from recommender.tags.core.ranker import shipped_ranker
from recommender.tags.core.sampling import worth_remembering
from recommender.tags.core.signals import gather
from recommender.tags.core.suggesting import suggest
from tests.recommender.tags.subjects import WORDS, texts


def history_of(posts):
    history = History()
    for post in posts:
        history.add(post)
    return history


def subject_posts(each=4):
    return [Draft(text, 60.0 * n, key=n, tags=[tag]) for n, (text, tag) in enumerate(texts(each))]


def test_activations_follow_their_formulas():
    posts = [Draft("", 0, tags=["a", "b"]), Draft("", 84, tags=["a"]), Draft("", 90, 1, tags=["c"])]
    history = history_of(posts)

    methods = Activation(history, Draft("", 99, shared={"b": 3, "c": 1})).published_methods()

    girp = [n * math.log(3) * math.log(last) ** -math.log(3) for n, last in ((2, 2), (1, 3))]
    bll = np.array([1 / 10 + 1 / 4, 1 / 10, 0]) / 0.45
    with_context = bll + 0.75 * np.array([1 / 2, 1, 0])
    with_context /= with_context.sum()
    assert {name: scores[1:].tolist() for name, scores in methods.items()} == {
        "MP_u": [2, 1, 0],
        "GIRP": pytest.approx([*np.array(girp) / sum(girp), 0]),
        "BLL": pytest.approx(bll),
        "BLL_AC": pytest.approx(with_context),
        "BLL_AC+MP_r": pytest.approx((with_context + np.array([0, 0.75, 0.25])) / 2),
    }


def test_the_published_rows_are_reproduced(shared):
    posts = read_posts(shared / "data/tagging/movielens-small.jsonl.gz")
    history, scores = history_of(posts[: training_count(posts)]), []
    for post in posts[training_count(posts) :]:
        activation = Activation(history, replace(post, tags=()))
        lists = [activation.best(each, 5) for each in activation.published_methods().values()]
        scores.append([recall_and_ndcg([history.names[t] for t in x], post.tags, 5) for x in lists])
        history.add(post)

    published = [[0.087, 0.105], [0.086, 0.1], [0.097, 0.112], [0.114, 0.135], [0.134, 0.158]]
    assert np.mean(scores, axis=0) == pytest.approx(np.array(published), abs=0.005)


def test_the_shipped_weights_are_for_todays_signals():
    assert gather(Activation(History(), Draft("word", 0))).columns == shipped_ranker().columns


def test_meaning_finds_a_tag_where_no_word_is_shared():
    axes = dict(zip(WORDS, np.eye(len(WORDS), dtype=np.float32), strict=True))
    history = history_of(replace(post, vector=axes[post.tags[0]]) for post in subject_posts())

    for tag, vector in axes.items():
        draft = Draft("unheard wording", 1e5, vector=vector)
        assert suggest(Activation(history, draft), shipped_ranker())[0].name == tag


def test_a_stored_history_goes_on_as_the_original_does():
    vectors = np.linalg.qr(np.random.default_rng(0).normal(size=(32, 32)))[0].astype(np.float32)
    *posts, last = [replace(p, vector=v) for p, v in zip(subject_posts(), vectors, strict=False)]
    original = history_of(posts)
    copy = History.from_bytes(original.to_bytes())

    for history in (original, copy):
        history.forget([3])
        history.add(last)
    draft = Draft("heart and comet", 1e4, vector=posts[5].vector)
    first, second = (gather(Activation(history, draft)) for history in (original, copy))

    for name in (
        "recency.bll",
        "name.share",
        "words.nearest",
        "meaning.nearest",
        "recency.repeats",
    ):
        by_tag = [dict(zip(e.names, e.column(name), strict=True)) for e in (first, second)]
        assert by_tag[0] == pytest.approx(by_tag[1], abs=0.02)


names = st.text("ab1:-山é", min_size=1, max_size=6)
drafts = st.builds(
    Draft,
    text=st.text("ab 1山-\u0301😀", max_size=30),
    seconds=st.floats(0, 2e9),
    user=st.integers(0, 1),
    key=st.integers(-1, 3),
    deck=st.integers(-1, 1),
    tags=st.lists(names, max_size=3),
    shared=st.dictionaries(names, st.integers(1, 9), max_size=2),
)


@settings(max_examples=30)
@given(st.lists(drafts, max_size=6), drafts, st.lists(st.integers(0, 3)), st.booleans())
def test_any_history_gives_distinct_unchosen_tags_in_order(posts, draft, forgotten, timeless):
    history = history_of(posts)
    history.forget(forgotten)

    found = suggest(Activation(history, draft), shipped_ranker(), timeless=timeless)

    chances = [each.chance for each in found]
    assert chances == sorted(chances, reverse=True)
    assert all(0 <= chance <= 1 for chance in chances)
    assert len({each.name for each in found} - set(draft.tags)) == len(found)


@pytest.mark.parametrize(
    ("tag", "first", "last"),
    [
        ("week9", "week10", "week12"),
        ("Bio::4.09", "Bio::4.10", "Bio::5.01"),
        ("lesson_007_vocab", "lesson_008_vocab", "lesson_010_vocab"),
        ("第3課", "第4課", "第6課"),
    ],
)
def test_a_series_keeps_its_padding(tag, first, last):
    following = next_in_series(tag)
    assert (following[0], following[-1]) == (first, last)


@pytest.mark.parametrize("tag", ["verbs", "Paper_2::Cold_War", "id1234567890"])
def test_not_every_number_is_a_series(tag):
    assert next_in_series(tag) == ()


@pytest.mark.parametrize(
    ("rare", "common", "difference"),
    [
        ("verb", "verbs", "plural"),
        ("arteries", "artery", "plural"),
        ("virus", "viruses", "plural"),
        ("stem_cell", "stem-cell", "punctuation"),
        ("bio::genetcis", "bio::genetics", "typo"),
        ("pharmacolgy::a", "pharmacology::b", "typo"),
        ("espanol", "español", "typo"),
        ("biology::a", "Biology::b", "case"),
        ("chapter-11", "chapter-12", None),
        ("1.11", "11.1", None),
        ("vitamin-a", "vitamin-d", None),
        ("Henry_VII", "Henry_VIII", None),
        ("c", "c++", None),
        ("cs", "css", None),
        ("french::verb", "german::verbs", None),
    ],
)
def test_which_tags_look_alike(rare, common, difference):
    found = find_lookalikes({rare: 1, common: 9})
    assert [pair.difference for pair in found] == ([difference] if difference else [])
    assert all(rare.startswith(pair.old) and common.startswith(pair.new) for pair in found)


def test_two_words_in_regular_use_are_no_typo():
    assert find_lookalikes({"alkanes": 12, "alkenes": 9}) == []


def test_swapped_letters_are_a_typo_however_seldom_each_is_used():
    [pair] = find_lookalikes({"chemistry": 1, "chemsitry": 1})
    assert pair.difference == "typo"


def test_a_sample_keeps_the_newest_notes_and_every_tag():
    notes = np.arange(5000.0, 0, -1)
    tags = np.where(notes > 4950, notes, 0)

    kept = worth_remembering(notes, notes, tags, most=300)

    assert len(kept) == 300
    assert set(tags[kept]) == set(tags)
    assert set(range(4900, 5000)) <= set(kept.tolist())


def evaluated(folder, rows):
    source, out = folder / "posts.jsonl", folder / "out.jsonl"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))
    call_command("evaluate", "tags", str(source), "--out", str(out), stdout=StringIO())
    return [json.loads(line) for line in out.read_text().splitlines()]


def test_the_evaluation_predicts_each_post_from_earlier_ones_only(tmp_path):
    rows = [
        {"user": n % 2, "item": n, "time": 60 * n, "text": text, "tags": [tag]}
        for n, (text, tag) in enumerate(texts(7))
    ]

    lines = evaluated(tmp_path, rows)
    changed = evaluated(tmp_path, [*rows[:44], *({**r, "tags": ["other"]} for r in rows[44:])])

    assert [line[0] for line in lines] == [row["tags"][0] for row in rows[39:]]
    assert {len(line) for line in lines} == {5}
    assert changed[:6] == lines[:6]
    assert changed[6:] != lines[6:]


def test_the_evaluation_names_a_bad_line(tmp_path):
    with pytest.raises(CommandError, match="line 1"):
        evaluated(tmp_path, [{"text": "no tags"}])
