"""The first cell of each notebook: install what is missing, and choose where results are kept."""

import importlib
import os
import shutil
import site
import subprocess
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

CLONE = Path(__file__).resolve().parents[1]


def _installed(*names: str) -> set[str]:
    """`name==version` for those of these distributions that are installed."""
    return {f"{name}=={found.version}" for name in names for found in metadata.distributions(name=name)}


def _missing_extras() -> list[str]:
    missing = {
        "cpu": not find_spec("paddle"),  # never beside another Paddle, which it would overwrite
        "gpu": shutil.which("nvidia-smi") and not find_spec("numba_cuda"),
        "board": not find_spec("visualdl"),
    }
    return [extra for extra, is_missing in missing.items() if is_missing]


def _install(extras: list[str]) -> bool:
    """Naming the installed Paddle holds pip to the CUDA libraries that it was built for."""
    project = f"{CLONE}[{','.join(extras)}]" if extras else str(CLONE)
    print(f"Installing {project}. This can take a few minutes.")
    paddle = _installed("paddlepaddle-gpu", "paddlepaddle")
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--editable", project, *paddle]
    pip = subprocess.run(command, capture_output=True, text=True)
    if pip.returncode:
        print(pip.stderr, file=sys.stderr)
    return not pip.returncode


def _install_what_is_missing() -> None:
    extras = _missing_extras()
    if _installed("w2v-paddle") and not extras:
        return
    installed = _install(extras)
    if not installed and "gpu" in extras:
        print("Going on without the gpu extra, so the fused engine will use the CPU.")
        installed = _install([extra for extra in extras if extra != "gpu"])
    if not installed:
        raise RuntimeError("pip failed, for the reason above. Fix that, and run this cell again.")
    # Python looks for editable installs, and for the user's own packages, only as it starts.
    sys.path.append(str(CLONE))
    if site.ENABLE_USER_SITE and site.getusersitepackages() not in sys.path:
        sys.path.insert(1, site.getusersitepackages())
    importlib.invalidate_caches()


def prepare() -> Path:
    """Make the package and Paddle importable, and return the folder for results."""
    _install_what_is_missing()
    if Path.home().name != "aistudio":
        return Path("runs")
    kept = Path.home() / "work"  # AI Studio deletes what is elsewhere
    os.environ.setdefault("W2V_CACHE", str(kept / "w2v_cache"))
    return kept / "runs"
