import pytest
from helpers import write, write_memory


@pytest.fixture
def notes(repo, store):
    write(repo / "src/auth/token.py", "x = 1\n")
    write(repo / "other.txt", "x\n")
    write_memory(store, "token", "Retry once on 401, in src/auth/token.py.")
    write_memory(store, "pool", "Never raise MAX_POOL_SIZE or call drainPool twice.")
    for number in range(9):
        write_memory(
            store, f"other{number}", f"Topic{number} is settled, as the handbook explains."
        )
