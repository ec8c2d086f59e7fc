"""For rows that cannot be twice as fast as their peer: the part of the work that cannot be left out."""

from cases import Floor, Script

from w2v_paddle.machine import usable_cores

NUMPY, KERNELS = "import numpy as np", "import numba, pyarrow.compute"
READ_WORDS = "words = json.load(open({run!r} + '/vocabulary.json'))['words']"

LOADING_A_KERNEL = Floor(
    "Numba loads a kernel of ten lines from its cache",
    KERNELS,
    Script("import numpy as np\nfrom w2v_paddle.data.alias import alias_table", "alias_table(np.ones(1))"),
)


def _job(corpus, settings):
    return f"""
        from w2v_paddle.config import configure
        from w2v_paddle.data.order import Order
        from w2v_paddle.engines.choice import choose_engine, make_engine
        from w2v_paddle.training.jobs import make_job
        from w2v_paddle.training.start import starting_weights
        import numpy as np
        job = make_job(choose_engine(configure(corpus={str(corpus)!r}, **{settings})))
        engine, order = make_engine(job), Order(job.items, 1)
        engine.load(starting_weights(job, None), {{}})
        size = engine.leg_size(10**9)
        legs = [leg for epoch in range(job.config.epochs) for leg in order.legs(epoch, size)]
    """


_STEPS = "for leg in legs: list(engine.train(leg, np.full(leg.starts.size, job.lr, np.float32), 0))"


def fused_steps(corpus, settings):
    imports = KERNELS + ", scipy.sparse" * (settings.get("model") == "glove")
    script = Script(_job(corpus, settings), _STEPS)
    return Floor("Loading the kernel, and running it over our epochs", imports, script)


def paddles_steps(corpus, settings):
    ready = """
        batches = iter(list(map(engine._batches, legs)))
        engine._batches = lambda leg: next(batches)
    """
    before = Script(_job(corpus, settings) + ready, _STEPS)
    return Floor("Paddle's own steps, on batches that are made already", "import paddle", before)


def svd(words):
    timed = """
        from sklearn.utils.extmath import randomized_svd
        randomized_svd(matrix, 100)
    """
    before = f"{NUMPY}\nmatrix = np.random.rand({words}, {words}).astype(np.float32)"
    return Floor("scikit-learn's SVD, with its import", NUMPY, Script(before, timed))


_ARROW = "import pyarrow.compute as pc\nfrom w2v_paddle.text.arrays import strings"
_COUNT = """
def count(text):
    return pc.ascii_split_whitespace(strings([text]).view("large_utf8")).values.value_counts()
"""


def counting(corpus):
    timed = f"count(open({str(corpus)!r}).read())"
    return Floor("Arrow splits and counts the words", _ARROW, Script(f"{_ARROW}\n{_COUNT}", timed))


def cutting_chinese(corpus):
    timed = f"""
        import rjieba
        from concurrent.futures import ThreadPoolExecutor
        from unicodedata import normalize
        lines = [normalize("NFKC", line) for line in open({str(corpus)!r})]
        cut = lambda part: count(" ".join(rjieba.cut("".join(lines[part::16]).lower())))
        list(ThreadPoolExecutor({usable_cores()}).map(cut, range(16)))
    """
    work = "Unicode's normal form; then rjieba cuts and Arrow counts, on all cores"
    return Floor(work, _ARROW, Script(f"{_ARROW}\n{_COUNT}", timed))


def parsing_rows(rows):
    """`rows` yields the texts of a table that has a few Chinese words."""
    timed = f"import rjieba\ncount(' '.join({rows}))"
    work = "Python parses the rows, Arrow counts, and rjieba loads for the few Chinese words"
    return Floor(work, _ARROW, Script(f"import csv, json\n{_ARROW}\n{_COUNT}", timed))


def numbering(work, sentences, before=""):
    imports = "import collections, csv, itertools, numpy as np"
    timed = f"""
        index = collections.defaultdict(itertools.count().__next__)
        np.fromiter(map(index.__getitem__, itertools.chain.from_iterable({sentences})), np.int32)
    """
    return Floor(work, imports, Script(f"{imports}\n{before}", timed))


def opening_files(folder):
    timed = f"""
        paths = sorted(Path("{folder}").iterdir())
        stamps = [(path.resolve(), path.stat()) for path in paths]
        count("".join(path.read_text() for path in paths))
    """
    work = "Following each file's links, and reading it; Arrow counts"
    return Floor(work, _ARROW, Script(f"from pathlib import Path\n{_ARROW}\n{_COUNT}", timed))


def finding_characters(corpus):
    before = """
        import multiprocessing, regex
        def find(line): regex.findall(r"\\X", line)
    """
    timed = f"multiprocessing.get_context('fork').Pool({usable_cores()}).map(find, open('{corpus}'))"
    return Floor("Finding each character with its marks, on all cores", _ARROW, Script(before, timed))


