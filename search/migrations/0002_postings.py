from django.db import migrations

# No foreign keys: they would slow every insert, and deleting by work would need a second index.
# Index-only scans need vacuumed pages, so autovacuum runs after a fixed number of changes.
POSTINGS = """
CREATE TABLE search_posting (
    signature bigint NOT NULL,
    word integer NOT NULL,
    owner_id integer NOT NULL,
    work_id integer NOT NULL,
    placement integer NOT NULL
) WITH (
    autovacuum_vacuum_insert_threshold = 20000,
    autovacuum_vacuum_insert_scale_factor = 0.002,
    autovacuum_vacuum_scale_factor = 0.02
);
CREATE INDEX search_posting_lookup
    ON search_posting (word, owner_id, work_id) INCLUDE (signature, placement);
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
