"""How skip-gram's training grows with the cores, on wiki17m, beside gensim on all of them.

usage: W2V_DATA=FOLDER python benchmarks/cores.py
"""

import inputs
from common import Table, english_scores, seconds_of
from timed_training import train

from w2v_paddle import Vectors
from w2v_paddle.machine import usable_cores

SHARED = {"epochs": 5, "sample": 1e-4}


def runs(corpus, cores):
    settings = SHARED | {"corpus": corpus, "device": "cpu"}
    for more in {}, {"repeatable": True}:
        train(settings | more | {"max_tokens": 10**6}, tries=1)  # compiles the kernels
    for threads in sorted({1, max(1, cores // 2), cores}):
        run = train(settings | {"threads": threads}, tries=1 + (threads > 1))
        yield "w2v_paddle", threads, run.words / run.seconds, run.vectors
    run = train(settings | {"repeatable": True}, tries=1)
    yield "w2v_paddle, repeatable", cores, run.words / run.seconds, run.vectors

    from gensim.models import Word2Vec

    model = Word2Vec(sg=1, workers=cores, **SHARED)
    model.build_vocab(corpus_file=corpus)
    sizes = {"total_words": model.corpus_total_words, "epochs": model.epochs}
    seconds, _ = seconds_of(lambda: model.train(corpus_file=corpus, **sizes))
    yield "gensim", cores, run.words / seconds, Vectors(model.wv.index_to_key, model.wv.vectors)


def main():
    table, alone = Table(), None
    for name, threads, pace, vectors in runs(str(inputs.wiki17m_txt()), usable_cores()):
        alone = alone or pace
        speeds = {"M words/s": f"{pace / 1e6:.1f}", "Times our one thread": f"{pace / alone:.1f}"}
        table.add({"Program": name, "Threads": threads, **speeds, **english_scores(vectors)})


if __name__ == "__main__":
    main()
