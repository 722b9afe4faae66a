class LoreError(Exception):
    """A failure that the user can mend. The message says what happened and what to do."""


def explain(error: Exception) -> str:
    """One sentence for any failure, for the front ends' error boundaries."""
    if isinstance(error, LoreError):
        return str(error)
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        if error.filename:
            return f"{error.filename}: {cause}"
        return cause
    return f"unexpected {type(error).__name__}: {error}"
