"""Finished vectors: each file format, queries, scores and plots.

Both sides import what they need before the clock starts. A peer starts from its own fastest file, and does
not wait for the disk, as our writers do.
"""

import json
import pickle
import re
from functools import cache, partial
from xml.etree import ElementTree

import floors
import numpy as np
from cases import Case, Script
from common import ANALOGY_WORDS, data
from inputs import Input, small_txt, wiki3m_txt, wiki17m_txt

import w2v_paddle as w2v
from w2v_paddle.files import cache_folder
from w2v_paddle.vectors import export_name
from w2v_paddle.vectors.search import unit

GENSIM = "from gensim.models import KeyedVectors"
GENSIM_LAYOUTS = {"word2vec": "", "word2vec-binary": "binary=True", "glove": "no_header=True"}
PLOTTED = 1000
TEXT = ("tsv", "word2vec", "glove")


class Stored:
    """One set of vectors, in each format that is asked for. Like an `Input`, each is made at first need."""

    def __init__(self, name, label, make):
        self.folder, self.label, self.make = cache_folder("benchmarks") / f"{name}_vectors", label, make

    def path(self, format):
        names = {"run": "run-1", "gensim": "vectors.kv", "tsv": "vectors_embds.tsv"}
        return str(self.folder / (names.get(format) or export_name(format)))

    def load(self):
        if not (self.folder / "run-1").exists():
            vectors = self.make()
            w2v.Vectors(vectors.words, vectors.matrix).save(self.folder)
        return w2v.load(self.path("run"))

    def write(self, format):
        vectors = self.load()
        if (self.folder / self.path(format)).exists():
            return
        if format == "gensim":
            from gensim.models import KeyedVectors

            keyed = KeyedVectors(vectors.dim)
            keyed.add_vectors(vectors.words, vectors.matrix)
            keyed.save(self.path(format), separately=["vectors"])
        else:
            vectors.export(f"{self.folder}/", format)

    def needs(self, *formats):
        return tuple(partial(self.write, format) for format in formats)

    def ours(self, *modules, name="vectors"):
        return f"{imports(*modules)}\n{name} = load({self.path('run')!r})"

    def gensims(self, name="vectors"):
        return f"{GENSIM}\n{name} = KeyedVectors.load({self.path('gensim')!r}, mmap='r')"

    def arrays(self):
        return f"""import numpy as np
stored = np.load({self.path("npz")!r})
words, matrix = stored["vocab"].tolist(), stored["embedding"]"""


def imports(*modules):
    return "\n".join(["from w2v_paddle import load", *(f"import w2v_paddle.vectors.{m}" for m in modules)])


def modules_for(format):
    return ["formats.reading", "formats.text"] if format in TEXT else ["formats.reading"]


def _large():
    words = WIKI.load().words
    words += [f"word{row}" for row in range(len(words), 400_000)]
    return w2v.Vectors(words, np.random.default_rng(0).standard_normal((len(words), 300), np.float32))


WIKI = Stored("wiki17m", "68,000 x 100", lambda: w2v.train(wiki17m_txt(), epochs=5))
OTHER = Stored("wiki3m", "", lambda: w2v.train(wiki3m_txt(), epochs=5))
TINY = Stored("small", "600 x 50", lambda: w2v.train(small_txt(), dim=50, min_count=5))
LARGE = Stored("large", "400,000 x 300", _large)


@Input
def queries_json(path):
    path.write_text(json.dumps(WIKI.load().words[:30_000:30]))


@Input
def subwords_bin(path):
    """With fastText's usual two million buckets."""
    from gensim.models.fasttext import FastText, save_facebook_model

    save_facebook_model(FastText(corpus_file=str(wiki3m_txt()), epochs=1), str(path))


def printed(folder):
    return (folder / "printed.txt").read_text()


def first_figure(name, folder):
    figure = re.search(r"\b0\.\d+", printed(folder))
    return f"{name} {float(figure[0]):.4f}"


