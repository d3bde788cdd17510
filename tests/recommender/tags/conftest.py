import pytest


@pytest.fixture
def suggested(api):
    """The names that the API suggests for a note."""

    def ask(text="", **more):
        body = {"fields": [text], **more} if text else more
        response = api.post("/api/tag-suggestions/", body, format="json")
        assert response.status_code == 200, response.data
        return [each["name"] for each in response.data]

    return ask
