"""search/ and compare/. Neither stores anything."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from search import copies
from search.api.base import Endpoint
from search.api.fields import EvidenceSerializer, ImageField, ImageInput, ResultSerializer
from search.find import DEFAULT_LIMIT, MAX_LIMIT, MODES, Query, find
from search.results import describe_findings


class SearchInput(ImageInput):
    mode = serializers.ChoiceField(list(MODES), default="copy")
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=DEFAULT_LIMIT)


class FindingsSerializer(serializers.Serializer[Any]):
    too_little_detail = serializers.BooleanField()
    results = ResultSerializer(many=True)


class SearchView(Endpoint):
    @extend_schema(request={"multipart/form-data": SearchInput}, responses=FindingsSerializer)
    def post(self, request: Request) -> Response:
        """Search the works with an image. The best result comes first."""
        findings = find(self.user, Query(**self.read(SearchInput)))
        return Response(describe_findings(self.user, findings))


class CompareInput(ImageInput):
    other = ImageField(help_text="The suspected copy of `image`.")


class ComparisonSerializer(EvidenceSerializer):
    too_little_detail = serializers.BooleanField()


class CompareView(Endpoint):
    images_per_request = 2

    @extend_schema(request={"multipart/form-data": CompareInput}, responses=ComparisonSerializer)
    def post(self, request: Request) -> Response:
        """Compare two images, with `image` as the work and `other` as the query."""
        given = self.read(CompareInput)
        compared = copies.compare(given["image"].source, given["other"].source)
        return Response(
            {"too_little_detail": compared.too_little_detail, **compared.evidence.as_dict()}
        )
