import hypothesis
import pytest
from django.contrib.auth.models import User
from rest_framework.authtoken.models import Token
from rest_framework.test import APIClient

from tests.support import PASSWORD, SHARED, require

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        uses = {"db", "transactional_db", "live_server"} & set(item.fixturenames)
        if uses or item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.database)


@pytest.fixture(scope="session")
def shared():
    require((SHARED / "data").is_dir(), "needs the real sample data in ../shared")
    return SHARED


def make_learner(name, **flags):
    learner = User.objects.create_user(name, password=PASSWORD, **flags).learner
    learner.welcomed = True
    learner.save()
    return learner


@pytest.fixture
def learner(db):
    return make_learner("owner")


@pytest.fixture
def stranger(db):
    return make_learner("stranger")


@pytest.fixture
def site_admin(db):
    return make_learner("admin", is_staff=True, is_superuser=True)


@pytest.fixture
def web(client, learner):
    """Django's test client, signed in as `learner`."""
    client.force_login(learner.user)
    return client


@pytest.fixture
def api(learner):
    """An API client holding `learner`'s token."""
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Token {Token.objects.create(user=learner.user).key}")
    return client
