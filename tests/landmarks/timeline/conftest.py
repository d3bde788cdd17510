from datetime import UTC, datetime

import pytest


@pytest.fixture(autouse=True)
def _june(time_machine):
    time_machine.move_to(datetime(2025, 6, 15, 12, tzinfo=UTC))
