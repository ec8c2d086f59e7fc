"""Picks the engine and the device, and says why a GPU cannot be used."""

import os
import shutil
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Literal

from w2v_paddle.config import Config
from w2v_paddle.console import note, warn
from w2v_paddle.engines.base import Copy, Engine, Job
from w2v_paddle.engines.memory import check_fit, table_bytes
from w2v_paddle.errors import InputError, import_paddle
from w2v_paddle.machine import available_memory, usable_cores
from w2v_paddle.ranks import ranks_on_this_node

MOST_GPU_NEGATIVES = 1000  # a window's outputs are kept in shared memory
_INSTALL = {
    "fused": 'pip install "numba-cuda[cu12]>=0.30,<0.31" "numpy<2.5"',
    "paddle": "pip uninstall paddlepaddle && pip install paddlepaddle-gpu -i INDEX, with the index for "
    "your CUDA from https://www.paddlepaddle.org.cn/install/quick",
}


def _beyond_fused(config: Config, own_forward: bool) -> str | None:
    """What was asked for that only the paddle engine can do."""
    asked = {
        "a Layer with its own forward": own_forward,
        f"loss: {config.loss}": config.loss in ("softmax", "sampled_softmax"),
        f"optimizer: {config.optimizer}": config.optimizer != "sgd",
        **{name: name in config.given for name in ("batch_size", "batch_of")},
    }
    return next((what for what, wanted in asked.items() if wanted), None)


def _gpu_is_present() -> bool:
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return not hidden and (Path("/dev/nvidiactl").exists() or shutil.which("nvidia-smi") is not None)


def _try_gpu(config: Config) -> None:
    if config.engine == "paddle":
        paddle = import_paddle()
        if not paddle.is_compiled_with_cuda():
            raise RuntimeError("the installed Paddle is the CPU build")
        paddle.zeros([1]).cuda().numpy()
        return
    import numba_cuda  # noqa: F401  Numba's own CUDA target is too old for these kernels

    from w2v_paddle.engines.fused.gpu import try_launching

    try_launching()


def _gpu_obstacle(config: Config) -> str | None:
    if config.engine == "fused" and config.negatives > MOST_GPU_NEGATIVES:
        return f"its kernel takes up to {MOST_GPU_NEGATIVES} negatives. Lower negatives"
    try:
        _try_gpu(config)
    except InputError:
        raise
    except Exception as error:  # drivers and toolkits fail in many ways, and each is the reason to report
        reason = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        return f"{reason}. With an NVIDIA driver in place, run: {_INSTALL[config.engine]}"
    return None


def _device(config: Config) -> tuple[Literal["cpu", "gpu"], str | None]:
    """The device, and why it is not the GPU that is present."""
    if config.needs_cpu or (config.device == "auto" and not _gpu_is_present()):
        return "cpu", None
    if (obstacle := _gpu_obstacle(config)) and config.device == "gpu":
        raise InputError(f"device: gpu cannot be used: {obstacle}")
    return "cpu" if obstacle else "gpu", obstacle


def choose_engine(config: Config, own_forward: bool = False, announce: bool = False) -> Config:
    """The settings with `engine`, `device` and `threads` decided."""
    beyond = _beyond_fused(config, own_forward)
    if beyond and config.engine == "fused":
        raise InputError(f"The fused engine cannot run {beyond}. Set engine to paddle or auto.")
    if config.engine == "auto":
        config = replace(config, engine="paddle" if beyond else "fused")
    if config.engine == "paddle":
        import_paddle()
    device, obstacle = _device(config)
    threads = config.threads or max(1, usable_cores() // ranks_on_this_node())
    if announce:
        note(
            f"Engine {'svd' if config.model == 'svd' else config.engine}, device {device}, threads {threads}"
        )
    if obstacle:
        warn(f"Training on the CPU, since the GPU here cannot be used: {obstacle}")
    return replace(config, device=device, threads=threads)


def _make_copy(job: Job) -> Copy:
    if job.config.engine == "paddle":
        from w2v_paddle.engines.autograd import AutogradEngine

        return AutogradEngine(job)
    return import_module(f"w2v_paddle.engines.fused.{job.config.device}").make_engine(job)


def make_engine(job: Job) -> Engine:
    config = job.config
    copies = (config.threads or 1) if config.repeatable and config.engine == "fused" else 1
    is_spread = copies * job.ranks.count > 1
    check_fit(
        job,
        table_bytes(job) * (copies + is_spread) * ranks_on_this_node(),
        available_memory(),
        "this machine",
    )
    if not is_spread:
        return _make_copy(job)
    from w2v_paddle.engines.spread import Spread

    each = replace(job, config=replace(config, threads=1)) if copies > 1 else job
    return Spread(job, [_make_copy(each) for _ in range(copies)])
