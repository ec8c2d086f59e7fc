"""Every page's commands and Python run, in order, on small files of the names that it uses.

A block marked `sh` installs, launches ranks or needs real data; other tests cover those. `text` is output.
"""

import gzip
import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from planted import WORDS, topic_sentences, train
from test_docs import PAGES, ROOT

import w2v_paddle as w2v
from w2v_paddle.cli import board

NAMED = "china computer one japan france paris tokyo man woman king queen uncle aunt a whole text another"


def blocks_of(page):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
    return [(language, code) for language, code in found if language in ("", "python")]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, samples = tmp_path_factory.mktemp("files"), runpy.run_path(str(ROOT / "notebooks/samples.py"))
    names = dict(zip(WORDS[::3], NAMED.split(), strict=False))
    lines = [" ".join(names.get(word, word) for word in line.split()) for line in topic_sentences(400)]
    rated = "".join(f"{a}\t{b}\t{k}\n" for k, (a, b) in enumerate(np.reshape(NAMED.split()[:12], (6, 2))))
    contents = {
        "news.txt text8 texts.txt news/a.txt": "\n".join(lines),
        "reviews.csv": "\n".join(["title,body", *(f"Review,{line}" for line in lines)]),
        "baskets.csv": "\n".join(lines).replace(" ", ","),
        "questions-words.txt questions-words": ": family\nman woman king queen\nman woman uncle aunt\n",
        "wordsim353.tsv wordsim353 simlex999": rated,
    }
    (folder / "news").mkdir()
    for paths, content in contents.items():
        for path in paths.split():
            (folder / path).write_text(content)
    (folder / "news.txt.gz").write_bytes(gzip.compress((folder / "news.txt").read_bytes()))
    samples["question_pairs"](folder / "pairs.csv", 300)
    shutil.copy(samples["articles"](folder / "articles.jsonl", 100), folder / "new.jsonl")
    shutil.copytree(ROOT / "configs", folder / "configs")
    words = (folder / "pairs.csv").read_text() + (folder / "articles.jsonl").read_text()
    train([*lines, *words.splitlines()], output=folder / "runs/news").export(
        folder / "glove.6B.100d.txt", "glove"
    )
    return folder


@pytest.mark.parametrize("page", list(filter(blocks_of, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(paddle, page, files, w2v_command, monkeypatch):
    if page.name == "migrating.md":
        pytest.importorskip("gensim")
    shutil.copytree(files, Path.cwd(), dirs_exist_ok=True)
    monkeypatch.setattr(board, "serve_vectors", lambda *arguments: None)  # it would serve for ever
    names = {"vectors": w2v.load("runs/news")}
    for language, code in blocks_of(page):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", "").splitlines():
            program, *arguments = shlex.split(re.sub(r"^python (\w+)\.py", r"w2v \1", line), comments=True)
            done = w2v_command(*arguments)
            assert (program, done.returncode) == ("w2v", 0), f"{line}\n{done.stderr}"
