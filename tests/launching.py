"""Real ranks under Paddle's launcher, in a network of their own: its stores listen on every interface."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest


class Network:
    def __init__(self, holder):
        self.enter = ["nsenter", "--target", str(holder.pid), "--user", "--net", "--preserve-credentials"]
        self.started = []

    def launch(self, folder, flags, *command):
        """A launcher, as one node whose files and cache are in `folder`."""
        folder.mkdir(exist_ok=True)
        launcher = [sys.executable, "-m", "paddle.distributed.launch", "--host", "127.0.0.1", *flags.split()]
        settings = {
            "GLOO_SOCKET_IFNAME": "lo",
            "W2V_CACHE": str(folder / "cache"),
        }
        with (folder / "launcher.log").open("w") as log:
            node = subprocess.Popen(
                [*self.enter, *launcher, *map(str, command)],
                cwd=folder,
                env=os.environ | settings,
                stdout=log,
                stderr=log,
            )
        self.started.append(node)
        return node


@contextmanager
def private_network():
    command = "unshare --map-root-user --net sh -c 'ip link set lo up && echo up && exec cat'"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(f"exec {command}", shell=True, text=True, **pipes) as holder:
        if holder.stdout.readline() != "up\n":
            pytest.skip(f"needs a network namespace: {holder.stderr.read()[:80]}")
        network = Network(holder)
        try:
            yield network
        finally:
            for node in (node for node in network.started if node.poll() is None):
                for process in (*ranks_of(node), psutil.Process(node.pid)):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                node.wait()


def ranks_of(node):
    return psutil.Process(node.pid).children()


def log_of(folder, local_rank=0):
    path = Path(folder, "log", f"workerlog.{local_rank}")
    return path.read_text() if path.exists() else ""


def wait_until(condition, *nodes):
    while not condition():
        assert all(node.poll() is None for node in nodes), "a launcher ended early"
        time.sleep(0.05)