def reading(stored, format):
    """The command, and each script once it has read the file, gives one cosine."""
    path, pair = stored.path(format), ("the", "used")
    after = f"print(vectors.similarity{pair})"
    numpy_after = f"""a, b = (matrix[words.index(word)] for word in {pair})
print(a @ b / np.linalg.norm(a) / np.linalg.norm(b))"""
    if format == "tsv":
        timed = f"""matrix = np.loadtxt({path!r}, np.float32, delimiter="\\t")
words = open({path.replace("_embds", "_words")!r}).read().splitlines()"""
        peer = "NumPy", Script("import numpy as np", timed, numpy_after)
    elif format == "npz":
        peer = "NumPy", Script("import numpy as np, zipfile", stored.arrays(), numpy_after)
    elif format == "run":
        peer = "gensim", Script(GENSIM, stored.gensims(), after)
    else:
        timed = f"vectors = KeyedVectors.load_word2vec_format({path!r}, {GENSIM_LAYOUTS[format]})"
        peer = "gensim", Script(GENSIM, timed, after)

    def judge(folder):
        a, b = unit(stored.load()[pair].astype(float))
        return f"a cosine is off by {abs(float(printed(folder)) - a @ b):.0e}"

    return Case(
        f"read {format}",
        stored.label,
        ("similarity", path, *pair, "--json"),
        Script(imports(*modules_for(format)), f"vectors = load({path!r})", after),
        *peer,
        judge,
        stored.needs(format, "gensim"),
        {
            "tsv": floors.parsing_numbers(path),
            "npz": floors.unzipping(path),
            "run": floors.opening(stored),
        }.get(format),
    )


def reading_fasttext():
    path, pair = str(subwords_bin), ("the", "unseenword")
    after = f"print(abs(vectors.similarity{pair}))"
    loader = "from gensim.models.fasttext import load_facebook_vectors"
    return Case(
        "read fastText",
        "2,000,000 buckets",
        ("similarity", path, *pair, "--json"),
        Script(imports("formats.reading"), f"vectors = load({path!r})", after),
        "gensim",
        Script(loader, f"vectors = load_facebook_vectors({path!r})", after),
        partial(first_figure, "an unseen word's cosine is"),
        (subwords_bin,),
    )


def read_back(folder, format):
    if format == "paddle":
        return pickle.loads((folder / "out").read_bytes())["weight"]
    if (folder / "out.vectors.npy").exists():
        return np.load(folder / "out.vectors.npy")
    return w2v.load(folder / "out").matrix


def writing(stored, format):
    command = ("export", stored.path("run"), "--format", format, "--output", "out")
    python = Script(stored.ours(*modules_for(format)), f"vectors.export('out', {format!r})")
    if format == "tsv":
        timed = """np.savetxt("out_embds.tsv", matrix, "%.9g", "\\t")
open("out_words.tsv", "w").write("\\n".join(words) + "\\n")"""
        peer = "NumPy", Script(stored.arrays(), timed)
    elif format == "npz":
        peer = "NumPy", Script(stored.arrays(), "np.savez(open('out', 'wb'), vocab=words, embedding=matrix)")
    elif format == "paddle":
        timed = """paddle.save({"weight": paddle.to_tensor(matrix)}, "out")
open("out_words.json", "w").write(json.dumps(words))"""
        peer = "Paddle", Script(f"import json, paddle\n{stored.arrays()}", timed)
    elif format == "run":
        command, python = None, Script(stored.ours(), "vectors.save('out')")
        peer = "gensim", Script(stored.gensims(), "vectors.save('out', separately=['vectors'])")
    else:
        how = GENSIM_LAYOUTS[format].replace("no_header=True", "write_header=False")
        peer = "gensim", Script(stored.gensims(), f"vectors.save_word2vec_format('out', {how})")

    def judge(folder):
        return f"reads back within {np.abs(read_back(folder, format) - stored.load().matrix).max():.0e}"

    needs, floor = (
        stored.needs("gensim", "npz"),
        None if format in TEXT else floors.writing(stored, format == "paddle"),
    )
    return Case(f"write {format}", stored.label, command, python, *peer, judge, needs, floor)


@cache
def true_neighbours(stored, *sums):
    """By brute force. Each sum is the words to add and those to take away."""
    vectors = stored.load()
    rows, found = unit(vectors.matrix), []
    for plus, minus in sums:
        added, taken = ([vectors.row(word) for word in side] for side in (plus, minus))
        scores = rows @ (rows[added].sum(axis=0) - rows[taken].sum(axis=0))
        scores[added + taken] = -np.inf
        found.append({vectors.words[row] for row in np.argpartition(scores, -10)[-10:]})
    return found


def exact_share(stored, sums, folder):
    """Of the answers to the first twenty queries."""
    found = json.loads(printed(folder))
    lists = list(found.values()) if isinstance(found, dict) else [found]
    truths = true_neighbours(stored, *sums[:20])
    shares = [len(truth & dict(answers).keys()) / 10 for truth, answers in zip(truths, lists, strict=False)]
    return f"{np.mean(shares):.0%} of the true neighbours"


