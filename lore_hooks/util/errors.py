"""Define the error that lore reports to users, and turn any exception into a message."""


class LoreError(Exception):
    """A failure that the user can fix. The message says what happened and what to do."""


def explain(error: Exception) -> str:
    """Return a short message for any exception, to show in place of a traceback."""
    if isinstance(error, LoreError):
        return str(error)
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return f"{error.filename}: {cause}" if error.filename else cause
    return f"unexpected {type(error).__name__}: {error}"
