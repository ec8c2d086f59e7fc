import bz2
import gzip
import io
import json
import lzma
import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reading import counts, read, sentences

from w2v_paddle import InputError, decoding
from w2v_paddle.data import mediawiki
from w2v_paddle.data.wikitext import CATEGORIES, prose_and_categories

TEXT = "The café, at last\nA dog ran\n"
SENTENCES = [["the", "café", "at", "last"], ["a", "dog", "ran"]]


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def parquet(**columns):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content)
    return content.getvalue()


PLAIN = {
    "bom.txt": TEXT.encode("utf-8-sig"),
    "utf16.txt": TEXT.encode("utf-16"),
    "utf32.txt": TEXT.encode("utf-32"),
    "crlf.txt": TEXT.replace("\n", "\r\n\r\n"),
    "cr": TEXT.replace("\n", "\r").strip(),
    "a.txt.gz": gzip.compress(TEXT.encode()),
    "a.bz2": b"".join(bz2.compress(line.encode()) for line in TEXT.splitlines(keepends=True)),
    "a.xz": lzma.compress(TEXT.encode()),
    "unpacked.gz": TEXT,
    "a[1].txt": TEXT,
    "a.zip": zipped(
        {"x/2.gz": gzip.compress(b"A dog ran"), "x/1": "The café, at last", "__MACOSX/._1": b"\0"}
    ),
    "texts.jsonl": '"The café, at last"\n"A dog ran"',
}
TABLES = {
    "a.csv": 'id,text\n1,"The café, at last"\n2,A dog ran\n',
    "excel.CSV": "\ufeffsep=;\r\nReport;\r\n;\r\nID; Text ;\r\n1;The café, at last;\r\n;\r\n2;A dog ran\r\n",
    "title.csv": 'Text\n\nid,text\n1,"The café, at last"\n2,\n3,A dog ran\n',
    "one.csv": "text\nThe café, at last\nA dog ran\n",
    "joined.csv": 'id|text\n1|The café, at last\nid|text\n2|"A ""dog"" ran"\n',
    "break.csv": 'text,id\n"The café, at last\nA dog ran",1\n',
    "quoted.tsv": 'id\ttext\n1\t"The café, at last\n""A"" dog ran"\n',
    "unquoted.tsv": 'id\ttext\n1\t"The café", at last\n2\t"A dog ran\n',
    "a.tsv.gz": gzip.compress("id\ttext\n1\tThe café, at last\n2\tA dog ran".encode("utf-16")),
    "a.jsonl": '{"text": "The café, at last"}\r\n\n{"id": 2}\n{"text": null}\n{"Text": "A dog \\ud83dran"}',
    "array.json": '[{"text": "The café, at last"}, {"text": "A dog ran"}]',
    "wiki_00": '{"text": "The café, at last"}\n{"text": "A dog ran"}',
    "a.parquet": parquet(id=[1, 2, 3], text=["The café, at last", None, "A dog ran"]),
}


@pytest.mark.parametrize("name", [*PLAIN, *TABLES])
def test_files_as_people_save_them(name):
    corpus = read(save(name, (PLAIN | TABLES)[name]), column="text" if name in TABLES else None)
    assert sentences(corpus) == SENTENCES
    assert corpus.fingerprint == read([TEXT]).fingerprint


@pytest.mark.parametrize("encoding", ["gbk", "utf-16-le", "utf-8"])
def test_a_character_may_straddle_two_reads(encoding, monkeypatch):
    monkeypatch.setattr(decoding, "READ_BYTES", 5)
    assert sentences(read(save("a.txt", "a 北京 上海".encode(encoding)), encoding=encoding)) == [
        ["a", "北京", "上海"]
    ]


def test_the_position_of_a_bad_byte_counts_from_the_start(monkeypatch):
    monkeypatch.setattr(decoding, "READ_BYTES", 5)
    with pytest.raises(InputError, match=r"a.txt is not utf-8 text: byte 14 is 0xe9\. Set encoding"):
        read(save("a.txt", b"a very bad caf\xe9 it is"))


