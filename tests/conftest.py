import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from w2v_paddle.cli import main

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path, tmp_path_factory, monkeypatch):
    """No test reads the user's cache or writes into the checkout."""
    monkeypatch.setenv("W2V_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def real_data():
    if "W2V_DATA" not in os.environ:
        pytest.skip("needs W2V_DATA")
    return Path(os.environ["W2V_DATA"])


@pytest.fixture
def w2v_command(capsys):
    """Run `w2v` in this process."""

    def run(*arguments):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return subprocess.CompletedProcess([sys.executable, *arguments], code, *capsys.readouterr())

    return run
