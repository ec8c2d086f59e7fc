import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from made_vectors import assert_same, in_gensim, random_vectors

from w2v_paddle import InputError, Vectors, load
from w2v_paddle.vectors import export_name
from w2v_paddle.vectors.formats import binary, numbers, text

VECTORS = random_vectors(["the", "1990", "中国", "naïve", *(f"w{row}" for row in range(40))])
READ_BACK = ["tsv", "word2vec", "word2vec-binary", "glove", "fasttext", "npz"]
needs_fasttext = pytest.mark.skipif(not shutil.which("fasttext"), reason="needs the fasttext command")


def loaded(content, **how):
    Path("vectors").write_bytes(content.encode() if isinstance(content, str) else content)
    return load("vectors", **how)


def exported(vectors, format, **how):
    vectors.export(export_name(format), format, **how)
    return load(export_name(format))


def records(*tokens, end=b"\n"):
    return b"".join(token + b" " + np.float32([row, 0.3]).tobytes() + end for row, token in enumerate(tokens))


def npz(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


@pytest.mark.parametrize("format", READ_BACK)
@given(words=st.lists(st.text(), min_size=1, max_size=8, unique=True), dim=st.integers(1, 5), data=st.data())
def test_any_tokens_and_numbers_read_back_in_their_rows(format, words, dim, data):
    floats = st.floats(width=32, allow_nan=False, allow_infinity=False)
    vectors = Vectors(words, data.draw(arrays(np.float32, (len(words), dim), elements=floats)))
    again = exported(vectors, format)
    np.testing.assert_array_equal(again.matrix, vectors.matrix)
    for word, read in zip(words, again.words, strict=True):
        assert read == word or not word.strip() or set(word) & set(" \t\n\r\v\f\0\ufeff")


@pytest.mark.parametrize("format", READ_BACK)
def test_top_limit_and_unit_length(format):
    assert_same(exported(VECTORS, format, top=5), Vectors(VECTORS.words[:5], VECTORS.matrix[:5]))
    assert_same(load(export_name(format), limit=2), Vectors(VECTORS.words[:2], VECTORS.matrix[:2]))
    assert np.linalg.norm(exported(VECTORS, format, unit_length=True).matrix, axis=1) == pytest.approx(1)


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "glove"])
def test_rows_are_whole_across_blocks(format, monkeypatch):
    monkeypatch.setattr(binary, "_BYTES_IN_A_BLOCK", 70)
    for module in numbers, text:
        monkeypatch.setattr(module, "NUMBERS_IN_A_BLOCK", 30)
    assert_same(exported(VECTORS, format), VECTORS)
    assert_same(load(export_name(format), limit=9), Vectors(VECTORS.words[:9], VECTORS.matrix[:9]))


def test_files_need_neither_pandas_nor_paddle():
    script = (
        "import sys, w2v_paddle as w2v; w2v.load('x').export('y'); w2v.load('y').export('z', 'paddle');"
        "print({'pandas', 'paddle', 'numba'} & set(sys.modules))"
    )
    VECTORS.export("x")
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("format", ["glove", "npz"])
def test_float16_is_smaller_and_exact_at_that_precision(format):
    size = VECTORS.export("whole", format)[0].stat().st_size
    halves = exported(VECTORS, format, float16=True).matrix.astype(np.float16)
    np.testing.assert_array_equal(halves, VECTORS.matrix.astype(np.float16))
    assert Path(export_name(format)).stat().st_size < 0.8 * size


@pytest.mark.parametrize(
    ("format", "how"),
    [("word2vec", {}), ("word2vec-binary", {"binary": True}), ("glove", {"no_header": True})],
)
def test_gensim_reads_ours_and_we_read_gensims(format, how):
    keyed = KeyedVectors.load_word2vec_format(VECTORS.export("ours.gz", format)[0], **how)
    assert_same(Vectors(keyed.index_to_key, keyed.vectors), VECTORS)
    in_gensim(VECTORS).save_word2vec_format(
        "theirs", binary="binary" in how, write_header="no_header" not in how
    )
    assert_same(load("theirs"), VECTORS)


