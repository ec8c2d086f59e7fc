"""Rows for each model, loss and engine: from a text file to saved vectors."""

import shutil
from dataclasses import replace
from functools import cache, partial

import floors
import inputs
import numpy as np
from cases import Case, Script
from common import ANALOGY_WORDS, ROOT, flags_of, score

import w2v_paddle as w2v
from w2v_paddle.machine import usable_cores
from w2v_paddle.vectors.search import unit

INPUTS = {
    "100 KB": inputs.small_txt,
    "2 MB": inputs.two_megabytes_txt,
    "wiki17m": inputs.wiki17m_txt,
    "20 MB": inputs.wiki3m_txt,
    "raw prose": inputs.prose_txt,
    "Chinese": inputs.chinese_txt,
    "four-word lines": inputs.short_lines_txt,
    "two-word lines": inputs.two_word_lines_txt,
    "a million words": inputs.million_words_txt,
}
CUTTERS = {  # gensim's fastest mode takes a file that is cut already
    "raw prose": ("import re", """re.findall(r"[\\w']+", line.lower())"""),
    "Chinese": ("import rjieba", "filter(str.isalnum, rjieba.cut(line.lower()))"),
}
HIERARCHICAL = {"hs": 1, "negative": 0}
MODELS = {  # our settings, and gensim's class and settings
    "skip-gram": ({}, "Word2Vec", {"sg": 1}),
    "CBOW": ({"model": "cbow"}, "Word2Vec", {"alpha": 0.05}),
    "skip-gram, hierarchical": ({"loss": "hierarchical"}, "Word2Vec", {"sg": 1, **HIERARCHICAL}),
    "CBOW, hierarchical": (
        {"model": "cbow", "loss": "hierarchical"},
        "Word2Vec",
        {"alpha": 0.05, **HIERARCHICAL},
    ),
    "subwords": ({"subwords": True}, "FastText", {"sg": 1, "alpha": 0.05}),
}
IN_GENSIM = {"dim": "vector_size", "negatives": "negative"}
PADDLE_RECIPES = {  # our settings, and the plain loop's loss, optimiser and batch size
    "SGD": ({}, "negative", "sgd", 1024),
    "Adam": ({"optimizer": "adam"}, "negative", "adam", 1024),
    "hierarchical": ({"loss": "hierarchical"}, "hierarchical", "sgd", 256),
    "sampled softmax": ({"loss": "sampled_softmax", "optimizer": "adam"}, "sampled_softmax", "adam", 2048),
    "CBOW, softmax": (
        {"loss": "softmax", "model": "cbow", "optimizer": "adam", "fixed_window": True},
        "softmax",
        "adam",
        512,
    ),
}
TRAINING_ARTICLES = 7769


def vectors_in(folder):
    return w2v.load(next(path for path in (folder / "out.vec", folder / "out") if path.exists()))


def scores(analogies, pairs, folder):
    vectors = vectors_in(folder)
    return f"{score(vectors, analogies, ANALOGY_WORDS):.1%}, {score(vectors, pairs):.2f}"


english = partial(scores, "questions-words.txt", "wordsim353.tsv")
chinese = partial(scores, "zh_analogies.txt", "zh_wordsim240.txt")


def vocabulary(folder):
    """100 KB has too few words to score."""
    return f"{len(vectors_in(folder)):,} words"


def floor_of(input, settings):
    if settings.get("engine") == "paddle":
        return floors.paddles_steps(INPUTS[input], settings)
    if input != "100 KB":
        return None
    if settings.get("model") == "svd":
        return floors.svd(484)
    return (
        floors.LOADING_A_KERNEL
        if settings.get("epochs") == 5
        else floors.fused_steps(INPUTS[input], settings)
    )


def ours(feature, input, settings, peer, peer_program):
    settings = settings | {"device": "cpu"}
    corpus = INPUTS[input]
    return Case(
        feature,
        input,
        ("train", "--corpus", corpus, "--output", "out", *flags_of(settings)),
        Script("from w2v_paddle import train", f"v = train({str(corpus)!r}, **{settings})", "v.save('out')"),
        peer,
        peer_program,
        {"Chinese": chinese, "100 KB": vocabulary}.get(input, english),
        (corpus,),
        floor_of(input, settings),
    )


def gensim(input, kind, call, after=""):
    imports, cut = CUTTERS.get(input, ("", ""))
    timed = f"corpus = {str(INPUTS[input])!r}\n"
    if cut:
        timed += "with open('cut', 'w') as file:\n"
        timed += f"    file.writelines(' '.join({cut}) + '\\n' for line in open(corpus))\ncorpus = 'cut'\n"
    return Script(f"from gensim.models import {kind}\n{imports}", timed + call, after)


def beside_gensim(model, input, epochs, label="", **shared):
    own, kind, theirs = MODELS[model]
    shared |= {"epochs": epochs, "sample": 1e-4}
    theirs = theirs | {IN_GENSIM.get(name, name): value for name, value in shared.items()}
    call = f"model = {kind}(corpus_file=corpus, workers={usable_cores()}, **{theirs})"
    program = gensim(input, kind, call, "model.wv.save_word2vec_format('out', binary=True)")
    return ours(f"{model}{label}, {epochs} epoch{'s' * (epochs > 1)}", input, own | shared, "gensim", program)


