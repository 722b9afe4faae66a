"""Whether this process is indexing memories, for the threads that tell the user why it is slow."""

is_indexing = False


class Indexing:
    def __enter__(self) -> None:
        global is_indexing
        is_indexing = True

    def __exit__(self, *error: object) -> None:
        global is_indexing
        is_indexing = False
