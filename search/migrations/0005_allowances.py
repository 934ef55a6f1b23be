from django.db import migrations

# Unlogged and with no foreign key, so that counting a request never waits for the disk.
# A crash empties it, which only gives every token a fresh allowance.
ALLOWANCES = """
CREATE UNLOGGED TABLE search_allowance (
    token_id bigint PRIMARY KEY,
    spent_until timestamptz NOT NULL
) WITH (fillfactor = 30)
"""


class Migration(migrations.Migration):
    dependencies = [("search", "0004_batches_watches_webhooks")]

    operations = [migrations.RunSQL(ALLOWANCES, "DROP TABLE search_allowance")]
