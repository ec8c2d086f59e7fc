import io
import shutil
import socket
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from made_vectors import random_vectors
from matplotlib.figure import Figure
from PIL import Image
from scipy import ndimage
from sklearn.manifold import TSNE, trustworthiness

from w2v_paddle import InputError
from w2v_paddle.training.board import Board
from w2v_paddle.vectors.plots import canvas, plot_pairs, plot_words
from w2v_paddle.vectors.plots.tsne import tsne
from w2v_paddle.vectors.search import unit

AWKWARD = ["$x^$", "[red]", "<b>", "a&b", "_under"]
CHINESE = ["中国", "北京", "日本", "东京"]
QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # the page asks for an outside script
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
]


def texts(svg):
    return [node.text for node in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture
def figures(monkeypatch):
    saved, save = [], Figure.savefig
    monkeypatch.setattr(
        Figure, "savefig", lambda figure, *to, **how: (saved.append(figure), save(figure, *to, **how))
    )
    return saved


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_chosen_words_stay_text(method, w2v_command):
    random_vectors([*AWKWARD, *CHINESE, "new\nline", "other"]).save("run")
    done = w2v_command(
        "plot", "run", *AWKWARD, *CHINESE, "new\nline", "--method", method, "--output", "x.svg"
    )
    assert (done.stdout, done.stderr) == ("x.svg\n", "")
    assert set(texts("x.svg")) >= {*AWKWARD, *CHINESE, "new\\x0aline"} and "other" not in texts("x.svg")


def test_labels_in_a_crowd_do_not_overlap_and_the_inset_holds_the_nearest(figures):
    plot_words(random_vectors(400), "x.png", top=250, method="pca", zoom="W399")
    whole, inset = figures[0].axes
    boxes = [text.get_window_extent() for text in whole.texts]
    assert len(boxes) > 200 and not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    labels = [text for text in inset.texts if text.get_text()]
    assert len(labels) == 30 and labels[0].get_text() == "w399"
    assert labels[0].get_position() == pytest.approx(
        (np.mean(inset.get_xlim()), np.mean(inset.get_ylim())), abs=1e-6
    )


def test_each_pair_is_an_arrow_from_its_first_word(figures):
    plot_pairs(random_vectors(), "x.png", [("w1", "w2"), ("w3", "w4")])
    notes = figures[0].axes[0].texts
    words = {note.get_position(): note.get_text() for note in notes if note.get_text()}
    assert [(words[arrow.xyann], words[arrow.xy]) for arrow in notes[:2]] == [("w1", "w2"), ("w3", "w4")]


@pytest.mark.parametrize("clusters", [1, 10])
def test_tsne_keeps_neighbours_as_scikit_learns_does(clusters):
    centres = random_vectors(clusters, 30, seed=1).matrix.repeat(300 // clusters, axis=0)
    rows = unit(random_vectors(300, 30).matrix + centres)
    theirs = TSNE(random_state=1).fit_transform(rows)
    assert trustworthiness(rows, tsne(rows, 1)) > trustworthiness(rows, theirs) - 0.02


@pytest.mark.parametrize("rows", [np.eye(2), np.ones((5, 3)), np.zeros((3, 2))])
def test_tsne_places_few_equal_or_zero_rows(rows):
    assert np.isfinite(tsne(unit(rows.astype(np.float32)), 1)).all()


def test_a_notebook_shows_a_plot_whether_or_not_it_is_saved():
    formatters = pytest.importorskip("IPython.core.formatters")
    shown, vectors = formatters.DisplayFormatter().format, random_vectors(5)
    assert set(shown(plot_pairs(vectors, pairs=[("w1", "w2")]))[0]) == {"text/plain", "image/png"}
    assert not list(Path().iterdir())
    assert shown(plot_words(vectors, "x.svg"))[0] == {
        "text/plain": "Picture('x.svg')",
        "image/svg+xml": Path("x.svg").read_text(),
    }


def test_chinese_labels_are_drawn_with_their_own_glyphs():
    if canvas._fonts_for(set("".join(CHINESE)))[1]:
        pytest.skip("needs a font for Chinese")
    for name, words in ("one.png", CHINESE), ("other.png", CHINESE[::-1]):
        plot_words(random_vectors(words), name, method="pca")
    assert Path("one.png").read_bytes() != Path("other.png").read_bytes()  # empty boxes would be equal


def test_what_cannot_be_drawn_is_refused(monkeypatch):
    monkeypatch.setattr(canvas.font_manager, "findSystemFonts", list)
    for vectors, name, message in [
        (random_vectors(CHINESE), "x.png", "No installed font can draw 4 of the labels"),
        (random_vectors(), "x.jpeg", "does not end in .png or .svg"),
        (random_vectors(1), "x.png", "takes 2 to 10,000 words"),
    ]:
        with pytest.raises(InputError, match=message):
            plot_words(vectors, name)
        assert not Path(name).exists()


def test_the_board_logs_centred_points_of_at_most_200_dimensions():
    visualdl = pytest.importorskip("visualdl")
    with Board(Path("logs")) as board:
        board.embeddings(random_vectors(["a\nb", "\xa0", *map(str, range(250))], 300), "epoch_1")
        board.text("probes/100%", "near", 0)
    reader = visualdl.LogReader(file_path=str(next(Path("logs").iterdir())))
    records = reader.get_data("embeddings", "epoch_1")[0].embeddings.embeddings
    points = np.array([record.vectors for record in records])
    assert points.shape == (252, 200) and np.abs(points.mean(axis=0)).max() < 1e-6
    assert [record.label[0] for record in records[:3]] == ["a\\x0ab", "'\\xa0'", "0"]


def test_the_board_refuses_a_port_that_is_taken():
    pytest.importorskip("visualdl")
    random_vectors().save("run")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [sys.executable, "-m", "w2v_paddle", "board", "run", f"--port={taken.getsockname()[1]}"]
        failed = subprocess.run(command, capture_output=True, text=True)
    assert failed.returncode == 1 and "is taken" in failed.stderr


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER)
        yield browser.new_page(locale="en-US")


@pytest.fixture
def board_address():
    pytest.importorskip("visualdl")
    with Board(Path("output/run-1/logs")) as board:
        for epoch in range(5):
            board.scalar("loss", 1 / (1 + epoch), epoch)
        board.embeddings(random_vectors(["<b>first</b>", *map(str, range(299))], 300), "epoch_1")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "w2v_paddle", "board", "output", f"--port={port}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any(f"Running VisualDL at http://127.0.0.1:{port}" in line for line in server.stderr)
            yield f"http://127.0.0.1:{port}/app"
        finally:
            server.terminate()


def comes_to_show(page, looks_right):
    for _ in range(60):
        picture = Image.open(io.BytesIO(page.locator("canvas").first.screenshot())).convert("RGB")
        if looks_right(np.asarray(picture, int)):
            return True
        page.wait_for_timeout(250)
    return False


def test_a_browser_sees_the_loss_curve_the_points_and_a_label(page, board_address):
    page.goto(f"{board_address}/scalar")
    assert comes_to_show(page, lambda pixels: (pixels[..., 2] - pixels[..., 0] > 100).any(axis=0).sum() > 250)
    page.goto(f"{board_address}/high-dimensional")
    page.get_by_text("Points: 300").wait_for()
    assert comes_to_show(page, lambda pixels: ndimage.label(pixels.max(axis=2) < 200)[1] > 100)
    page.locator("input[type=text]").fill("first")
    page.get_by_text("<b>first</b>", exact=True).wait_for()