def plain(call):
    before = f"import sys\nsys.path.append({str(ROOT / 'benchmarks')!r})\nfrom plain_loops import *"
    return Script(before + "\nimport paddle" * ("paddle" in call), f"result = {call}", "save(*result)")


def fasttext(epochs):
    flags = "-output", "out", "-thread", usable_cores(), "-epoch", epochs, "-verbose", 0
    return "fasttext", "skipgram", "-input", str(inputs.wiki17m_txt), *flags


def models():
    for input in ("100 KB", "wiki17m"):
        for model in MODELS:
            yield beside_gensim(model, input, 5 if input == "100 KB" or model in ("skip-gram", "CBOW") else 2)
        skipgram = "gensim skip-gram", beside_gensim("skip-gram", input, 5).peer_program
        yield ours("defaults", input, {}, *skipgram)
        yield ours(
            "skip-gram, repeatable, 5 epochs",
            input,
            {"repeatable": True, "epochs": 5, "sample": 1e-4},
            *skipgram,
        )
        yield ours("GloVe", input, {"model": "glove", "epochs": 15}, *skipgram)
        yield ours("SVD", input, {"model": "svd"}, "SciPy script", plain(f"svd({str(INPUTS[input])!r})"))


def untuned():
    for input in ("raw prose", "Chinese", "four-word lines"):
        yield beside_gensim("skip-gram", input, 5)
    yield beside_gensim("skip-gram", "a million words", 2, min_count=1)
    for name, value in (("dim", 50), ("dim", 300), ("negatives", 15)):
        yield beside_gensim("skip-gram", "20 MB", 3, f", {name} {value}", **{name: value})


def over_time():
    """With the rows above, the points of the chart."""
    yield beside_gensim("skip-gram", "wiki17m", 1)
    skipgram = "gensim skip-gram", beside_gensim("skip-gram", "wiki17m", 5).peer_program
    yield ours("skip-gram, 4 epochs", "wiki17m", {"epochs": 4}, *skipgram)
    if shutil.which("fasttext"):
        yield ours("subwords, 1 epoch", "wiki17m", {"subwords": True, "epochs": 1}, "fastText", fasttext(1))
        best = ours(
            "best.yaml", "wiki17m", {"config": str(ROOT / "configs/best.yaml")}, "fastText", fasttext(5)
        )
        yield replace(best, python=None)


def with_paddle(case):
    return replace(case, python=replace(case.python, before=f"import paddle\n{case.python.before}"))


def paddle_engine():
    for name, (settings, *loop) in PADDLE_RECIPES.items():
        for input, epochs in (("100 KB", 5), ("2 MB", 1 if "softmax" in loop else 2)):
            peer = plain(f"paddle_loop({str(INPUTS[input])!r}, *{loop}, {epochs})")
            own = settings | {"engine": "paddle", "epochs": epochs, "sample": 1e-4, "lr_schedule": "constant"}
            yield with_paddle(ours(f"paddle engine, {name}", input, own, "Paddle loop", peer))
    own, peer = {"engine": "paddle", "epochs": 1}, beside_gensim("skip-gram", "wiki17m", 1).peer_program
    yield replace(ours("paddle engine, SGD", "wiki17m", own, "gensim", peer), python=None)


@cache
def categories():
    articles = sorted(inputs.reuters(), key=lambda article: article["split"] == "test")
    return np.array([set(article["categories"]) for article in articles])


def nearest_article(folder):
    """The share of test articles whose nearest training article has one of their categories."""
    (known, new), (labels, wanted) = (
        np.split(each, [TRAINING_ARTICLES]) for each in (np.load(folder / "out.npy"), categories())
    )
    return f"{np.mean(list(map(bool, labels[(new @ unit(known).T).argmax(axis=1)] & wanted))):.1%}"


def documents():
    before = f"import numpy as np\ntexts = [line.split() for line in open({str(inputs.reuters_txt)!r})]\n"
    shared = "epochs=20, sample=1e-4"
    for mode, theirs in {"dbow": "dm=0", "dm": "dm=1, dm_mean=1, alpha=0.05"}.items():
        train = (
            f"train(texts[:{TRAINING_ARTICLES}], model='doc2vec', doc_model={mode!r}, device='cpu', {shared})"
        )
        peer = f"""
            tagged = [TaggedDocument(tokens, [k]) for k, tokens in enumerate(texts[:{TRAINING_ARTICLES}])]
            model = Doc2Vec(tagged, workers={usable_cores()}, {theirs}, {shared})
            rows = [model.infer_vector(tokens) for tokens in texts]"""
        save = "np.save('out', rows)"
        yield Case(
            f"doc2vec {mode}, training and inference",
            "Reuters",
            None,
            Script(before + "from w2v_paddle import train", f"rows = {train}.embed(texts)", save),
            "gensim",
            Script(before + "from gensim.models.doc2vec import Doc2Vec, TaggedDocument", peer, save),
            nearest_article,
            (inputs.reuters_txt,),
        )


def cases():
    for group in (models, untuned, paddle_engine, documents, over_time):
        yield from group()
