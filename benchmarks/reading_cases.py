"""Rows for reading: from each kind of corpus to its counted vocabulary."""

import bz2
import gzip
import json
from dataclasses import replace

import floors
import inputs
from cases import Case, Script
from common import data, flags_of
from inputs import Input
from training_cases import INPUTS, gensim

from w2v_paddle.machine import usable_cores

REPORT = "print('{\"vocabulary\": %d}' % len(words))"
OURS = "from w2v_paddle import read_corpus"
GENSIM = """
import json, re
from gensim.models.word2vec import LineSentence, PathLineSentences, Word2Vec
cut = lambda texts: (re.findall(r"[\\w']+", text.lower()) for text in texts)
"""
QUESTIONS = ["question1", "question2"]


@Input
def wiki3m_gz(path):
    path.write_bytes(gzip.compress(inputs.wiki3m_txt().read_bytes(), 6))


@Input
def questions_csv(path):
    path.write_bytes(bz2.decompress(data("pairs/quora.csv.bz2").read_bytes()))


@Input
def articles_jsonl(path):
    path.write_bytes(bz2.decompress(data("categories/wiki.jsonl.bz2").read_bytes()))


@Input
def articles_parquet(path):
    from pyarrow import json, parquet

    parquet.write_table(json.read_json(articles_jsonl()), path)


@Input
def pages_bz2(path):
    """The start of English Wikipedia's export, with its pages eight times over: 24 MB of XML."""
    export = bz2.decompress(data("formats/enwiki-head.xml.bz2").read_bytes())
    first, end = export.index(b"<page>"), export.rindex(b"</mediawiki>")
    path.write_bytes(bz2.compress(export[:first] + 8 * export[first:end] + export[end:]))


@Input
def baskets_csv(path):
    path.write_bytes(40 * data("items/groceries.csv").read_bytes())


@Input
def many_files(path):
    """This empty file stands for the folder beside it."""
    text, folder = inputs.wiki3m_txt().read_bytes(), many_files.path.with_suffix("")
    folder.mkdir(exist_ok=True)
    for start in range(0, len(text), 1000):
        (folder / f"{start}.txt").write_bytes(text[start : start + 1000])
    path.touch()


def words_found(folder):
    return f"{json.loads((folder / 'printed.txt').read_text())['vocabulary']:,} words"


def reading(feature, input, corpus, peer_program, floor=None, **settings):
    read = f"words = read_corpus({str(corpus)!r}, **{settings}).vocabulary"
    python = Script(OURS, read, REPORT)
    command = ("inspect", corpus, *flags_of(settings), "--json")
    return Case(feature, input, command, python, "gensim", peer_program, words_found, (corpus,), floor)


def plain_text(input):
    corpus, least = INPUTS[input], 1 if input == "a million words" else 5
    count = f"model = Word2Vec(min_count={least})\nmodel.build_vocab(corpus_file=corpus)\nwords = model.wv"
    floor = {"100 KB": floors.counting(corpus), "Chinese": floors.cutting_chinese(corpus)}.get(input)
    return reading("reading", input, corpus, gensim(input, "Word2Vec", count, REPORT), floor, min_count=least)


def counting(sentences, imports="", first=""):
    """gensim, on any sentences that Python yields."""
    timed = f"{first}\nmodel = Word2Vec()\nmodel.build_vocab({sentences})\nwords = model.wv"
    return Script(GENSIM + imports, timed, REPORT)


def other_sources():
    yield reading("reading gzip", "20 MB", wiki3m_gz, counting(f"LineSentence('{wiki3m_gz}')"))
    cells = f"row[name] for row in csv.DictReader(open('{questions_csv}')) for name in {QUESTIONS}"
    others = counting(f"cut({cells})", "import csv"), floors.parsing_rows(cells)
    yield reading("reading CSV", "Quora", questions_csv, *others, column=",".join(QUESTIONS))
    cells = f"json.loads(line)['text'] for line in open('{articles_jsonl}')"
    others = counting(f"cut({cells})"), floors.parsing_rows(cells)
    yield reading("reading JSON Lines", "raw prose", articles_jsonl, *others, column="text")
    cells = f"cut(read_table('{articles_parquet}', columns=['text'])[0].to_pylist())"
    peer = counting(cells, "from pyarrow.parquet import read_table")
    yield reading("reading Parquet", "raw prose", articles_parquet, peer, column="text")
    options = {"processes": usable_cores(), "dictionary": {}, "token_min_len": 1}
    export = f"WikiCorpus('{pages_bz2}', **{options}).get_texts()"
    peer = counting(export, "from gensim.corpora import WikiCorpus")
    yield reading("reading MediaWiki", "24 MB", pages_bz2, peer, floors.tokenizing_wikitext(pages_bz2))


def folder():
    path = many_files.path.with_suffix("")
    others = counting(f"PathLineSentences('{path}')"), floors.opening_files(path)
    return replace(reading("reading a folder", "20,000 files", path, *others), needs=(many_files,))


def other_tokenizers():
    rows = f"csv.reader(open('{baskets_csv}'))"
    others = (
        counting(rows, "import csv"),
        floors.numbering("Python parses the rows, and numbers the items", rows),
    )
    yield reading("reading baskets", "20 MB", baskets_csv, *others, tokenizer="delimiter")
    corpus = inputs.chinese_txt
    others = counting(f"map(list, open('{corpus}'))"), floors.finding_characters(corpus)
    yield reading("reading characters", "Chinese", corpus, *others, tokenizer="characters")


def phrases():
    first = f"lines = list(LineSentence('{inputs.wiki3m_txt}'))"
    peer = counting("Phrases(lines).freeze()[lines]", "from gensim.models import Phrases", first)
    return reading("reading with phrases", "20 MB", inputs.wiki3m_txt, peer, phrases=True)


def token_lists():
    lines = f"lines = [line.split() for line in open('{inputs.wiki3m_txt}')]"
    ours = Script(f"{OURS}\n{lines}", "words = read_corpus(lines).vocabulary", REPORT)
    case = reading("reading token lists", "20 MB", inputs.wiki3m_txt, counting("lines", lines))
    floor = floors.numbering("Looking each token up in a dictionary", "lines", lines)
    return replace(case, command=None, python=ours, floor=floor)


def cases():
    for input in ("100 KB", "wiki17m", "raw prose", "Chinese", "two-word lines", "a million words"):
        yield plain_text(input)
    yield from other_sources()
    yield folder()
    yield from other_tokenizers()
    yield phrases()
    yield token_lists()
