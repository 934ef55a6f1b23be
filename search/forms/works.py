from typing import Any

from django import forms
from django.db.models import Q
from django.http import QueryDict
from rest_framework import serializers

from search.api.works import KeywordsField
from search.models import Work
from search.models.works import TEXT_LENGTH

SEARCHED = ("title", "creator", "copyright", "keywords", "file_name", "external_id")


class Keywords(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        try:
            return KeywordsField().to_internal_value(super().clean(value))
        except serializers.ValidationError:
            raise forms.ValidationError("These keywords have an invalid character.") from None


class GalleryForm(forms.Form):
    q = forms.CharField(max_length=200, required=False)

    def condition(self) -> Q:
        """Every word is in one of a work's texts."""
        condition = Q()
        for word in self.cleaned_data["q"].split():
            condition &= Q(*((f"{name}__icontains", word) for name in SEARCHED), _connector=Q.OR)
        return condition


class DetailsForm(forms.Form):
    title = forms.CharField(max_length=TEXT_LENGTH, required=False)
    creator = forms.CharField(max_length=TEXT_LENGTH, required=False)
    copyright = forms.CharField(max_length=TEXT_LENGTH, required=False)
    keywords = Keywords(required=False, help_text="With commas between them.")

    def __init__(self, work: Work, data: QueryDict | None) -> None:
        initial = {name: getattr(work, name) for name in self.base_fields}
        super().__init__(data, initial=initial | {"keywords": ", ".join(work.keywords)})

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}
