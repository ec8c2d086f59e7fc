"""Every setting, declared once. Each is a YAML key, a flag and a keyword of the same name."""

import os
import re
from collections.abc import Callable
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any, Literal

from w2v_paddle.errors import InputError, did_you_mean
from w2v_paddle.settings import convert, declaration, read_settings, setting, spell

WORD2VEC = ("skipgram", "cbow")
COUNTED = ("glove", "svd")
WINDOWED = (*WORD2VEC, "doc2vec")
STEPPED = (*WINDOWED, "glove")
WITH_NOISE = ("negative", "sampled_softmax")
PADDLE = ("auto", "paddle")
SGD_RATES = {  # for skip-gram and for CBOW
    "negative": (0.05, 0.05),
    "hierarchical": (0.025, 0.035),
    "softmax": (0.05, 0.15),
    "sampled_softmax": (0.02, 0.05),
}
POSITION_RATE = 0.1  # of `lr`: every window steps the position weights

# Where a choice has other defaults than those declared below.
DEFAULTS_OF: dict[tuple[str, str], dict[str, Any]] = {
    ("model", "svd"): {"window": 10, "add_outputs": True},
    ("model", "glove"): {"window": 15, "sample": 0.0, "add_outputs": True},
    ("loss", "sampled_softmax"): {"negatives": 64, "optimizer": "adagrad"},
}


