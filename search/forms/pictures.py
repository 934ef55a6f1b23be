"""The forms that take a picture, as a file or by its address."""

from typing import Any

from django import forms
from django.conf import settings

from descriptors.imaging.limits import MAX_BYTES
from plugins import registry
from plugins.tasks.querying import Region
from search.find import Query
from search.forms.works import Keywords
from search.models.checks import URL_LENGTH
from search.uploads import Upload

MODES = {"copy": "Copies", "similar": "Similar", "object": "Object"}
AUTOMATIC = ("", "Automatic")


def _address_field(label: str, placeholder: str, help_text: str = "") -> forms.CharField:
    """Not a URLField, whose input would refuse an address typed without its scheme."""
    attributes = {"inputmode": "url", "autocapitalize": "none", "placeholder": placeholder}
    return forms.CharField(
        label=label,
        max_length=URL_LENGTH,
        required=False,
        help_text=help_text,
        widget=forms.TextInput(attributes),
    )


class PictureForm(forms.Form):
    image = forms.FileField(
        required=False,
        allow_empty_file=True,  # Upload has the better message
        widget=forms.FileInput({"class": "unseen", "data-max-bytes": MAX_BYTES}),
    )
    image_url = _address_field("Or the picture’s own address", "https://example.com/photo.jpg")

    def clean(self) -> None:
        if not (self.errors or self.cleaned_data["image"] or self.cleaned_data["image_url"]):
            raise forms.ValidationError("Choose a picture, or give its address.")

    def upload(self) -> Upload:
        if file := self.cleaned_data["image"]:
            return Upload.from_file(file)
        return Upload.from_url(self.cleaned_data["image_url"])


class CheckForm(PictureForm):
    source_url = _address_field(
        "The page where you found it",
        "https://example.com/article",
        "Optional. It goes into the evidence and the takedown notice.",
    )


class SearchForm(PictureForm):
    mode = forms.ChoiceField(
        choices=MODES, initial="copy", widget=forms.RadioSelect({"class": "unseen"})
    )
    keywords = Keywords(required=False, help_text="With commas between. Such works rank higher.")
    descriptor = forms.ChoiceField(
        choices=lambda: [AUTOMATIC, *((name, name) for name in settings.IMGSIM_DESCRIPTORS)],
        required=False,
    )
    metric = forms.ChoiceField(
        choices=lambda: [AUTOMATIC, *((name, name) for name in registry.metrics())], required=False
    )
    # The box around an object, in fractions of the picture: a preview may be smaller than it.
    left = forms.FloatField(min_value=0, max_value=1, required=False, widget=forms.HiddenInput)
    top = forms.FloatField(min_value=0, max_value=1, required=False, widget=forms.HiddenInput)
    right = forms.FloatField(min_value=0, max_value=1, required=False, widget=forms.HiddenInput)
    bottom = forms.FloatField(min_value=0, max_value=1, required=False, widget=forms.HiddenInput)

    def query(self) -> Query:
        """The fields that belong to other modes are hidden on the page, and ignored here."""
        image, given = self.upload(), self.cleaned_data
        options: dict[str, Any] = {}
        if given["mode"] == "similar":
            options = {name: given[name] for name in ("keywords", "descriptor", "metric")}
        elif given["mode"] == "object":
            options = {"region": self._region(*image.info.size)}
        return Query(image, given["mode"], **{name: one for name, one in options.items() if one})

    def _region(self, width: int, height: int) -> Region | None:
        edges = [self.cleaned_data[name] for name in ("left", "top", "right", "bottom")]
        if None in edges:
            return None
        sides = (width, height, width, height)
        left, top, right, bottom = (round(e * side) for e, side in zip(edges, sides, strict=True))
        return left, top, right - left, bottom - top