def queries(stored):
    run, needs = stored.path("run"), stored.needs("gensim", "npz")
    after = "import json\nprint(json.dumps(found))"
    yield Case(
        "first query, with loading",
        stored.label,
        ("similar", run, "king", "--json"),
        Script(imports(), f"{stored.ours()}\nfound = vectors.most_similar('king')", after),
        "gensim",
        Script(GENSIM, f"{stored.gensims()}\nfound = vectors.most_similar('king')", after),
        partial(exact_share, stored, [(("king",), ())]),
        needs,
        floors.opening(stored, and_scanning=True),
    )
    repeats = range(200 if stored is WIKI else 20)
    warm, again = "\nvectors.most_similar('the')", f"for _ in {repeats}: found = vectors."
    yield Case(
        f"one query, {len(repeats)} times",
        stored.label,
        None,
        Script(stored.ours() + warm, f"{again}most_similar('king')", after),
        "gensim",
        Script(stored.gensims() + warm, f"{again}most_similar('king')", after),
        partial(exact_share, stored, [(("king",), ())]),
        needs,
        floors.products(stored, 1, len(repeats)),
    )
    if stored is WIKI:
        yield Case(
            "analogy, with loading",
            stored.label,
            ("analogy", run, "man", "king", "woman", "--json"),
            Script(imports(), f"{stored.ours()}\nfound = vectors.analogy('man', 'king', 'woman')", after),
            "gensim",
            Script(
                GENSIM, f"{stored.gensims()}\nfound = vectors.most_similar(['king', 'woman'], 'man')", after
            ),
            partial(exact_share, stored, [(("king", "woman"), ("man",))]),
            needs,
            floors.opening(stored, and_scanning=True),
        )


def senses():
    """The peer clusters the word's neighbours, as no library splits a vector."""
    clustering = """
        near = [word for word, _ in vectors.most_similar("bank", topn=500, restrict_vocab=30_000)]
        centres = KMeans(2, random_state=0).fit(vectors[near]).cluster_centers_
        found = [vectors.most_similar([centre], topn=8, restrict_vocab=30_000) for centre in centres]
    """

    def judge(folder):
        found = [sense for sense in ("financ|banking|invest", "river") if re.search(sense, printed(folder))]
        return f"finds {len(found)} of the 2 senses of bank"

    ours = f"{WIKI.ours()}\nfrom w2v_paddle.vectors.senses import senses"
    return Case(
        "senses",
        WIKI.label,
        ("senses", WIKI.path("run"), "bank", "--count", 2),
        Script(ours, "found = senses(vectors, 'bank', count=2)", "print(found)"),
        "gensim and scikit-learn",
        Script(f"from sklearn.cluster import KMeans\n{WIKI.gensims()}", clustering, "print(found)"),
        judge,
        WIKI.needs("gensim"),
    )


def many_queries(stored, peer):
    asked = f"\nimport json\nasked = json.load(open('{queries_json}'))"
    after = "print(json.dumps(dict(zip(asked, found))))"
    faiss = """faiss.normalize_L2(matrix)
rows = {word: row for row, word in enumerate(words)}
scores, nearest = faiss.knn(matrix[[rows[word] for word in asked]], matrix, 11, faiss.METRIC_INNER_PRODUCT)
answers = zip(nearest.tolist(), scores.tolist())
found = [[(words[row], score) for row, score in zip(*each)][1:] for each in answers]"""
    programs = {
        "gensim": Script(stored.gensims() + asked, "found = list(map(vectors.most_similar, asked))", after),
        "Faiss": Script(f"import faiss\n{stored.arrays()}{asked}", faiss, after),
    }

    def judge(folder):
        return exact_share(stored, [((word,), ()) for word in json.loads(queries_json().read_text())], folder)

    return Case(
        f"1,000 queries, beside {peer}",
        stored.label,
        None,
        Script(stored.ours() + asked, "found = vectors.most_similar_each(asked)", after),
        peer,
        programs[peer],
        judge,
        (*stored.needs("gensim", "npz"), queries_json),
        floors.products(stored, 1000),
    )


def evaluation(feature, name, top, gensims_call):
    path = str(data("eval") / name)

    return Case(
        feature,
        WIKI.label,
        ("evaluate", WIKI.path("run"), path, "--top", top, "--json"),
        Script(
            f"{WIKI.ours()}\nfrom w2v_paddle.vectors.evaluation import read_test_set",
            f"print(read_test_set({path!r}).score(vectors, {top}).value)",
        ),
        "gensim",
        Script(WIKI.gensims(), f"print(vectors.{gensims_call.format(f'{path!r}, restrict_vocab={top}')})"),
        partial(first_figure, "scores"),
        WIKI.needs("gensim"),
    )


