"""Examples a second of `notebook.yaml` on the CPU, beside dense Adam in a plain Paddle loop.

usage: W2V_DATA=FOLDER python benchmarks/classic_recipe.py
"""

from itertools import islice

import numpy as np
from common import ROOT, Table, data, seconds_of

from w2v_paddle.config import configure
from w2v_paddle.data.batches import triple_batches
from w2v_paddle.data.order import Order
from w2v_paddle.engines.choice import choose_engine, make_engine
from w2v_paddle.errors import import_paddle
from w2v_paddle.training.jobs import make_job

paddle = import_paddle()


def plain_loop(job, batches):
    from w2v_paddle.models import SkipGram

    layer = SkipGram(len(job.corpus.vocabulary), job.config.dim)
    adam = paddle.optimizer.Adam(job.lr, parameters=layer.parameters())

    def train(some):
        for batch in some:
            layer(*map(paddle.to_tensor, batch))[1].backward()
            adam.step()
            adam.clear_grad()
        return sum(len(batch.label) for batch in some)

    train(batches[:3])
    seconds, examples = seconds_of(lambda: train(batches[3:200]))
    return examples / seconds


def main():
    config = configure(ROOT / "configs/notebook.yaml", corpus=data("corpora/wiki17m.txt.bz2"), device="cpu")
    job = make_job(choose_engine(config))
    engine = make_engine(job)
    first, *legs = islice(Order(job.items, 1).legs(0, engine.leg_size(1)), 4)

    def train(some):
        pauses = (pause for leg in some for pause in engine.train(leg, np.full(leg.starts.size, job.lr), 0))
        return sum(pause.examples for pause in pauses)

    train([first])
    seconds, examples = seconds_of(lambda: train(legs))
    making, batches = seconds_of(
        lambda: [triple_batches(job.stream, leg, job.config.batch_size) for leg in legs]
    )
    plain = plain_loop(job, batches[0])
    Table().add(
        {
            "Examples/s": f"{examples / seconds:,.0f}",
            "Dense Adam": f"{plain:,.0f}",
            "Ratio": f"{examples / seconds / plain:.0f}",
            "Time spent making batches": f"{making / seconds:.0%}",
        }
    )


if __name__ == "__main__":
    main()
