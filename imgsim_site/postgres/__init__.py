"""The embedded PostgreSQL, which runs when no DATABASE_URL is set."""