def test_tokens_that_a_format_cannot_hold_are_respelt_and_stay_distinct(capsys):
    vectors = random_vectors(["new york", "new_york", "a\tb\n", "", "\xa0"])
    assert exported(vectors, "word2vec").words == [
        "new_york_",
        "new_york",
        "a<U+0009>b<U+000A>",
        "<empty>",
        "\xa0",
    ]
    assert "cannot hold 3 of the tokens" in capsys.readouterr().err
    vectors.export("out/x", "tsv")
    assert (
        Path("out/x_words.tsv").read_bytes() == b"new york\nnew_york\na<U+0009>b<U+000A>\n<empty>\n<U+00A0>\n"
    )
    np.testing.assert_array_equal(np.loadtxt("out/x_embds.tsv", np.float32, delimiter="\t"), vectors.matrix)


def test_npz_is_what_paddlenlp_opens():
    with np.load(VECTORS.export("x.npz", "npz")[0]) as stored:
        assert list(stored["vocab"]) == VECTORS.words and stored["embedding"].dtype == np.float32


def test_paddle_takes_the_layer_the_weights_and_the_inference_model(paddle):
    ids = np.array([[3, 0], [7, 7]])
    np.testing.assert_array_equal(VECTORS.to_paddle()(paddle.to_tensor(ids)).numpy(), VECTORS.matrix[ids])
    assert (
        VECTORS.to_paddle(freeze=True).weight.stop_gradient and not VECTORS.to_paddle().weight.stop_gradient
    )
    weights, words = VECTORS.export("x.pdparams", "paddle")
    layer = paddle.nn.Embedding(len(VECTORS), VECTORS.dim)
    layer.set_state_dict(paddle.load(str(weights)))
    assert_same(Vectors(json.loads(words.read_text()), layer.weight.numpy()), VECTORS)
    assert (
        paddle.load(str(VECTORS.export("half", "paddle", float16=True)[0]))["weight"].dtype == paddle.float16
    )

    VECTORS.export("served/model", "paddle-inference")
    predictor = paddle.inference.create_predictor(
        paddle.inference.Config("served/model.json", "served/model.pdiparams")
    )
    predictor.get_input_handle("ids").copy_from_cpu(ids)
    predictor.run()
    found = predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()
    np.testing.assert_array_equal(found, VECTORS.matrix[ids])


def fasttext(arguments, words=()):
    how = {"input": " ".join(words), "encoding": "utf-8", "capture_output": True, "check": True}
    return subprocess.run(["fasttext", *arguments.split()], **how).stdout


@needs_fasttext
@pytest.mark.parametrize(
    "options", ["skipgram -bucket 500", "cbow -maxn 0", "supervised -minn 1 -maxn 3 -bucket 500"]
)
def test_a_fasttext_model_gives_fasttexts_own_vectors(options):
    Path("text").write_text(f"__label__a {' '.join(VECTORS.words)}\n" * 9, "utf-8")
    VECTORS.export("start.vec", "fasttext")
    fasttext(f"{options} -input text -output model -dim 12 -thread 1 -epoch 1")
    vectors = load("model.bin")
    words = [*vectors.words, *([] if "-maxn 0" in options else ["Naïveté", "中文", "w"])]
    theirs = loaded(fasttext("print-word-vectors model.bin", words))
    np.testing.assert_allclose(vectors[words], theirs.matrix, atol=1e-4)
    assert load("model.vec").words == vectors.words
    model = Path("model.bin").read_bytes()
    assert_same(loaded(gzip.compress(model)), vectors)
    for cut in (10, 100, 2000):
        with pytest.raises(InputError, match="damaged or cut short"):
            loaded(model[:cut])


