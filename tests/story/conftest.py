import pytest

from tests.support.story_service import StoryHarness


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stories.sqlite"


@pytest.fixture
def harness(path):
    harness = StoryHarness(path)
    yield harness
    harness.database.close()
