"""Schemathesis sends each operation of the OpenAPI schema requests made from that schema.

CAIRN_EXAMPLES=200 gives the long run.
"""

import os

import hypothesis
import pytest
import schemathesis
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import strategies as st
from rest_framework.authtoken.models import Token

from tests.belongings import furnish

EXAMPLES = int(os.environ.get("CAIRN_EXAMPLES", "3"))


@pytest.fixture
def schema(db):
    # As in Django's own client: the test's transaction has to outlive each request.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/schema/?format=json", get_wsgi_application())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_the_schema_is_valid_and_leaves_nothing_to_guess(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")


def test_no_request_breaks_the_api(schema, learner, settings):
    settings.ALLOWED_HOSTS = ["*"]
    owned = furnish(learner)
    headers = {"Authorization": f"Token {Token.objects.create(user=learner.user).key}"}
    statuses, failures = set(), {}

    def exercise(operation):
        @hypothesis.settings(
            max_examples=EXAMPLES,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(
            st.one_of(
                *(operation.as_strategy(generation_mode=m) for m in schemathesis.GenerationMode)
            ),
            st.booleans(),
        )
        def send(case, made_up_ids):
            # Random ids would mostly stop at a 404.
            if not made_up_ids:
                for part in (case.path_parameters, case.query, case.body):
                    for name in part if isinstance(part, dict) else ():
                        real = owned.get(f"{name.removesuffix('_id')}_id", part[name])
                        part[name] = str(real) if name == "answer_id" else real
                case.path_parameters = {k: str(v) for k, v in (case.path_parameters or {}).items()}
            with transaction.atomic():
                status = case.call(headers=headers).status_code
                transaction.set_rollback(True)
            statuses.add(status)
            if status >= 500:
                failures[operation.label] = repr(case)

        send()

    for operation in schema.get_all_operations():
        exercise(operation.ok())

    assert failures == {}
    assert statuses >= {200, 201, 400, 404}
