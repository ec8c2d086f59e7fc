"""Training under `paddle.distributed.launch`, with real ranks."""

import json
import re
import signal
from pathlib import Path

import pytest
from launching import log_of, private_network, ranks_of, wait_until
from on_each_rank import RECIPES
from planted import WORDS, purity, topic_sentences, train

import w2v_paddle as w2v

ROOT = Path(__file__).parents[1]
TEXT = "\n".join(topic_sentences(6000))
TWO_NODES = "--nnodes 2 --nproc_per_node 1 --master 127.0.0.1:8090 --rank"
ENDLESS = "--corpus topics.txt --output runs --dim 16 --threads 1 --epochs 60 --checkpoint-epochs 1"


@pytest.fixture
def network(paddle):
    with private_network() as network:
        yield network


@pytest.fixture(scope="module")
def node(paddle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("node")
    (folder / "topics.txt").write_text(TEXT)
    (folder / "changed.txt").write_text(TEXT[:-4] + "zzzz")
    with private_network() as network:
        launcher = network.launch(folder, "--nproc_per_node 2", ROOT / "tests/on_each_rank.py")
        assert launcher.wait(200) == 0, log_of(folder) + log_of(folder, 1)
    return folder


@pytest.fixture(scope="module")
def found(node):
    return [json.loads((node / f"found-{rank}.json").read_text()) for rank in range(2)]


@pytest.mark.parametrize("recipe", RECIPES)
def test_two_ranks_end_with_one_model_that_has_learnt(found, recipe):
    assert found[0][recipe] == found[1][recipe]
    assert found[0][recipe]["purity"] > 0.95


def test_the_vocabulary_is_that_of_one_process(found, node):
    assert found[0]["skipgram"]["words"] == w2v.read_corpus(node / "topics.txt").vocabulary.words


def test_the_same_seed_gives_the_same_bytes(found):
    assert found[0]["again"] == found[0]["skipgram"]


def test_a_signal_to_one_rank_stops_all_and_resuming_loses_nothing(found):
    assert found[0]["resumed"] == found[1]["resumed"] == found[0]["skipgram"]


def test_a_busy_rank_is_waited_for(found):
    assert found[0]["slow"] == found[0]["skipgram"]


def test_rank_0_alone_logs_and_saves(node):
    assert [path.name for path in node.glob("saved-*")] == ["saved-0"]
    assert "epoch 3/3" in log_of(node)
    assert not re.search("epoch|Engine", log_of(node, 1))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("other setting", "window is 3 on rank 0, but 4 on rank 1"),
        ("other text", "file 1 is text with checksum .* Give every rank the same corpus"),
        ("other text in memory", "Give every rank the same corpus"),
        ("missing file", "There is no corpus absent.txt"),
        ("svd", "svd takes no steps, so it cannot be spread"),
    ],
)
def test_a_job_that_cannot_be_shared_is_refused_on_every_rank(found, fault, message):
    assert all(re.search(message, rank[fault]) for rank in found)


def start_two_nodes(network, folders, *flags):
    for folder in folders:
        folder.mkdir(exist_ok=True)
        (folder / "topics.txt").write_text(TEXT)
    command = ROOT / "train.py", *ENDLESS.split(), "--no-visualdl", *flags
    return [network.launch(folder, f"{TWO_NODES} {rank}", *command) for rank, folder in enumerate(folders)]


def test_a_killed_rank_ends_the_job_and_other_ranks_resume_it(network, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    nodes = start_two_nodes(network, [first, second])
    wait_until((first / "runs/run-1/checkpoint.safetensors").exists, *nodes)
    ranks_of(nodes[1])[0].kill()
    assert all(node.wait(60) for node in nodes)
    assert re.search(r"error: Rank 0 .*dead or hung.*--resume", log_of(first))
    assert not (second / "runs").exists()

    done = len(w2v.load(first / "runs").trained.history)
    three = network.launch(first, "--nproc_per_node 3", ROOT / "train.py", "--output", "runs", "--resume")
    assert three.wait(200) == 0, log_of(first)
    resumed = log_of(first).partition("Resuming")[2]
    assert "ranks 3" in resumed and re.findall(r"epoch (\d+)/", resumed)[0] == str(done + 1)
    assert purity(w2v.load(first / "runs")) > 0.95


@pytest.mark.parametrize("hung", [0, 1])
def test_a_hung_rank_ends_the_job_and_one_process_resumes_it(network, tmp_path, hung):
    folders = [tmp_path / "first", tmp_path / "second"]
    nodes = start_two_nodes(network, folders, "--rank-timeout", 20)
    wait_until((folders[0] / "runs/run-1/checkpoint.safetensors").exists, *nodes)
    ranks_of(nodes[hung])[0].send_signal(signal.SIGSTOP)
    assert nodes[1 - hung].wait(60)
    assert re.search(r"error: Waited 20 s for .*rank.*--resume", log_of(folders[1 - hung]))
    resumed = train(folders[0] / "topics.txt", output=folders[0] / "runs", resume=True, epochs=None)
    assert purity(resumed) > 0.95 and set(resumed.words) == set(WORDS)
