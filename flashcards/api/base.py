"""What every endpoint shares."""

from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import exceptions, pagination, serializers, status, views
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.days import from_ms
from flashcards.errors import Refused
from flashcards.models import Learner

LARGEST_ID = 2**63 - 1


def learner_of(request: Request) -> Learner:
    # Only the schema generator asks without a user; a learner who owns nothing suits it.
    learner: Learner = getattr(request.user, "learner", None) or Learner(pk=0)
    return learner


class Conflict(exceptions.APIException):
    status_code = status.HTTP_409_CONFLICT


def exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        error = Conflict(str(error))
    elif isinstance(error, ObjectDoesNotExist):
        error = exceptions.NotFound()
    return views.exception_handler(error, context)


class Paging(pagination.CursorPagination):
    """By id, so that a page costs the same at any depth and no row is skipped or repeated."""

    ordering: tuple[str, ...] = ("pk",)
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


@extend_schema_field(OpenApiTypes.DATETIME)
class InstantField(serializers.DateTimeField):
    """A column of milliseconds, shown as a date and time."""

    def __init__(self, **options: Any) -> None:
        super().__init__(read_only=True, **options)

    def to_representation(self, value: Any) -> Any:
        return super().to_representation(from_ms(value)) if value else None


@extend_schema_field(OpenApiTypes.INT64)
class OwnedField(serializers.PrimaryKeyRelatedField):  # type: ignore[type-arg]
    """The id of a row in one of the learner's own relations, such as "decks"."""

    def __init__(self, relation: str, **options: Any) -> None:
        self.relation = relation
        ids = serializers.IntegerField(min_value=0, max_value=LARGEST_ID)
        super().__init__(pk_field=ids, **options)

    def get_queryset(self) -> QuerySet[Any]:
        rows: QuerySet[Any] = getattr(learner_of(self.context["request"]), self.relation)
        return rows.all()


def validated(serializer: type[serializers.Serializer[Any]], request: Request) -> dict[str, Any]:
    """The checked query of a GET, or the checked body of anything else."""
    data = request.query_params if request.method in ("GET", "HEAD") else request.data
    checked = serializer(data=data, context={"request": request})
    checked.is_valid(raise_exception=True)
    values: dict[str, Any] = checked.validated_data
    return values
