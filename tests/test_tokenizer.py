import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from w2v_paddle import InputError
from w2v_paddle.text.blocks import encode_text
from w2v_paddle.text.stop_words import stop_words
from w2v_paddle.text.tokenizer import Tokenizer


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The cat, sat.\tOn (a) mat_2!", "the cat sat on a mat_2"),
        ("Don't 'quote' don’t ‘dogs’ a''b", "don't quote don't dogs a b"),
        ("cafe\u0301 CAFÉ ﬁne Ｆｕｌｌ", "café café fine full"),
        ("İstanbul'da ılık", "istanbul'da ılık"),
        ("हिन्दी भाषा है।", "हिन्दी भाषा है"),
        ("Straße ΟΔΟΣ.Και", "straße οδος και"),
        ("soft\u00adware a\u200bb c\u00a0d e—f", "software a b c d e f"),
        ("Apple™ I ❤️ it 👨\u200d👩", "apple i it"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("我爱北京天安门，2008年", "我 爱 北京 天安门 2008 年"),
        ("コーヒーを飲む", "コーヒー を 飲 む"),
    ],
)
def test_words(text, tokens):
    assert Tokenizer()(text) == tokens.split(" ")


def test_other_kinds():
    assert Tokenizer("whitespace", False)("A, b\u00a0c\td\r\n\u3000") == ["A,", "b\u00a0c", "d", "\u3000"]
    assert Tokenizer("delimiter", False, ";")("whole milk; Tea ;;x") == ["whole milk", "Tea", "x"]
    assert Tokenizer("characters", False)("Ab 北。कि") == ["A", "b", "北", "。", "कि"]
    assert Tokenizer("callable", False, function=lambda text: map(len, text.split()))("ab c") == ["2", "1"]


def test_a_query_word_gets_the_spelling_of_training():
    assert [Tokenizer().normalize(word) for word in ("Don’t", "İzmir", "cafe\u0301")] == [
        "don't",
        "izmir",
        "café",
    ]
    assert Tokenizer("whitespace", False).normalize("Ｎew York") == "Ｎew York"


def test_phrases_join_from_the_left_and_not_across_lines():
    tokenizer = Tokenizer(stop_words=frozenset({"of"}), phrases=frozenset({("a", "b"), ("b", "c")}))
    assert tokenizer("a b c b of c a\nb") == ["a_b", "c", "b_c", "a", "b"]
    assert Tokenizer.from_json(json.loads(json.dumps(tokenizer.to_json()))) == tokenizer


def test_a_function_is_not_stored_and_can_be_supplied_again():
    loaded = Tokenizer.from_json(Tokenizer("callable", function=str.split).to_json())
    assert loaded.normalize("Cat") == "cat"
    with pytest.raises(InputError, match=r"using\(function\)"):
        loaded("a b")
    assert loaded.using(str.split)("A b") == ["a", "b"]
    with pytest.raises(InputError, match="must return a list"):
        loaded.using(str.strip)("a b")


@pytest.mark.parametrize("kind", ["words", "whitespace", "delimiter", "characters"])
@settings(max_examples=150)
@given(
    st.text("aIJΣİé北京のー '’.,<_\t\r\n\0\x1c\x85\u00a0\u0301\u0307\u030c\u0338\u200d\u00ad½™"),
    st.booleans(),
)
def test_blocks_give_the_same_tokens_as_single_texts(kind, text, lowercase):
    tokenizer = Tokenizer(kind, lowercase, stop_words=frozenset({"a"}))
    block = encode_text(text, tokenizer)
    words, is_token = block.words.to_pylist(), block.is_token()
    assert [words[at].decode() for at in block.ids if is_token[at]] == tokenizer(text)


def test_stop_words_from_a_name_a_file_and_a_list():
    Path("stop.txt").write_bytes("Über\r\n\r\nfoo, bar\r\n".encode("utf-16"))
    assert stop_words(["stop.txt", "Baz"], Tokenizer()) == {"über", "foo", "bar", "baz"}
    assert {"the", "don't"} < stop_words(["english"], Tokenizer())
    with pytest.raises(InputError, match="no stop-word file"):
        stop_words(["stpo.txt"], Tokenizer())


def test_ascii_needs_no_optional_package():
    Path("a.txt").write_text("Don't stop, 'cat'.\n" * 5)
    script = (
        "import sys; from w2v_paddle.config import configure; from w2v_paddle.data.corpus import read_corpus;"
        "print(read_corpus(configure(corpus='a.txt')).tokenizer('It is!'),"
        "{'regex', 'rjieba', 'pandas', 'requests', 'yaml', 'loky', 'filelock', 'psutil'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "['it', 'is'] set()\n"
