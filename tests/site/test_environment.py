from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from imgsim_site import environment, home
from imgsim_site.errors import StartupError

READERS = {
    "switch": lambda: environment.switch("SETTING", default=False),
    "count": lambda: environment.count("SETTING", 3),
    "names": lambda: environment.names("SETTING"),
    "origin": lambda: environment.origin("SETTING", "http://localhost"),
    "database": lambda: environment.database("SETTING", "postgresql:///imgsim"),
    "email": lambda: environment.email("SETTING"),
}


def read(kind, value):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SETTING", value)
        return READERS[kind]()


@pytest.mark.parametrize(
    ("kind", "value", "expected"),
    [
        ("switch", " On ", True),
        ("switch", "FALSE", False),
        ("count", "", 3),
        ("names", "sift, ehd,,sift,", ["sift", "ehd"]),
        ("origin", "HTTPS://Photos.example.org:8443/", "https://photos.example.org:8443"),
    ],
)
def test_values_are_read_as_people_type_them(kind, value, expected):
    assert read(kind, value) == expected


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("switch", "perhaps"),
        ("count", "0"),
        ("origin", "pictures.example.org"),
        ("origin", "https://example.org/imgsim"),
        ("origin", "https://example.org:port"),
        ("database", "sqlite:///photos.db"),
        ("database", "postgresql://ada:hunter2@db.example.org"),
        ("email", "mail.example.org"),
    ],
)
def test_a_wrong_value_names_its_variable_and_is_not_repeated(kind, value):
    with pytest.raises(StartupError, match=r"^SETTING must be") as raised:
        read(kind, value)
    assert value not in str(raised.value)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_any_password_survives_in_the_database_url(password):
    url = f"postgresql://ada:{quote(password, safe='')}@db.example.org/photos"
    assert read("database", url)["PASSWORD"] == password


def test_each_home_keeps_a_secret_key_of_its_own(tmp_path):
    one, other = tmp_path / "one", tmp_path / "other"
    home.prepare(one)
    home.prepare(other)
    assert home.secret_key(one) == home.secret_key(one) != home.secret_key(other)
