from django.db import migrations

# Packing and deleting replace rows all the time, so their space must be freed soon.
POSTINGS = """
CREATE TABLE search_posting (
    word integer NOT NULL,
    low smallint NOT NULL,
    high smallint NOT NULL,
    postings bytea NOT NULL
) WITH (autovacuum_vacuum_threshold = 20000, autovacuum_vacuum_scale_factor = 0.1);
CREATE INDEX search_posting_lookup ON search_posting (word, low, high);
"""


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]

    operations = [
        migrations.RunSQL(POSTINGS, "DROP TABLE search_posting"),
        # Packed features hardly compress, and searches would pay to unpack them.
        migrations.RunSQL(
            "ALTER TABLE search_feature ALTER COLUMN data SET STORAGE EXTERNAL",
            migrations.RunSQL.noop,
        ),
    ]
