import pytest
from doctor_helpers import findings
from helpers import (
    new_repository,
)


@pytest.mark.parametrize(("ours", "theirs"), [("a-b", "a_b"), ("a-b", "a/b"), ("项目", "工具")])
def test_shared_by_accident(tmp_path, ours, theirs):
    repo, other = new_repository(tmp_path / ours), new_repository(tmp_path / theirs)
    assert [file for file, _ in findings("shared", cwd=repo)] == [str(other)]