@dataclass(frozen=True)
class Config:
    """Checked settings; make one with `configure`. None means off, or chosen to fit the job."""

    # Reading
    corpus: Any = setting(
        None, "file, folder, glob or URL, or several; - for standard input; text8; python-stdlib"
    )
    encoding: str | None = setting(
        None, "encoding of the corpus; UTF-8 unless a byte-order mark says otherwise"
    )
    column: tuple[str, ...] = setting(
        (), "columns of a CSV, TSV, JSON Lines or Parquet corpus that hold the text"
    )
    tokenizer: Literal["words", "whitespace", "delimiter", "characters"] | Callable[[str], Any] = setting(
        "words", "how text is cut into tokens"
    )
    delimiter: str = setting(",", "what stands between tokens", tokenizer=("delimiter",))
    lowercase: bool | None = setting(None, "lower-case the tokens; on for the words tokenizer unless set")
    stop_words: tuple[str, ...] = setting((), "words to leave out: a list, a file, or english")
    phrases: bool = setting(False, "join words that occur together often, as in new_york")
    min_count: int = setting(5, "drop words that occur fewer times", least=1)
    max_vocab: int | None = setting(None, "keep only this many of the most frequent words", least=2)
    max_tokens: int | None = setting(
        None, "train on the first N tokens, after the whole was counted", least=2
    )
    corpus_size: Literal["tiny", "small", "medium"] | None = setting(
        None, "train on the first 1, 10 or 50 percent of the corpus, for a quick trial"
    )
    memory: int = setting(400, "megabytes that counting may use", least=1)

    # Sampling
    sample: float | None = setting(None, "subsampling threshold; 0 keeps every token", least=0, most=1)
    sample_rule: Literal["word2vec", "paper"] = setting("word2vec", "whose subsampling formula to use")
    window: int = setting(5, "most context words on each side", least=1, most=100)
    fixed_window: bool = setting(False, "use the whole window, not a random width from 1 up", model=WINDOWED)
    window_shape: Literal["flat", "ramp", "harmonic"] = setting(
        "harmonic", "a word at distance d counts 1, window + 1 - d, or 1 / d", model=COUNTED
    )
    negatives: int = setting(5, "noise words for each example", least=1, most=100_000, loss=WITH_NOISE)
    noise_power: float = setting(
        0.6, "draw noise from counts to this power; 0 is uniform", least=-4, most=4, loss=WITH_NOISE
    )

    # Model
    model: Literal["skipgram", "cbow", "glove", "svd", "doc2vec"] = setting(
        "skipgram", "how vectors are made"
    )
    loss: Literal["negative", "hierarchical", "softmax", "sampled_softmax"] = setting(
        "negative", "how a prediction is scored", model=WINDOWED
    )
    dim: int = setting(100, "numbers in a vector", least=1, most=1024)
    subwords: bool = setting(False, "build words from character n-grams too", model=WORD2VEC)
    min_ngram: int = setting(3, "characters in the shortest n-gram", least=1, most=20, subwords=(True,))
    max_ngram: int = setting(6, "characters in the longest n-gram", least=1, most=20, subwords=(True,))
    position_weights: bool = setting(False, "learn a weight for each place in the window", model=("cbow",))
    doc_model: Literal["dbow", "dm"] = setting(
        "dbow", "a document predicts its words alone, or averaged with their contexts", model=("doc2vec",)
    )
    x_max: float = setting(10.0, "counts from here up get the full weight", above=0, model=("glove",))
    alpha: float = setting(
        0.75, "lower counts weigh (count / x_max) to this power", least=0, model=("glove",)
    )
    weighting: Literal["ppmi", "coals", "log", "counts"] = setting(
        "ppmi", "what counts become", model=("svd",)
    )
    smoothing: float = setting(0.75, "power of the contexts' counts", above=0, most=1, weighting=("ppmi",))
    shift: float = setting(0.4, "its log is taken off each PMI", above=0, weighting=("ppmi",))
    count_cap: float = setting(100.0, "higher counts are cut to this", above=0, weighting=("counts",))
    singular_power: float = setting(
        0.25, "scale by the singular values to this power", least=0, most=2, model=("svd",)
    )
    init_scale: float | None = setting(
        None, "start both tables uniform within this distance of zero", above=0, model=STEPPED
    )
    add_outputs: bool = setting(False, "a vector is the sum of a word's rows in both tables")
    subtract_mean: bool = setting(False, "centre the finished vectors on zero")
    unit_length: bool = setting(False, "scale the finished vectors to length one")

    # Training
    engine: Literal["auto", "fused", "paddle"] = setting(
        "auto", "what steps the weights; auto prefers fused", model=STEPPED
    )
    device: Literal["auto", "cpu", "gpu"] = setting("auto", "where to train; auto prefers a GPU")
    threads: int | None = setting(
        None,
        "CPU threads for reading, counting and the fused engine; all cores unless set",
        least=1,
        most=1024,
    )
    epochs: int | None = setting(None, "passes over the corpus", least=1, model=STEPPED)
    lr: float | None = setting(
        None, "learning rate at the start; with SGD, the step per example", above=0, model=STEPPED
    )
    lr_schedule: Literal["linear", "constant"] = setting(
        "linear", "how the rate falls over the run", model=STEPPED
    )
    optimizer: Literal["sgd", "adam", "adagrad"] = setting(
        "sgd", "any but sgd needs the paddle engine", model=WINDOWED
    )
    initial_accumulator: float = setting(
        0.1, "where the sums of squares start, for a batch's summed loss", above=0, optimizer=("adagrad",)
    )
    batch_size: int | None = setting(
        None, "windows, triples or GloVe cells in a batch", least=1, engine=PADDLE
    )
    batch_of: Literal["windows", "triples"] = setting(
        "windows",
        "whole windows, or shuffled (target, context, label) triples",
        engine=PADDLE,
        model=WINDOWED,
    )
    seed: int = setting(1, "on one CPU thread, or with repeatable, it fixes every byte", least=0, most=2**53)
    repeatable: bool = setting(
        False, "the same bytes on several CPU threads too, with a copy of the tables for each", model=STEPPED
    )
    held_out: float = setting(
        0.0, "share of the corpus kept out of training to measure the loss", least=0, most=0.5, model=WINDOWED
    )
    patience: int | None = setting(
        None, "stop after this many epochs with no lower held-out loss", least=1, model=WINDOWED
    )
    warm_start: Any = setting(
        None, "start from a run or a vector file; its words stay in the vocabulary", model=WINDOWED
    )
    freeze: bool = setting(False, "leave the vectors of warm_start as they are", model=WINDOWED)

    # The run
    output: str | None = setting(None, "folder for the run; the command uses runs/CORPUS unless set")
    overwrite: bool = setting(False, "delete earlier runs in the folder once this one is saved")
    resume: bool = setting(False, "carry on from the last checkpoint in the folder")
    checkpoint_epochs: int | None = setting(None, "save a checkpoint every N epochs", least=1, model=STEPPED)
    checkpoint_minutes: float = setting(5.0, "save a checkpoint this often", above=0, model=STEPPED)
    rank_timeout: float = setting(300.0, "seconds that a rank waits for another before the job ends", least=1)
    probes: tuple[str, ...] = setting((), "words whose nearest neighbours are shown as they form")
    evaluate: tuple[str, ...] = setting((), "analogy or rated-pair sets to score at each report")
    report_steps: int | None = setting(
        None, "also report every N steps, not only each epoch", least=1, model=STEPPED
    )
    visualdl: bool | None = setting(None, "write VisualDL logs; on where it is installed unless set")
    export: tuple[str, ...] = setting((), "formats to write into the run at the end, such as tsv")

    given: frozenset[str] = field(default=frozenset(), repr=False, compare=False)

    @property
    def averages_inputs(self) -> bool:
        return self.model == "cbow" or (self.model == "doc2vec" and self.doc_model == "dm")

    @property
    def usual_sgd_rate(self) -> float:
        skipgram, cbow = SGD_RATES[self.loss]
        return (cbow if self.averages_inputs else skipgram) / (2 if self.model == "doc2vec" else 1)

    @property
    def needs_cpu(self) -> bool:
        return self.device == "cpu" or self.model == "svd" or self.repeatable

    def with_defaults(self) -> "Config":
        """With the defaults of its model and loss."""
        chosen = (values for (name, value), values in DEFAULTS_OF.items() if getattr(self, name) == value)
        return replace(
            self, **{name: values[name] for values in chosen for name in values.keys() - self.given}
        )

    def obstacle(self, name: str) -> str | None:
        """The other setting under whose value `name` has no effect, if there is one."""
        for other, values in declaration(SETTINGS[name]).needs.items():
            if further := self.obstacle(other):
                return further
            if getattr(self, other) not in values:
                return other
        return None

    def adopt(self, decided: dict[str, Any], source: str) -> "Config":
        """Take on values that something else has fixed. The user's own must agree with them."""
        for name in sorted(self.given & decided.keys()):
            if _plain(getattr(self, name)) != _plain(decided[name]):
                raise InputError(
                    f"{name} is {spell(getattr(self, name))} here, but {spell(decided[name])} in {source}. "
                    "Make it the same, or remove it."
                )
        return replace(self, **decided)

    def to_json(self) -> dict[str, Any]:
        """The settings that have an effect, in a form that `configure` takes again."""
        values = {name: _plain(getattr(self, name)) for name in SETTINGS if not self.obstacle(name)}
        left_out = ("resume", "overwrite", "rank_timeout")  # what one command does, not what the run is
        return {
            name: value for name, value in values.items() if value not in (None, []) and name not in left_out
        }