def test_folders_globs_and_lists(capsys):
    save("d/1.txt", "The café, at last")
    save("d/sub/2.csv", "id,text\n1,A dog ran")
    for stray in (".DS_Store", "Thumbs.db", "desktop.ini", ".git/x", "~$2.csv", "1.txt~", "photo.JPG"):
        save(f"d/{stray}", b"\0\xff stray")
    Path("d/sub/loop").symlink_to(Path("d").resolve())
    for corpus in ("d", Path("d"), "d/*", ["d/1.txt", Path("d/sub/2.csv")]):
        assert sentences(read(corpus, column="text")) == SENTENCES
    assert "Passing over 1 picture" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"no corpus d/l\.txt\. Did you mean d/1\.txt"):
        read(["d/1.txt", "d/l.txt"])


def test_several_columns_are_separate_sentences():
    table = save("a.csv", "q1,id,q2\na b,1,c d\ne f\n")
    assert sentences(read(table, column="q1,q2")) == [["a", "b"], ["c", "d"], ["e", "f"]]


def test_data_frames_and_records():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"id": [1, 2, 3], "text": ["The café, at last", None, "A dog ran"]})
    for column in (frame["text"], frame["text"].astype("string"), pa.table(frame)["text"]):
        assert sentences(read(column)) == SENTENCES
    for table in (frame, pa.table(frame), frame.to_dict("records")):
        assert sentences(read(table, column="text")) == SENTENCES
    with pytest.raises(InputError, match=r"Set column .*\(id, text\)"):
        read(frame)


