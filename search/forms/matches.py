from django import forms

from search.models import MatchState
from search.models.decisions import NOTE_LENGTH


class DecisionForm(forms.Form):
    state = forms.ChoiceField(choices=MatchState.choices)
    version = forms.IntegerField(min_value=0)
    note = forms.CharField(
        label="Note (optional)",
        max_length=NOTE_LENGTH,
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )
