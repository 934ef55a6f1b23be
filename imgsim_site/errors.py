"""The error that stops a command before it starts."""


class StartupError(Exception):
    """A fault in the set-up, with a message that tells the operator how to mend it."""
