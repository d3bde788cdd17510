from typing import Any

from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, status, views
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.api.base import OwnedField, learner_of, validated
from flashcards.exchange.tables.layout import Role
from flashcards.models import Job
from flashcards.transfer import exports, imports
from flashcards.transfer.options import IfPresent, Options
from flashcards.views.transfer import as_download


class TransferSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "kind", "state", "progress", "message", "result"]


class ImportSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    progress = serializers.BooleanField(default=True, help_text="Keep a package's history.")
    separator = serializers.CharField(default="", trim_whitespace=False, max_length=40)
    row_separator = serializers.CharField(default="", trim_whitespace=False, max_length=40)
    title_row = serializers.BooleanField(default=None, allow_null=True)
    html = serializers.BooleanField(default=None, allow_null=True)
    roles = serializers.ListField(child=serializers.ChoiceField(list(map(str, Role))), default=list)
    deck = serializers.CharField(default="", help_text="A name.")
    note_type = serializers.CharField(default="", help_text="A name.")
    both_ways = serializers.BooleanField(default=False)
    tags = serializers.CharField(default="")
    if_present = serializers.ChoiceField(list(map(str, IfPresent)), required=False)


class ExportSerializer(serializers.Serializer[Any]):
    extension = serializers.ChoiceField(exports.FORMATS)
    deck = OwnedField("decks", default=None, allow_null=True)
    progress = serializers.BooleanField(default=True)


class Imports(views.APIView):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(request=ImportSerializer, responses={202: TransferSerializer})
    def post(self, request: Request) -> Response:
        """Start importing a file. Follow it under `transfers`."""
        values = validated(ImportSerializer, request)
        parcel, _is_table = imports.receive(learner=learner_of(request), file=values.pop("file"))
        job = imports.start_import(parcel=parcel, options=Options(**values))
        return Response(TransferSerializer(job).data, status.HTTP_202_ACCEPTED)


class Exports(views.APIView):
    @extend_schema(request=ExportSerializer, responses={202: TransferSerializer})
    def post(self, request: Request) -> Response:
        """Start an export. Follow it under `transfers`; its result names the file to fetch."""
        values = validated(ExportSerializer, request)
        job = exports.start_export(learner=learner_of(request), **values)
        return Response(TransferSerializer(job).data, status.HTTP_202_ACCEPTED)


class Transfer(views.APIView):
    @extend_schema(responses=TransferSerializer)
    def get(self, request: Request, job_id: int) -> Response:
        """An import or export: its progress and, once done, its report or file."""
        kinds = (imports.IMPORT, exports.EXPORT)
        jobs = imports.file_transfers(learner_of(request)).filter(kind__in=kinds)
        return Response(TransferSerializer(jobs.get(pk=job_id)).data)


class ExportedFile(views.APIView):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, parcel_id: int) -> FileResponse:
        return as_download(learner_of(request).parcels.get(pk=parcel_id))


urlpatterns = [
    path("imports/", Imports.as_view(), name="api-imports"),
    path("exports/", Exports.as_view(), name="api-exports"),
    path("exports/<int:parcel_id>/", ExportedFile.as_view(), name="api-download"),
    path("transfers/<int:job_id>/", Transfer.as_view(), name="api-transfer"),
]