def comparison():
    timed = """
        rarity = lambda word: max(before.key_to_index[word], after.key_to_index[word])
        words = sorted(filter(after.has_index_for, before.index_to_key), key=rarity)[:5000]
        unit = lambda rows: rows / np.linalg.norm(rows, axis=1, keepdims=True)
        sides = unit(before[words]), unit(after[words])
        old, new = (unit(rows - rows.mean(axis=0)) for rows in sides)
        cosines = (old @ orthogonal_procrustes(old, new)[0] * new).sum(axis=1)
        moved = {
            words[row]: [[words[near] for near in np.argsort(-(rows @ rows[row]))[1:6]] for rows in sides]
            for row in np.argsort(cosines)[:20]
        }
    """
    libraries = "import numpy as np\nfrom scipy.linalg import orthogonal_procrustes"
    ours = "from w2v_paddle.vectors.compare import compare"
    return Case(
        "compare",
        WIKI.label,
        ("compare", WIKI.path("run"), OTHER.path("run"), "--json"),
        Script(
            "\n".join([ours, WIKI.ours(name="before"), OTHER.ours(name="after")]),
            "print(compare(before, after).mean_cosine)",
        ),
        "gensim and SciPy",
        Script(
            "\n".join([libraries, WIKI.gensims("before"), OTHER.gensims("after")]),
            timed,
            "print(cosines.mean())",
        ),
        partial(first_figure, "mean cosine"),
        (*WIKI.needs("gensim"), *OTHER.needs("gensim")),
    )


def neighbours_kept(folder):
    """The share of each word's ten nearest that are among its ten nearest dots."""
    dots = next(
        node for node in ElementTree.parse(folder / "map.svg").iter() if node.get("id") == "PathCollection_1"
    )
    points = np.array([(float(dot.get("x")), float(dot.get("y"))) for dot in dots.iter() if dot.get("x")])

    def nearest(rows):
        squares = (rows**2).sum(axis=1)
        return np.argsort(squares - 2 * rows @ rows.T)[:, 1:11]

    near, drawn = nearest(unit(WIKI.load().matrix[: len(points)])), nearest(points)
    return f"{(near[:, :, None] == drawn[:, None]).any(axis=2).mean():.1%} of neighbours kept"


def plot(method, picture="map.svg"):
    """The peer labels every word where it falls; ours finds each label a free place."""
    peer, library, projection = {
        "tsne": ("openTSNE", "from openTSNE import TSNE", "TSNE(n_jobs=-1, random_state=1).fit"),
        "pca": ("scikit-learn", "from sklearn.decomposition import PCA", "PCA(2).fit_transform"),
    }[method]
    timed = f"""
        rows = matrix[:{PLOTTED}] / np.linalg.norm(matrix[:{PLOTTED}], axis=1, keepdims=True)
        points = np.array({projection}(rows))
        plt.rc("svg", fonttype="none")
        plt.figure(figsize=(12, 10), dpi=150)
        plt.scatter(*points.T, 8)
        for word, point in zip(words, points):
            plt.text(*point, word, size=7)
        plt.savefig({picture!r})
    """
    return Case(
        f"plot by {method}",
        f"{PLOTTED:,} words",
        ("plot", WIKI.path("run"), "--method", method, "--output", picture),
        Script(
            f"{WIKI.ours()}\nfrom w2v_paddle.vectors.plots import plot_words",
            f"plot_words(vectors, {picture!r}, method={method!r})",
        ),
        f"{peer} and Matplotlib",
        Script(f"{library}\nimport matplotlib.pyplot as plt\n{WIKI.arrays()}", timed),
        neighbours_kept,
        WIKI.needs("npz"),
    )


def cases():
    for format in ("tsv", *GENSIM_LAYOUTS, "npz", "run"):
        yield reading(WIKI, format)
        yield writing(WIKI, format)
    yield writing(WIKI, "paddle")
    yield reading(TINY, "word2vec")
    yield reading(LARGE, "word2vec-binary")
    yield reading_fasttext()
    yield from queries(WIKI)
    yield from queries(LARGE)
    yield many_queries(WIKI, "gensim")
    yield many_queries(WIKI, "Faiss")
    yield many_queries(LARGE, "Faiss")
    yield evaluation("analogy test", "questions-words.txt", ANALOGY_WORDS, "evaluate_word_analogies({})[0]")
    yield evaluation("rated pairs", "simlex999.txt", 300_000, "evaluate_word_pairs({})[1][0]")
    yield senses()
    yield comparison()
    yield plot("tsne")
    yield plot("pca")
