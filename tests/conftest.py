import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from w2v_paddle.cli import run_command
from w2v_paddle.config import configure
from w2v_paddle.engines.choice import choose_engine
from w2v_paddle.errors import InputError, import_paddle

with suppress(ImportError):  # the engines' tests also run on GPU hosts that have little installed
    from hypothesis import settings

    settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
    settings.load_profile("seeded")

if os.environ.get("NUMBA_ENABLE_CUDASIM"):
    import simulated_warps

    simulated_warps.install()


def _usable(engine, device):
    try:
        choose_engine(configure(engine=engine, device=device))
    except InputError as error:
        pytest.skip(str(error)[:80])
    return {"engine": engine, "device": device}


@pytest.fixture(scope="session", params=["fused-cpu", "fused-gpu", "paddle-cpu", "paddle-gpu"])
def backend(request):
    """Settings for each engine on each device."""
    return _usable(*request.param.split("-"))


@pytest.fixture(scope="session", params=["cpu", "gpu"])
def fused(request):
    return _usable("fused", request.param)


@pytest.fixture(scope="session")
def gpu():
    return _usable("fused", "gpu")


@pytest.fixture(scope="session")
def paddle():
    _usable("paddle", "cpu")
    return import_paddle()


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
        code = run_command([str(argument) for argument in arguments])
        return subprocess.CompletedProcess([sys.executable, *arguments], code, *capsys.readouterr())

    return run
