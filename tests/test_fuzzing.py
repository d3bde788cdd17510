"""CAIRN_EXAMPLES=2000 gives the long run."""

import os
import sys

import pytest

from tests.server import cairn, environment

ROUNDS = int(os.environ.get("CAIRN_EXAMPLES", "40"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
def test_no_input_crashes_hangs_or_swells_a_parser(tmp_path):
    env = environment(tmp_path)
    cairn(env, "migrate")

    tried = cairn(env, "shell", "-v0", "-c", f"from tests import fuzzing; fuzzing.run({ROUNDS})")

    assert int(tried) == 3 * ROUNDS