def _plain(value: Any) -> Any:
    """None for what JSON cannot name, such as a function or texts in memory."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str) and re.match("https?://", value):  # a login or a query may be a secret
        return re.sub(r"(?<=://)[^/]*@|\?.*", "", value)
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float) else None


SETTINGS: dict[str, Field[Any]] = {
    declared.name: declared for declared in fields(Config) if declared.metadata
}

READING = tuple(SETTINGS)[: tuple(SETTINGS).index("memory") + 1]


def check_together(config: Config) -> Config:
    for name in sorted(config.given):
        if getattr(config, name) is not False and (other := config.obstacle(name)):
            value = spell(getattr(config, other))
            raise InputError(f"{name} has no effect with {other}: {value}. Remove it, or change {other}.")
    if config.model == "svd" and config.device == "gpu":
        raise InputError("model: svd runs on the CPU only. Remove device.")
    if config.repeatable and config.device == "gpu":
        raise InputError(
            "repeatable needs the CPU, since a GPU adds in no fixed order. Remove it, or device."
        )
    if config.model == "doc2vec" and "softmax" in config.loss:
        raise InputError(f"doc2vec cannot infer with loss: {config.loss}. Use negative or hierarchical.")
    if config.add_outputs and config.loss == "hierarchical":
        raise InputError("add_outputs has no effect with loss: hierarchical, whose outputs are not words.")
    if config.patience and not config.held_out:
        raise InputError("patience has no effect without held_out. Set held_out, for example to 0.02.")
    if config.min_ngram > config.max_ngram:
        raise InputError(f"min_ngram is {config.min_ngram}, above max_ngram: {config.max_ngram}. Lower it.")
    if config.batch_of == "triples" and (config.model, config.loss) != ("skipgram", "negative"):
        raise InputError("Triples are for model: skipgram with loss: negative. Set batch_of to windows.")
    return config


def configure(config: str | os.PathLike[str] | None = None, **settings: Any) -> Config:
    """Check the settings of a YAML file and the keywords that override them. No data is read."""
    given = {}
    for name, value in (*(read_settings(config) if config else {}).items(), *settings.items()):
        if name not in SETTINGS:
            raise InputError(
                f"There is no setting {name!r}.{did_you_mean(name, SETTINGS)} See `w2v train --help`."
            )
        if value is not None:
            given[name] = convert(SETTINGS[name], value)
    given = {name: value for name, value in given.items() if value is not None}
    return check_together(Config(**given, given=frozenset(given)).with_defaults())