@needs_fasttext
def test_fasttext_starts_from_our_vec_and_its_quantised_model_is_refused():
    Path("text").write_text("__label__a the\n")
    random_vectors().export("start.vec", "fasttext")
    fasttext("supervised -input text -output model -dim 12 -thread 1 -lr 0 -pretrainedVectors start.vec")
    np.testing.assert_array_equal(load("model.bin")[random_vectors().words], random_vectors().matrix)
    fasttext("quantize -input text -output model")
    with pytest.raises(InputError, match="quantised"):
        load("model.ftz")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a\xa0b 0 0.3\n\x85 1 0.3\n\u3000 2 0.3\n", ["a\xa0b", "\x85", "\u3000"]),
        (". . . 0 0.3\nwindows 95 1 0.3\nb 2 0.3\nc 3 0.3", [". . .", "windows 95", "b", "c"]),
        ("1990 0 0.3\n7 1 0.3\n", ["1990", "7"]),
        ("3.14 0 0.3\npi 1 0.3\n", ["3.14", "pi"]),
        ("<html> 0 0.3\n", ["<html>"]),
        ("\ufeff2 2\r\na 0 0.3 \r\n\r\nb +1.0 3E-1 \r\n\r\n", ["a", "b"]),
        ("a\t0\t0.3\n b   1  .3\n", ["a", "b"]),
        ("2 2\na 0 0.3\n  1 0.3\n", ["a", " "]),
        (b"2 2\n" + records(b"a", "\xa0".encode()), ["a", "\xa0"]),
        (b"2 2\n" + records(b"a", b"b", end=b""), ["a", "b"]),
        *((packing.compress(b"a 0 0.3\n"), ["a"]) for packing in (gzip, bz2, lzma)),
        (npz(vocab=["a", "b"], embedding=np.asfortranarray([[0, 0.3], [1, 0.3]])), ["a", "b"]),
    ],
    ids=lambda value: "" if isinstance(value, list) else ascii(value)[:20],
)
def test_files_as_other_tools_write_them(content, words, capsys):
    assert_same(loaded(content), Vectors(words, [[row, 0.3] for row in range(len(words))]))
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "words", "warning"),
    [
        ("999999999999 2\na 0 0.3\n", ["a"], "promises 999,999,999,999 rows, and 1 follow"),
        ("1 2\na 0 0.3\n<unk> 1 0.3\n", ["a", "<unk>"], "promises 1 rows, and 2 follow"),
        (b"999999999999 2\n" + records(b"a"), ["a"], "promises 999,999,999,999 rows"),
        ("a 0 0.3\nb 1 0.3\na 5 5\na 6 6\n", ["a", "b"], "2 of the rows repeat a word, such as 'a'"),
        (b"2 2\n" + records(b"a\xe4", b"a\xe4\xb8"), ["a\\xe4", "a\\xe4\\xb8"], "2 of the words are cut"),
    ],
)
def test_flawed_files_load_with_one_warning(content, words, warning, capsys):
    assert_same(loaded(content), Vectors(words, [[row, 0.3] for row in range(len(words))]))
    (line,) = capsys.readouterr().err.splitlines()
    assert warning in line


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("5 2\n", "holds no vectors"),
        ("<!DOCTYPE html>\n<p>Error 404", "a web page"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "Git LFS pointer"),
        (pickle.dumps({"a": 1}), "a pickle"),
        ("a 1 2\n".encode("utf-16"), "UTF-16"),
        ("a 1 2\rb 1 2\r", "end in CR alone"),
        ("some plain text\n", "no vector file: it starts 'some plain text'"),
        ("0.1\t0.2\n0.3\t0.4\n", "numbers without words"),
        ("a 1.0 2.0\nb 1.0 2.0\nc 1.0\n", "line 3: there are 1 fields"),
        ("2 2\na 1.0 2.0\nb 1.0 2.0 3.0\n", "line 3: there are 3 fields"),
        ("2 2\na 1 2 3\nb 1 2 3\n", "claims 2 dimensions, but its rows have 3"),
        ("2 300\na 1.0 2.0\nb 1.0 2.0\n", "claims 300 dimensions, but its rows have 2"),
        ("a 1 2\nb 1 2\nc 1 x\n", "line 3: 'x' is not a number"),
        ("a 0,1 2\n", "line 1: '0,1' is not a number"),
        ("a 1 2\nb nan 2\n", "'b' holds NaN"),
        ("1 99999999999\na 1 2\n", "claims 99,999,999,999 dimensions"),
        (b"2 2\n" + records(b"a", b"b")[:-3], "cut short inside record 2"),
        (b"2 1\n" + records(b"a\0", b"b", b"c"), "does not hold the 1 float32s"),
        (gzip.compress(b"a 1 2\n" * 99)[:-12], "damaged or cut short"),
        ("größe 1 2\n".encode("cp1252"), "are not utf-8.*Give their encoding"),
        (npz(vocab=np.array(["a"], object), embedding=[[1]]), "pickled objects"),
        (npz(other=[1]), "not PaddleNLP's layout"),
        (npz(vocab=["a"], embedding=[[1.0]])[:-30], "cannot be read as a zip"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_bad_files_are_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        loaded(content)


def test_an_npz_header_does_not_decide_the_memory_taken():
    with zipfile.ZipFile("x.npz", "w") as archive, archive.open("vocab.npy", "w") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<U9", "fortran_order": False, "shape": (10**13,)}
        )
    with pytest.raises(InputError, match="not PaddleNLP's layout"):
        load("x.npz")


