import html
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trainer
from firth.errors import BadFile
from firth.text.tokenizer import Tokenizer
from tests.support import planted, read, write
from trainer.corpus import markup
from trainer.corpus.extraction import without_html

DOCUMENTS = [["the", "cat", "sat"], ["a", "dog", "ran"]]
WIKIEXTRACTOR = "".join(
    f'<doc id="{number}" url="https://example.org/wiki?curid={number}" title="{title}">\n{title}\n\n{text}\n\n</doc>\n'
    for number, title, text in [
        (11, "Mill", "A mill grinds grain."),
        (12, "Ferry", "A ferry crosses water."),
        (13, "Oven", "An oven bakes bread."),
    ]
)
TAGGED = "The/DT cat/NN sat/VBD ./.\nA/DT dog/NN ran/VBD ./.\n"


def conllu(*words):
    return "".join(f"{n}\t{word}\tlemma\tNOUN\tNN\t_\t0\troot\t_\t_\n" for n, word in enumerate(words, 1)) + "\n"


def read_file(content, name="c.txt", **options):
    return read(write(Path(name), content), **options)


READABLE = {
    "wikiextractor output": (
        '<doc id="1" revid="7" url="u" title="A &gt; B">\nThe &lt;a href="Felis%20catus"&gt;cat&lt;/a&gt; sat.\n'
        '&lt;templatestyles src="x.css" /&gt;A dog &amp;amp; ran\n</doc>\n'
    ),
    "TREC": (
        "<DOC>\n<DOCNO> AP88-1 </DOCNO>\n<HEAD>The cat sat</HEAD>\n<BYLINE>By Someone</BYLINE>\n"
        "<TEXT>\n<P>\nA dog &hyph;\n<F P=102>ran</F>\n</P>\n</TEXT>\n</DOC>\n"
    ),
    "CoNLL-U": "# sent_id = 1\n# text = The cat sat\n" + conllu("The", "cat", "sat") + conllu("A", "dog", "ran"),
    "subtitles": (
        "1\n00:00:01,000 --> 00:00:02,500\n<i>The cat</i>\nsat.\n\n"
        '2\n00:00:03,000 --> 00:00:04,000\n{\\an8}- A <font color="red">dog</font> ran\n\n'
    ),
    "fastText examples": "__label__pos __label__pets-2 The cat sat.\n__label__1,A dog ran\n",
    "text with HTML": '<p id="x">The <b>c</b>at&nbsp;sat.<!-- no --></p>\nA dog<br /><br />ran<script>go()</script>\n',
    "mail or news": "Path: a!b\nFrom: me@x.org (Me)\nSubject: Re: The cat\n sat\nLines: 2\n\nA dog\nran\n\n",
}


def test_wikiextractor_output_gives_its_titles_and_text():
    write(Path("text/AA/wiki_00"), WIKIEXTRACTOR)
    expected = "mill|a mill grinds grain|ferry|a ferry crosses water|oven|an oven bakes bread"
    assert read("text") == [document.split() for document in expected.split("|")]
    assert read("text", document="file") == [expected.replace("|", " ").split()]
    assert read("text", tokenizer="whitespace")[:2] == [["Mill"], ["A", "mill", "grinds", "grain."]]


@pytest.mark.parametrize("name", READABLE)
def test_markup_is_read_for_its_text(name, caplog):
    with caplog.at_level("INFO", "firth"):
        assert read_file(READABLE[name]) == DOCUMENTS
    assert f"only the text of 1 file ({name})" in caplog.text
    assert read_file("\ufeff" + READABLE[name].rstrip().replace("\n", "\r\n")) == DOCUMENTS


@pytest.mark.parametrize(
    "content",
    [
        "WEBVTT\nKind: captions\n\nNOTE a remark\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ann>The cat sat\n\n"
        "00:03.000 --> 00:04.000\nA <00:03.500><c>dog</c> &amp; ran\n",
        "1\n00:00:01,000 --> 00:00:02,000\nThe cat sat\n2\n00:00:03,000 --> 00:00:04,000\nA dog ran\n",
        "0:00:00.599,0:00:04.160\nThe cat sat\n\n0:00:04.160,0:00:06.770\nA dog ran\n",
        "<s> The cat sat </s>\n<s> A dog ran </s>\n",
        "&quot; The cat sat &quot;\nA dog ran\n",
        "The cat sat\t__label__a\nA dog ran\t__label__b\n",
    ],
)
def test_other_ways_to_write_the_same_kinds(content):
    assert read_file(content) == DOCUMENTS


