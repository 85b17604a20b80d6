import os
import shutil

import pytest
from leaderboard_helpers import furnish

from signalkit import project
from signalkit.workers import ONE_THREAD

os.environ.update(ONE_THREAD)  # before torch is imported, since the tests already run in parallel


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(furnish(tmp_path))
    return tmp_path


@pytest.fixture
def editable(workspace):
    for name in ("agent", "feature"):
        shutil.copytree(project.STARTER / name, name)