def tokenizing_wikitext(export):
    before = """
        import bz2, multiprocessing
        from xml.etree.ElementTree import iterparse
        from mwparserfromhell.parser import CTokenizer
        def tokenize(text): CTokenizer().tokenize(text, 0, True)
    """
    timed = f"""
        pages = (tag.text or "" for _, tag in iterparse(bz2.open("{export}")) if tag.tag.endswith("}}text"))
        list(multiprocessing.get_context("fork").Pool({usable_cores()}).imap(tokenize, pages, 8))
    """
    return Floor("bzip2, XML and mwparserfromhell's tokenizer, on all cores", _ARROW, Script(before, timed))


def parsing_numbers(path):
    imports = "import numpy, pyarrow as pa, pyarrow.csv as csv"
    timed = f"""
        numbers = pa.py_buffer(open({path!r}, "rb").read().replace(b"\\t", b"\\n"))
        types = csv.ConvertOptions(column_types={{"x": pa.float32()}}, null_values=[])
        csv.read_csv(numbers, csv.ReadOptions(column_names=["x"]), convert_options=types)
    """
    return Floor("Arrow's CSV reader parses the numbers, on all cores", imports, Script(imports, timed))


def unzipping(path):
    timed = f"assert zipfile.ZipFile({path!r}).testzip() is None\nnp.load({path!r})['vocab'].tolist()"
    return Floor("Reading the bytes, with their checksum", NUMPY, Script(f"{NUMPY}, zipfile", timed))


def writing(stored, pickled):
    timed = f"""
        with open("out", "wb") as file:
            file.write(json.dumps(words).encode())
            {"pickle.dump(matrix, file, protocol=4)" if pickled else "file.write(matrix.data)"}
            os.fsync(file.fileno())
    """
    return Floor(
        "Writing the bytes, and waiting for the disk",
        NUMPY,
        Script(f"import json, os, pickle\n{stored.arrays()}", timed),
    )


def opening(stored, and_scanning=False):
    timed = f"""
        {READ_WORDS.format(run=stored.path("run"))}
        matrix = np.load({stored.path("gensim")!r} + ".vectors.npy", mmap_mode="r")
    """
    if not and_scanning:
        return Floor("Reading the words", NUMPY, Script(f"{NUMPY}, json", timed))
    timed += """
        matrix @ matrix[words.index("king")] / np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    """
    return Floor(
        "Reading the words, and each row's length and product", NUMPY, Script(f"{NUMPY}, json", timed)
    )


def products(stored, queries, times=1):
    timed = f"""
        for _ in range({times}):
            for start in range(0, len(matrix), step):
                matrix[start : start + step] @ queries
    """
    before = f"{stored.arrays()}\nqueries, step = matrix[:{queries}].T.copy().squeeze(), 2**20 // {queries}"
    return Floor("The matrix products, in BLAS", NUMPY, Script(before, timed))


_OF_A_TASK = """
import json, numpy as np
from w2v_paddle import load_model
from w2v_paddle.tasks.table import Table
from w2v_paddle.text.texts import cut
from w2v_paddle.text.tokenizer import Tokenizer
"""
_SPARSE = "import numpy, pyarrow.compute, scipy.sparse"


def _cutting(file):
    columns = ["question1", "question2"] if file.path.suffix == ".csv" else ["text"]
    return f"texts = cut([cell for row in Table('{file}').rows({columns}) for cell in row], Tokenizer())"


def looking_up(file, vectors):
    before = f"{_OF_A_TASK}\nfrom w2v_paddle import load\nvectors = load('{vectors}')"
    timed = f"""
        texts = cut(open('{file}', encoding="utf-8").read().splitlines(), Tokenizer())
        list(map(dict(zip(vectors.words, range(len(vectors)))).get, texts.words))
    """
    return Floor("Cutting the texts, and looking their words up", _SPARSE, Script(before, timed))


def reading_texts(file):
    return Floor("Reading and cutting the texts", _SPARSE, Script(_OF_A_TASK, _cutting(file)))


def answering(file, model):
    timed = f"""
        model = load_model('{model}')
        {_cutting(file)}
        model.encoder.over(texts.words)
    """
    return Floor("Opening the model; reading, cutting and looking up", _SPARSE, Script(_OF_A_TASK, timed))


def learning(task, file):
    """The task runs once before the clock starts, and two of the calls that it made are then repeated."""
    before = f"""
        from pathlib import Path
        from unittest.mock import patch
        import w2v_paddle
        from w2v_paddle.tasks.learning import Training, Work
        spy = lambda owner, name: patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))
        with spy(Training, "run") as training, spy(Work, "finish") as finishing:
            w2v_paddle.{task}('{file}')
        (skipgram,), (*_, draw) = training.call_args_list[0].args, finishing.call_args.args
        import w2v_paddle.vectors.plots.reports
    """
    script = Script(before, "skipgram.run()\ndraw(Path())")
    work = "Training the vectors, and drawing the charts"
    return Floor(work, "import paddle, numba, matplotlib.figure", script)
