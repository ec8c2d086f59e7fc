"""What this process may use. In a container that is less than what the machine has."""

import math
import os
import re
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")
_MEMINFO = Path("/proc/meminfo")


def _numbers(*files: Path, after: str = "") -> list[int]:
    """The numbers in those of the files that exist. Control groups have two versions, hence two names."""
    text = " ".join(file.read_text() for file in files if file.exists())
    return [int(number) for number in re.findall(rf"{after}\s*(-?\d+)", text)]


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    match _numbers(_CGROUP / "cpu.max", _CGROUP / "cpu/cpu.cfs_quota_us", _CGROUP / "cpu/cpu.cfs_period_us"):
        case [quota, period] if quota > 0:
            return min(cores, math.ceil(quota / period))
    return cores


def available_memory() -> int:
    """Bytes that can be taken without swapping or being killed."""
    if not _MEMINFO.exists():
        import psutil

        return psutil.virtual_memory().available
    free = _numbers(_MEMINFO, after="MemAvailable:")[0] * 1024
    limits = _numbers(_CGROUP / "memory.max", _CGROUP / "memory/memory.limit_in_bytes")
    # The group's total also counts cached files, which give way.
    held = _numbers(_CGROUP / "memory.stat", _CGROUP / "memory/memory.stat", after=r"\b(?:anon|total_rss) ")
    return min([free, *(max(limit - sum(held), 0) for limit in limits)])
