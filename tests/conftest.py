import shutil

import pytest
from leaderboard_helpers import furnish

from signalkit import project


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(furnish(tmp_path))
    return tmp_path


@pytest.fixture
def editable(workspace):
    for name in ("agent", "feature"):
        shutil.copytree(project.STARTER / name, name)