@pytest.mark.parametrize(
    ("name", "content", "settings"),
    [
        ("a.csv", 'whole milk ,Tea,,\n"Tea",jam,,\n', {"tokenizer": "delimiter"}),
        ("semicolons.csv", "whole milk;Tea\r\nTea;jam\r\n", {"tokenizer": "delimiter"}),
        ("a.txt", "whole milk\tTea\nTea\t jam", {"tokenizer": "delimiter", "delimiter": "tab"}),
        (
            "cell.csv",
            'id,items\n1,"whole milk,Tea"\n2,"Tea,jam"',
            {"tokenizer": "delimiter", "column": "items"},
        ),
        ("a.jsonl", '["whole milk", "Tea"]\n["Tea", "jam"]', {}),
        ("a.parquet", parquet(items=[["whole milk", "Tea"], ["Tea", "jam"]]), {"column": "items"}),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_baskets(name, content, settings):
    assert sentences(read(save(name, content), **settings)) == [["whole milk", "Tea"], ["Tea", "jam"]]


REFUSED = {
    "empty.txt": ("", {}, "corpus is empty"),
    "plain.txt": (TEXT, {"column": "text"}, "column has no effect on plain text"),
    "codec.txt": (TEXT, {"encoding": "klingon"}, "no encoding 'klingon'"),
    "unmarked.txt": ("a b".encode("utf-16-le"), {}, "NUL bytes.*Set encoding"),
    "cut.txt.gz": (PLAIN["a.txt.gz"][:-12], {}, "cut.txt.gz is damaged or cut short"),
    "cut.xz": (PLAIN["a.xz"][:-30] + bytes(30), {}, "damaged or cut short"),
    "cut.zip": (PLAIN["a.zip"][:-30], {}, "Cannot unpack cut.zip"),
    "book.xlsx": (b"PK", {}, "Cannot read book.xlsx"),
    "other.xml": ("<a>b c</a>", {}, "no MediaWiki export"),
    "cut.xml": ("<mediawiki><page>", {}, "damaged or cut short"),
    "unnamed.csv": (TABLES["a.csv"], {}, r"Set column .*\(id, text\)"),
    "missing.csv": (TABLES["a.csv"], {"column": "body"}, "no column body. Set column to one of: id, text"),
    "twice.csv": ("text,text\na b,c d", {"column": "text"}, "2 columns named text"),
    "shifted.csv": ("id,text\n\n1,a, b", {"column": "text"}, "Line 3 of shifted.csv has 3 cells"),
    "quote.csv": ('id,text\n1,"a b\n2,c d\n', {"column": "text"}, "unclosed quote in line 2"),
    "broken.jsonl": ('{"text": "a b"}\n{"text": ', {"column": "text"}, "Line 2 of broken.jsonl is not JSON"),
    "missing.jsonl": ('{"body": "a b"}', {"column": "text"}, "no column text. Set column to one of: body"),
    "coded.parquet": (TABLES["a.parquet"], {"column": "text", "encoding": "gbk"}, "encoding has no effect"),
    "cut.parquet": (TABLES["a.parquet"][:-9], {"column": "text"}, "Cannot read cut.parquet as Parquet"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(name):
    content, settings, message = REFUSED[name]
    with pytest.raises(InputError, match=message):
        read(save(name, content), **settings)


EXPORT = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<siteinfo><namespaces>
<namespace key="6">Datei</namespace><namespace key="14">Kategorie</namespace></namespaces>
</siteinfo>
<page><title>Old</title><ns>0</ns><redirect title="Cat"/><revision><text>moved away</text></revision></page>
<page><title>Lost</title><ns>0</ns><revision><text>#REDIRECT [[Nowhere]]</text></revision></page>
<page><title>Talk:Cat</title><ns>1</ns><revision><text>idle chat</text></revision></page>
<page><title>Cat</title><ns>0</ns><revision><text>first draft</text></revision><revision><text>
{{Infobox|a={{b}}}}'''Cats'''&lt;ref&gt;a source&lt;/ref&gt; hunt [[mouse|mice]] &amp;amp; [[bird]]s
[[Datei:c.jpg|thumb|a [[photo]]]]&lt;!-- hidden --&gt;__NOTOC__
{| class="wikitable"
| cell
|}
== See also ==
[http://example.org The site] [[fr:Chat]] [[Kategorie:small_pets|sort]] [[Category:Animals]]
</text></revision></page></mediawiki>"""


def test_mediawiki(monkeypatch):
    (page,) = mediawiki.pages([EXPORT], "export")
    assert (page.title, page.categories) == ("Cat", ["Small pets", "Animals"])
    monkeypatch.setattr(mediawiki, "_TASKS_WORTH_PROCESSES", 1)
    dump = save("pages.xml-p1p9.bz2", bz2.compress(EXPORT.encode()))
    prose = ["cats hunt mice birds", "see also", "the site"]
    assert list(map(" ".join, sentences(read(dump, threads=2)))) == ["cat", *prose, "small pets", "animals"]
    assert list(map(" ".join, sentences(read(dump, threads=1, column="text")))) == prose


@pytest.mark.parametrize(
    ("markup", "prose"),
    [
        ("&#65;&#x42;&eacute;", "ABé"),
        ('<span class="a b">kept <ref name=x/>too</span>', "kept  too"),
        ("a{{box|[[Category:Unseen]]}}b{{{1}}}<ref>[[Category:Unseen]]</ref>", "a b"),
        ("[[:Category:Linked|label]] [http://example.org] http://example.org", "label"),
        ("[[open {{and <ref> never closed", "[[open {{and <ref> never closed"),
    ],
)
def test_wikitext(markup, prose):
    assert prose_and_categories(markup, {"category": CATEGORIES}) == (prose, [])


def test_a_compressed_table_on_standard_input():
    command = [sys.executable, "-m", "w2v_paddle", "inspect", "-", "--column=text", "--min-count=1", "--json"]
    printed = subprocess.check_output(command, input=gzip.compress(TABLES["a.csv"].encode()))
    assert json.loads(printed)["first_sentences"] == SENTENCES


def test_the_standard_library():
    corpus = read("python-stdlib", min_count=5)
    assert corpus.word_count > 900_000
    assert {"socket", "monday"} < set(corpus.vocabulary.words)


def test_a_real_export(real_data):
    text = bz2.decompress((real_data / "formats/enwiki-head.xml.bz2").read_bytes()).decode()
    articles = list(mediawiki.pages([text], "export"))
    assert len(articles) == 124 - 79
    assert "Anarchism" in articles[0].categories
    assert not any(mark in page.text for page in articles for mark in ("[[", "{{", "<ref", "{|", "thumb|"))


def test_real_baskets(real_data):
    items = counts(read(real_data / "items/groceries.csv", tokenizer="delimiter"))
    assert (len(items), items["whole milk"]) == (169, 2513)
