from pathlib import Path

import pytest

from w2v_paddle import machine


@pytest.mark.parametrize(
    ("files", "cores", "memory"),
    [
        ({}, 8, 1024_000),
        ({"cpu.max": "max 100000", "memory.max": "max"}, 8, 1024_000),
        (
            {"cpu.max": "150000 100000", "memory.max": "900", "memory.stat": "anon 200\nactive_anon 50"},
            2,
            700,
        ),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8, 1024_000),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3, 1024_000),
        ({"memory/memory.limit_in_bytes": "900", "memory/memory.stat": "rss 1\ntotal_rss 300"}, 8, 600),
    ],
)
def test_a_container_limits_cores_and_memory(files, cores, memory, monkeypatch):
    for name, text in (files | {"meminfo": "MemTotal: 9999 kB\nMemAvailable:   1000 kB\n"}).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.setattr(machine, "_CGROUP", Path())
    monkeypatch.setattr(machine, "_MEMINFO", Path("meminfo"))
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    assert (machine.usable_cores(), machine.available_memory()) == (cores, memory)
