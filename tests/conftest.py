import hypothesis
import pytest

from tests.support import SHARED, require

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    require((SHARED / "data").is_dir(), "needs the real sample data in ../shared")
    return SHARED
