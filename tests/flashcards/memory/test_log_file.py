import gzip

import numpy as np
import pytest

from flashcards.memory.log_file import UnreadableLog, read_log

HEADER = "card_id,review_time,review_rating,review_duration,note_id,deck_id\n"
CLEAN = HEADER + "7,1700000000000,3,4200,,2\n7,1700086400000,1,,,2\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN.encode()),
        ("a.csv.gz", gzip.compress(CLEAN.encode())),
        ("a.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.txt", CLEAN.replace(",", "\t").encode("utf-16")),
        ("a.csv", ("Mes révisions;;\n\n" + CLEAN.replace(",", ";") + ";;;\n").encode("cp1252")),
        ("a.csv", CLEAN.upper().replace("_", " ").replace(",", ", ").encode()),
        ("a.csv", CLEAN.replace("4200", "4200.0").replace(",,", ",NA,").encode()),
        ("a.csv", CLEAN.replace("1700000000000", '"1,700,000,000,000"').encode()),
    ],
)
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)

    log, _ = read_log(tmp_path / name)

    assert log.time_ms.tolist() == [1_700_000_000_000, 1_700_086_400_000]
    assert (log.card.tolist(), log.grade.tolist()) == ([7, 7], [3, 1])
    assert (log.note.tolist(), log.deck.tolist()) == ([-1, -1], [2, 2])
    np.testing.assert_array_equal(log.duration_ms, [4200, np.nan])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "front,back\na,b\n", "no line names the columns"),
        ("a.csv", "review_time,review_rating\n1,1\n", "column called card_id"),
        ("a.csv", HEADER, "no reviews"),
        ("a.csv", HEADER + "1,1700000000000,5", "line 2, review_rating must be 1, 2, 3 or 4"),
        ("a.csv", HEADER + "1,1700000000,3", "milliseconds"),
        ("a.csv", HEADER + "1,1.7E+12,3", "written in full"),
        ("a.csv", HEADER + "1,,3", "review_time must be a whole number"),
        ("a.csv", HEADER + "1,1700000000000,3,4,200,1,1", "more cells than columns"),
        ("a.csv.gz", CLEAN, "Not a gzipped file"),
    ],
)
def test_a_bad_log_is_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UnreadableLog, match=message):
        read_log(tmp_path / name)


def test_a_truncated_archive_is_refused(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode())[:-12])
    with pytest.raises(UnreadableLog, match="ended before"):
        read_log(tmp_path / "a.csv.gz")
