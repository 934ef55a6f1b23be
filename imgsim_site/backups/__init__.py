"""A backup is a folder with the whole database, the secret and every stored file."""
