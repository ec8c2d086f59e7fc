"""The notebooks, and how the package behaves in one. Both run in a real kernel."""

import ast
import os
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib.util import module_from_spec, spec_from_file_location
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from planted import TOPIC_OF, WORDS, purity, topic_sentences

import w2v_paddle as w2v
from w2v_paddle.saved.folders import has_checkpoint, is_finished
from w2v_paddle.vectors.evaluation import read_test_set

nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
jupyter_client = pytest.importorskip("jupyter_client")

FOLDER = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
PATIENCE = 300  # seconds, after which a kernel counts as hung


@pytest.fixture(autouse=True)
def kernel_environment(monkeypatch):
    """As if the kernel had started in the notebooks' folder, with no index to install from."""
    monkeypatch.setenv("PYTHONPATH", str(FOLDER), prepend=os.pathsep)
    monkeypatch.setenv("PIP_NO_INDEX", "1")


def parameter_cells(notebook):
    return [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]


def execute(name, result, **parameters):
    """Run a notebook. Returns the value that the expression `result` has at its end, and its pictures."""
    pytest.importorskip("visualdl")  # or the first cell would install it
    notebook = nbformat.read(FOLDER / name, 4)
    parameter_cells(notebook)[0].source += "".join(
        f"\n{key} = {value!r}" for key, value in parameters.items()
    )
    notebook.cells.append(nbformat.v4.new_code_cell(f"print(repr(({result})))"))
    nbclient.NotebookClient(notebook, timeout=PATIENCE, coalesce_streams=True).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "warning" not in printed.lower() and "\x1b" not in printed and "Installing" not in printed
    pictures = [kind for output in outputs for kind in output.get("data", {}) if kind.startswith("image/")]
    return ast.literal_eval(outputs[-1].text), pictures


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_clean_with_one_cell_of_parameters(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert len(parameter_cells(notebook)) == 1
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            ast.parse(cell.source, feature_version=(3, 10))


@pytest.fixture
def served(tmp_path):
    (tmp_path / "topics.txt").write_text("\n".join(topic_sentences()))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/topics.txt"
        server.shutdown()


def test_skipgram(paddle, served):
    words = {"PROBES": WORDS[:2], "ANALOGY": WORDS[:3]}
    loss, pictures = execute("1_skipgram.ipynb", "loss.item()", CORPUS=served, PLAIN_STEPS=50, **words)
    assert loss < 0.69
    assert purity(w2v.load("runs/skipgram/vectors_embds.tsv")) > 0.95
    assert list(Path().glob("runs/skipgram/run-1/logs/*"))
    assert pictures == ["image/png"]


def test_methods():
    Path("topics.txt").write_text("\n".join(topic_sentences(4000, strays=0.2)))
    rated = (f"{a} {b} {int(TOPIC_OF[a] == TOPIC_OF[b])}" for a, b in combinations(WORDS[:20], 2))
    Path("rated.txt").write_text("\n".join(rated))
    (scores, dims), pictures = execute(
        "2_methods.ipynb",
        "scores, [trial.settings['dim'] for trial in trials if trial.scores]",
        CORPUS="topics.txt",
        TEST_SETS=["rated.txt"],
        EPOCHS=10,
        DIM=6,
        DIMS=[2, 8],
        PROBE=WORDS[0],
        MISSPELT=WORDS[0] + "x",
        PAIRS=[WORDS[:2], WORDS[10:12]],
        AMBIGUOUS=WORDS[:1],
    )
    assert len(scores) == 6 and min(scores.values())[0] > 0.8  # tied ratings allow 0.86 at most
    assert dims == [2, 8]
    assert pictures == ["image/png"] * 3


def test_chinese_with_its_defaults(paddle):
    answers, pictures = execute("3_chinese.ipynb", "list(answers.values())")
    assert answers == ["体育", "音乐", "饮食"]
    vectors = w2v.load("runs/chinese/my_vectors.npz")
    assert vectors.analogy("中国", "北京", "日本")[0][0] == "东京"
    assert "篮球" in dict(vectors.most_similar("足球", k=7))
    assert pictures == ["image/svg+xml"]


def test_tasks_with_their_defaults(paddle):
    (methods, verdicts, found, answers), pictures = execute(
        "4_tasks.ipynb", "duplicates.report['methods'], verdicts, found, answers"
    )
    assert methods["head"]["accuracy"] > 0.8 > methods["mean"]["accuracy"]
    assert [verdict["duplicate"] for verdict in verdicts] == [True, False, False]
    assert {(pair["row1"], pair["row2"]) for pair in found} == {(1, 5), (2, 6)}
    assert [answer["categories"] for answer in answers] == [["banking"], ["space"]]
    assert pictures == ["image/png"] * 3


def import_beside_notebooks(name):
    spec = spec_from_file_location(name, FOLDER / f"{name}.py")
    spec.loader.exec_module(module := module_from_spec(spec))
    return module


def test_the_stand_in_analogies_are_a_test_set():
    path = import_beside_notebooks("samples").analogies(Path("sample.txt"))
    assert read_test_set(path).score(w2v.Vectors(["a", "b"], np.eye(2))).overall.total == 204


@pytest.fixture
def prepare_on(monkeypatch, tmp_path):
    """Run the first cell on a made-up machine. Returns its folder for results, and what pip was asked for."""

    def prepare(has, user="someone", pip_refuses="nothing"):
        setup, asked = import_beside_notebooks("notebook_setup"), []

        def pip(command, **options):
            asked.append(" ".join(command[command.index("--editable") + 1 :]).replace(str(setup.CLONE), "."))
            return subprocess.CompletedProcess(command, pip_refuses in asked[-1], stderr="conflict")

        setup.find_spec = has.split().count
        setup.shutil, setup.subprocess = SimpleNamespace(which=has.split().count), SimpleNamespace(run=pip)
        setup.metadata = SimpleNamespace(
            distributions=lambda name: [SimpleNamespace(version="3.2")] * has.split().count(name)
        )
        monkeypatch.setenv("HOME", str(tmp_path / user))
        monkeypatch.setattr(sys, "path", sys.path.copy())
        monkeypatch.delenv("W2V_CACHE", raising=False)
        return setup.prepare(), asked

    return prepare


@pytest.mark.parametrize(
    ("has", "asked"),
    [
        ("w2v-paddle paddle paddlepaddle visualdl", []),
        ("w2v-paddle paddle paddlepaddle-gpu visualdl nvidia-smi numba_cuda", []),
        ("", [".[cpu,board]"]),
        ("w2v-paddle visualdl", [".[cpu]"]),
        ("paddle paddlepaddle visualdl", [". paddlepaddle==3.2"]),
    ],
)
def test_the_first_cell_installs_only_what_is_missing(prepare_on, has, asked):
    assert prepare_on(has) == (Path("runs"), asked)
    assert "W2V_CACHE" not in os.environ


def test_in_ai_studio_paddle_stays_and_everything_is_kept_in_work(prepare_on, tmp_path):
    has, work = "paddle paddlepaddle-gpu visualdl nvidia-smi", tmp_path / "aistudio/work"
    assert prepare_on(has, "aistudio") == (work / "runs", [".[gpu] paddlepaddle-gpu==3.2"])
    assert Path(os.environ["W2V_CACHE"]).parent == work
    assert prepare_on(has, "aistudio", pip_refuses="[gpu]")[1][1:] == [". paddlepaddle-gpu==3.2"]
    with pytest.raises(RuntimeError, match="pip failed"):
        prepare_on(has, "aistudio", pip_refuses=".")


@pytest.fixture
def run_cell():
    """Runs code in one kernel, and returns its outputs. `interrupt_at` picks the one to interrupt after."""
    manager, client = jupyter_client.manager.start_new_kernel(startup_timeout=PATIENCE)

    def run(code, interrupt_at=lambda output: False):
        outputs = []

        def receive(message):
            if message["msg_type"] not in ("status", "execute_input"):
                outputs.append({"type": message["msg_type"], **message["content"]})
                if interrupt_at(outputs[-1]) and not any(map(interrupt_at, outputs[:-1])):
                    manager.interrupt_kernel()
                    Path("interrupted").touch()

        client.execute_interactive(code, output_hook=receive, timeout=PATIENCE, stop_on_error=False)
        return outputs

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_bar_is_one_output_that_is_redrawn_and_then_emptied(run_cell):
    outputs = run_cell(
        "from w2v_paddle import console\n"
        "console.SECONDS_BETWEEN_REDRAWS = 0\n"
        "with console.progress('<b>', 4, 'words') as show:\n"
        "    show(1), show(2)\n"
        "    raise KeyboardInterrupt"
    )
    assert [output["type"] for output in outputs] == ["display_data", *["update_display_data"] * 2, "error"]
    first, second, last = (output["data"] for output in outputs[:3])
    assert first["text/html"].startswith('&lt;b&gt; <progress value="0.250">')
    assert second["text/plain"].startswith("<b>: 50%") and not any(last.values())
    assert len({output["transient"]["display_id"] for output in outputs[:3]}) == 1


def test_a_plot_is_one_picture_and_nothing_else(run_cell):
    (output,) = run_cell(
        "import numpy as np, w2v_paddle as w2v\n"
        "from w2v_paddle.vectors.plots import plot_words\n"
        "plot_words(w2v.Vectors('abcdef', np.eye(6)), 'map.png')"
    )
    assert output["data"]["image/png"]


# So that a short run cannot end before the interrupt reaches it.
HOLD_THE_FIRST_BAR = """
import os, time
import w2v_paddle as w2v
from w2v_paddle import console

console.SECONDS_BETWEEN_REDRAWS = 0
publish = get_ipython().display_pub.publish

def publish_and_hold(data, **rest):
    publish(data, **rest)
    while "Training" in data["text/plain"] and not os.path.exists("interrupted"):
        time.sleep(0.01)

get_ipython().display_pub.publish = publish_and_hold
"""


@pytest.mark.parametrize("engine", ["fused", "paddle"])
def test_an_interrupted_cell_keeps_a_checkpoint_that_resume_finishes(run_cell, engine, request):
    if engine == "paddle":
        request.getfixturevalue("paddle")
    Path("topics.txt").write_text("\n".join(topic_sentences()))
    run_cell(HOLD_THE_FIRST_BAR)
    cell = f"w2v.train('topics.txt', engine={engine!r}, dim=16, epochs=3, output='run', resume=True)"

    outputs = run_cell(cell, interrupt_at=lambda output: "Training" in str(output.get("data")))
    assert outputs[-1]["ename"] == "KeyboardInterrupt"
    assert not any([output["data"] for output in outputs if "data" in output][-1].values())
    assert has_checkpoint(Path("run/run-1")) and not is_finished(Path("run/run-1"))

    outputs = run_cell(cell)
    assert outputs[-1]["type"] == "execute_result" and "60 words" in outputs[-1]["data"]["text/plain"]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "Resuming" in printed and "warning" not in printed.lower()
    vectors = w2v.load("run/run-1")
    assert len(vectors.trained.history) == 3 and purity(vectors) > 0.9