def test_words_in_another_encoding_and_of_either_case():
    assert loaded("中国 1 2\n".encode("gbk"), encoding="gbk").words == ["中国"]
    assert "China" in loaded("china 1 2\n") and "China" not in loaded("china 1 2\nJapan 1 2\n")


def test_one_member_of_a_zip():
    with zipfile.ZipFile("glove.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("2d.txt", "a 1 2\n")
    assert load("glove.zip").dim == 2
    with zipfile.ZipFile("glove.zip", "a") as archive:
        archive.writestr("more/3d.txt", "a 1 2 3\n")
    assert load("glove.zip/more/3d.txt").dim == 3
    with pytest.raises(InputError, match=r"holds 2d.txt, more/3d.txt. Name one"):
        load("glove.zip")


def test_projector_labels_have_a_header_only_over_several_columns():
    Path("tensors.tsv").write_text("1\t2\n3\t4\n")
    for labels, words in ("word\nb c\n", ["word", "b c"]), ("id\tWord\r\n0\ta\r\n1\tb\r\n", ["a", "b"]):
        Path("metadata.tsv").write_bytes(labels.encode())
        assert load("tensors.tsv").words == load("metadata.tsv").words == words
    Path("metadata.tsv").write_text("word\na\nb\n")
    with pytest.raises(InputError, match=r"3 labels and tensors.tsv has 2 rows"):
        load("tensors.tsv")


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("glove.6B.50d.sample.txt", {"no_header": True}),
        ("lee_fasttext.vec", {}),
        ("wiki.en.top.vec", {"limit": 99}),
        ("word2vec_c.bin", {"binary": True}),
    ],
)
def test_real_files_read_as_in_gensim(name, how, real_data):
    keyed = KeyedVectors.load_word2vec_format(real_data / "formats" / name, **how)
    assert_same(load(real_data / "formats" / name), Vectors(keyed.index_to_key, keyed.vectors))


def test_an_export_replaces_neither_a_link_nor_a_pipe():
    Path("link").symlink_to("file")
    VECTORS.export("link")
    assert_same(load("file"), VECTORS)
    os.mkfifo("pipe")
    with pytest.raises(InputError, match="is a pipe or a device"):
        VECTORS.export("pipe")


def test_the_export_command(w2v_command):
    VECTORS.save("run")
    done = w2v_command("export", "run", "--format", "tsv", "--output", "out/news")
    assert done.stdout.split() == ["out/news_words.tsv", "out/news_embds.tsv"]
    assert (
        w2v_command("export", "out/news", "--format", "glove", "--output", "out").stdout
        == "out/vectors.glove.txt\n"
    )
    for arguments, message in {
        "run --format glov --output x": "Did you mean glove?",
        "run --format word2vec-binary --float16 --output x": "holds only float32",
        "run --format glove --output out/news_words.tsv/x": "Could not write",
        "out/vectors.glove.txt --format glove --top 1 --output out/vectors.glove.txt": "would be lost",
        "out/vectors.glove.txt --format glove --top 1 --output out": "would be lost",
        "out/news_embds.tsv --top 1 --output out/news": "would be lost",
        "missing --output x": "There is no run or vector file missing",
        "out --output x": "holds no run",
    }.items():
        failed = w2v_command("export", *arguments.split())
        assert failed.returncode == 1 and message in failed.stderr
    assert_same(load("out/vectors.glove.txt"), VECTORS)
    assert_same(load("out/news"), VECTORS)
