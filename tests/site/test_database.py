import pytest
from django.core.management import call_command
from django.db import connection

from imgsim_site import database
from imgsim_site.errors import StartupError

pytestmark = pytest.mark.django_db


def pretend_pgvector(rows):
    """Shadow the catalogue, since temporary tables come first on the search path."""
    with connection.cursor() as cursor:
        cursor.execute(
            "CREATE TEMPORARY TABLE pg_available_extensions"
            " (name text, installed_version text, default_version text)"
        )
        cursor.executemany("INSERT INTO pg_available_extensions VALUES ('vector', %s, %s)", rows)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "lacks the pgvector extension"),
        ([(None, "0.5.1")], "has pgvector 0.5.1"),
        ([("0.7.4", "0.8.1")], "ALTER EXTENSION vector UPDATE"),
    ],
)
def test_a_missing_or_old_pgvector_is_explained(rows, message):
    pretend_pgvector(rows)
    with pytest.raises(StartupError, match=message):
        database.require_pgvector()


def test_the_migrations_match_the_models(capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert "No changes" in capsys.readouterr().out
