import pytest
from drivers import NPM


@pytest.fixture(autouse=True)
def real_agents():
    if NPM is None:
        pytest.skip("run these with `make test-agents`")
