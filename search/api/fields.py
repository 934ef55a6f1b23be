"""Serializer parts that several endpoints share."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from rest_framework import serializers

from search.models.base import EXTERNAL_ID_LENGTH
from search.uploads import Upload

VERDICTS = ["copy", "uncertain", "same_scene", "similar", "contains", "none"]


class ImageField(serializers.FileField):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_empty_file=True, **options)  # Upload has the better message


class ImageInput(serializers.Serializer[Any]):
    """The base of every request with images. Each ImageField comes out as an Upload."""

    image = ImageField()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # Last, so that a request with a bad field is refused before any image is opened.
        return {
            name: Upload.from_file(value) if isinstance(value, UploadedFile) else value
            for name, value in attrs.items()
        }


def external_id_field(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        max_length=EXTERNAL_ID_LENGTH,
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        help_text=help_text,
    )


class RecordSerializer(serializers.ModelSerializer[Any]):
    id = serializers.CharField(source="public_id", read_only=True)


PICTURE_FIELDS = ["sha256", "width", "height", "byte_count", "format", "too_little_detail"]


# The rest only describe, for the schema, what search.results builds.


def _points(help_text: str) -> serializers.ListField:
    point = serializers.ListField(child=serializers.FloatField())
    return serializers.ListField(child=point, allow_null=True, help_text=help_text)


class WorkSummarySerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    title = serializers.CharField(allow_blank=True)
    creator = serializers.CharField(allow_blank=True)
    external_id = serializers.CharField(
        required=False, allow_null=True, help_text="Left out for another owner's work."
    )


class EvidenceSerializer(serializers.Serializer[Any]):
    verdict = serializers.ChoiceField(VERDICTS)
    score = serializers.FloatField(help_text="From 0 to 1, higher being closer.")
    reason = serializers.CharField(allow_blank=True)
    transform = _points("3×3, from pixels of the upright, full-size work to the query's.")
    query_region = _points("The outline of the shared part in the query.")
    work_region = _points("The same in the work.")
    query_overlap = serializers.FloatField(allow_null=True)
    work_overlap = serializers.FloatField(allow_null=True)
    edits = serializers.ListField(child=serializers.CharField(), allow_null=True)
    more_detail = serializers.ChoiceField(["work", "query", "equal"], allow_null=True)
    metrics = serializers.DictField(child=serializers.FloatField(allow_null=True))
    frame = serializers.IntegerField(help_text="Which of the query's sampled frames matched.")


class ResultSerializer(EvidenceSerializer):
    work = WorkSummarySerializer()
