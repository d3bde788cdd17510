import csv
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.flashcards.memory.logs import as_csv, simulated_log


def evaluate(*arguments):
    out = StringIO()
    call_command("evaluate", "recall", *map(str, arguments), stdout=out)
    return out.getvalue()


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "ada.csv"
    path.write_text(as_csv(simulated_log(cards=30)))
    return path


def test_every_review_but_a_cards_first_gets_both_predictions(log, tmp_path):
    table = evaluate(log, "--out", tmp_path / "out")

    seen = set()
    for review, predicted in zip(rows_of(log), rows_of(tmp_path / "out/ada.csv"), strict=True):
        if review["card_id"] in seen:
            assert 0 < float(predicted["scheduled"]) <= 1
            assert 0 < float(predicted["instant"]) <= 1
        else:
            assert predicted == {"scheduled": "", "instant": ""}
        seen.add(review["card_id"])
    assert "13 exp(-θi·d/q)" in table
    assert "Cairn, instant" in table


def test_predictions_follow_the_files_order(log, tmp_path):
    header, *lines = log.read_text().splitlines()
    (tmp_path / "back.csv").write_text("\n".join([header, *reversed(lines)]))

    evaluate(log, tmp_path / "back.csv", "--out", tmp_path / "out")

    assert rows_of(tmp_path / "out/back.csv") == rows_of(tmp_path / "out/ada.csv")[::-1]


def test_a_left_out_learner_starts_from_the_others_alone(log, tmp_path):
    other, changed = tmp_path / "bo.csv", tmp_path / "changed.csv"
    other.write_text(as_csv(simulated_log(cards=30, hardiness=0.2, seed=1)))
    changed.write_text(as_csv(simulated_log(cards=30)[:60]))

    evaluate(log, other, "--out", tmp_path / "a", "--leave-one-out")
    evaluate(changed, other, "--out", tmp_path / "b", "--leave-one-out")

    assert rows_of(tmp_path / "a/ada.csv")[:60] == rows_of(tmp_path / "b/changed.csv")
    assert rows_of(tmp_path / "a/bo.csv") != rows_of(tmp_path / "b/bo.csv")


def test_a_log_too_short_to_score_still_gets_its_file(log, tmp_path):
    log.write_text(as_csv(simulated_log(cards=30)[:1]))

    assert "enough spaced reviews" in evaluate(log, "--out", tmp_path / "out")
    assert len(rows_of(tmp_path / "out/ada.csv")) == 1


def test_mistakes_are_refused_and_harm_no_log(log, tmp_path):
    content, out = log.read_text(), tmp_path / "out"
    for arguments, message in [
        ((log, "--out", tmp_path), "overwrite a log"),
        ((log, log, "--out", out), "same name"),
        ((log, "--out", out, "--leave-one-out"), "at least two"),
        ((tmp_path / "absent.csv", "--out", out), "No such file"),
        ((log, "--out", log / "below"), "Cannot write"),
    ]:
        with pytest.raises(CommandError, match=message):
            evaluate(*arguments)
    assert log.read_text() == content