@pytest.mark.parametrize("name", READABLE)
@given(size=st.integers(1, 300))
@settings(max_examples=25)
def test_records_may_straddle_the_parts_of_a_file(monkeypatch, name, size):
    [kind] = [kind for kind in markup.FORMS + markup.IN_TEXT if kind.name == name]
    monkeypatch.setattr(markup, "PIECE", size)
    text = READABLE[name] * 3
    parts = [text[at : at + size] for at in range(0, len(text), size)]
    assert Tokenizer()("".join(kind.texts(parts, "c"))) == (DOCUMENTS[0] + DOCUMENTS[1]) * 3


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("<!-- saved -->\n<!DOCTYPE html>\n<html><body><p>The cat</p></body></html>", "an HTML page"),
        ('<?xml version="1.0"?><a>b c</a>', "XML"),
        ("<reviews>\n<review><text>The cat sat</text></review>\n", "XML"),
        ('<row Id="1" Body="The cat sat" />\n<row Id="2" Body="A dog ran" />\n', "XML"),
        ("The <e1>cat</e1> sat on the <e2>mat</e2>.\nA <e1>dog</e1> ran.\n", "XML"),
        ("<DOC>\n<DOCNO>1</DOCNO>\nThe cat sat\n</DOC>\n", "XML"),
        ("-DOCSTART- -X- -X- O\n\nEU NNP B-NP B-ORG\nrejects VBZ B-VP O\nit PRP B-NP O\n", "words with annotation"),
        ("Ann\tB-PER\nsat\tO\n\nDogs\tO\nran\tO\n", "words with annotation"),
        ('<doc id="1" url="u">\n<s>\nThe\tthe\tDT\ncat\tcat\tNN\nsat\tsit\tVVD\n</s>\n', "words with annotation"),
        ("kissa SUBST\nistui PRED\n\nkoira SUBST\njuoksi PRED\n\n", "words with annotation"),
        (TAGGED, "words with tags.*--tokenizer whitespace"),
        (TAGGED.replace("/", "_"), "words with tags"),
        (TAGGED.replace("/", "|"), "words with tags"),
        ("\n\tThe/at Fulton/np-tl jury/nn said/vbd ./.\n", "words with tags"),
        ("kissa/SUBST istui/PRED matolla/SUBST\n", "words with tags"),
        ("猫/n 吃/v 鱼/n 。/w\n", "words with tags"),
        ("From me@x.org Mon Jan  6 10:00:00 2020\nFrom: me@x.org\nSubject: Cats\n\nThe cat sat.\n", "an mbox"),
        ("From: me@x.org\nSubject: Cats\nContent-Transfer-Encoding: base64\n\nVGhlIGNhdA==\n", "a MIME"),
        ("{\\rtf1 The cat}", "RTF"),
        ("% draft\n\\documentclass{article}\n", "LaTeX"),
        ("WARC/1.0\nWARC-Type: conversion\n", "a WARC"),
        (".I 1\n.T\nThe cat sat\n", "a SMART"),
        ("( (S (NP (DT The) (NN cat)) (VP (VBD sat))))\n", "parse trees"),
    ],
    ids=lambda value: value[:20],
)
def test_other_markup_is_refused_by_name(content, name, caplog):
    for document in (None, "paragraph"):
        with pytest.raises(BadFile, match=rf"c\.txt is markup \({name}.*--document line"):
            read_file(content, document=document)
    assert read("c.txt", document="line") == list(filter(None, map(Tokenizer(), content.split("\n"))))
    assert "reads all of it as prose" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "If a < b and c > d, then a <b and c> d.\nWrite to Ann <ann@example.org> or see <https://example.org>.\n",
        "the <unk> sat on the <unk> \n a N year old <unk> ran\n",
        "<ann> is the cat in?\n<bob> no <3\n",
        "Use <br> to break a line, and <p> to start a paragraph. R&D; Q&A.\n",
        "The parser turns <name>Ann</name> into a record.\n",
        "A stray <i>tag</i> here.\n" + "The cat sat on the mat.\n" * 500,
        "From the hill we saw the sea.\nSubject: the weather, as ever.\n",
        "HAMLET: Who is there?\nHORATIO: A friend.\nHAMLET: O\n",
        "fastText marks a class with __label__x in each line.\n",
        "look at\ncome in\nsit on\n",
        "and/or he/she his/her km/h\n",
        "new_york los_angeles item_12 user_a SKU_AB\n",
        "SKU_AB SKU_CD SKU_EF\nSKU_AB SKU_GH\n",
        "shirt_XL jeans_M socks_XS\n",
        "paris FR\nberlin DE\nrome IT\n",
        "1\n2 cats sat at 10:30 --> home\n",
        "\n".join(planted(lines=20)),
    ],
    ids=lambda value: value[:20],
)
def test_prose_that_resembles_markup_is_read_as_it_is(content, caplog):
    assert read_file(content) == list(filter(None, map(Tokenizer(), content.split("\n"))))
    assert not caplog.text


@pytest.mark.parametrize("content", [TAGGED, "<s> a b </s>\n", "__label__x a b\n", "<PER> Ann </PER> sat\n"])
def test_the_whitespace_tokenizer_keeps_tags_in_text(content):
    assert read_file(content, tokenizer="whitespace") == [line.split() for line in content.splitlines()]


def test_a_model_of_tagged_text_is_updated_with_more():
    corpus = trainer.Corpus(write(Path("c.txt"), TAGGED), tokenizer="whitespace")
    model = trainer.train(corpus, trainer.Word2Vec(min_count=1, dimensions=8))
    assert "hen/NN" in trainer.update(model, write(Path("more.txt"), TAGGED.replace("cat", "hen")))


def test_records_that_hold_markup_are_still_records():
    assert read_file('{"text": "The cat sat", "page": "<p>a</p>"}\n', "export", field="text") == DOCUMENTS[:1]
    assert read_file("word\ttag\ncat\tNN\ndog\tNN\nran\tVBD\n", field="word") == [["cat"], ["dog"], ["ran"]]


@given(st.text("ab<>&;#/ '\"1", max_size=30))
def test_escaped_text_comes_back_exactly(text):
    assert without_html(f'<span title="x">{html.escape(text)}</span>') == text


@pytest.mark.parametrize("start", ["<!--", "<script ", "<a b", "<a b=", "&a"])
def test_what_is_never_closed_stays(start):
    """In quadratic time, each of these would take minutes."""
    is_unchanged = without_html(start * 100_000) == start * 100_000
    assert is_unchanged
