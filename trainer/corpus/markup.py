"""Text with tags or annotations in it is read for its text, or refused by name. It is never taken for prose."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from firth.errors import BadFile
from trainer.corpus import extraction
from trainer.corpus.annotations import in_columns, in_line
from trainer.corpus.extraction import CUE_TIMES, HTML_ELEMENT
from trainer.settings import Reading

Test = Callable[[str], object]

PIECE = 1 << 20
LONGEST_RECORD = 1 << 26


@dataclass(frozen=True)
class Markup:
    """One kind of markup. It is refused if it has no `extract`."""

    name: str
    fits: Test | None = None
    """Whether a file's first characters are of this kind."""
    extract: Callable[[str], str] | None = None
    document: str | None = None
    """What a document is in the extracted text, if the kind decides that."""
    record_end: str = "\n"
    """What the text may be cut after, so that `extract` gets whole records."""
    remedy: str = "Extract its text"

    @property
    def refusal(self) -> str:
        """What to say of a file of this kind, after its name."""
        return f"is markup ({self.name}), not prose. {self.remedy}, or read it as it is with --document line"

    def texts(self, marked: Iterable[str], label: str) -> Iterator[str]:
        """The text inside a file's consecutive parts."""
        assert self.extract
        held = ""
        for text in marked:
            if len(held) >= PIECE:
                records, end, held = held.rpartition(self.record_end)
                yield self.extract(records + end) if end else ""
            if len(held) > LONGEST_RECORD:
                raise BadFile(f"{label} is {self.name} with a record of over {LONGEST_RECORD:,} characters.")
            held += text
        yield self.extract(held)


def _starts(pattern: str) -> Test:
    return re.compile(rf"\s*(?:{pattern})").match


def _is_mime(sample: str) -> bool:
    encoded = r"(?im)^Content-(Type: *(multipart|text/html)|Transfer-Encoding: *(base64|quoted-printable))"
    return bool(re.search(encoded, extraction.mail_headers(sample)))


def _has_labels(sample: str) -> bool:
    if "__label__" not in sample:
        return False
    lines = [line.split() for line in sample.split("\n") if line.strip()]
    labelled = sum(any(map(extraction.LABEL.match, (words[0], words[-1]))) for words in lines)
    return labelled >= len(lines) / 2


_CLOSING_TAG = re.compile(rf"</(?!{HTML_ELEMENT}>)[a-z][\w:.-]*>|<(?!{HTML_ELEMENT}\s)[a-z][\w:.-]*\s[^<>]*/>", re.I)
_SURELY_HTML = re.compile(rf"</{HTML_ELEMENT}>|<br ?/>|<br>(?! [a-z])|<(?:p|li)>(?=\S)|<(?:img src|a href)=", re.I)
_SURELY_ESCAPED = re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|#\d+|#x[0-9a-fA-F]+);")


def _has_xml_elements(sample: str) -> bool:
    """Elements that are not HTML's: from the very start, or more than prose would mention."""
    elements = len(_CLOSING_TAG.findall(sample))
    least = len(sample) / 8000 if sample.lstrip().startswith("<") else 2 + len(sample) / 300
    return elements > least and elements > len(_SURELY_HTML.findall(sample)) / 20


def _has_html(sample: str) -> bool:
    """A stray tag in a long text does not count."""
    marks = len(_SURELY_HTML.findall(sample)) + len(_SURELY_ESCAPED.findall(sample))
    return marks > len(sample) / 8000


_PAGE = Markup("an HTML page", _starts(r"(<!--(?s:.*?)-->\s*)?(?i:<(!doctype html|html|head|body)[\s>])"))
READABLE_PAGE = replace(_PAGE, extract=extraction.without_html, record_end="</html>")
"""A page's menus would spoil training, but do not keep a search from finding it."""
_XML = Markup("XML or SGML", _starts(r"(?i:<\?xml|<!doctype|<mediawiki|<doc[ >])"))
_COLUMNS = Markup("words with annotation columns, as in CoNLL", in_columns, remedy="Write a sentence on each line")
_WORDS_AND_TAGS = Markup("words with tags, as in cat/NN", in_line, remedy="Keep the tags with --tokenizer whitespace")
_CONLLU_START = r"(#.*\n\s*)*(\d+-\d+\t.*\n)?1(\t[^\t\n]+){9}"
_TREC_START = r"<DOC[ >](?!(?s:.*)<DOCHDR>)(?s:.*?)<TEXT>"  # with DOCHDR, each document is a web page

# In both lists, the first kind that fits is taken.
FORMS = [
    Markup("CoNLL-U", _starts(_CONLLU_START), extraction.conllu, "paragraph", "\n\n"),
    _COLUMNS,
    Markup("wikiextractor output", _starts(r"<doc id=.*>\n(?!\s*<(?!/doc>))"), extraction.wikiextractor, "line"),
    Markup("TREC", _starts(_TREC_START), extraction.trec, "paragraph", "</DOC>"),
    Markup("subtitles", _starts(rf"WEBVTT\b|(\d+ *\n)?{CUE_TIMES}"), extraction.subtitles, "paragraph", "\n\n"),
    Markup("an mbox mailbox", _starts(r"From \S+ .*\d:\d\d.*\n[\w-]+:")),
    Markup("a MIME message", _is_mime),
    Markup("mail or news", extraction.mail_headers, extraction.mail, "paragraph", "\n\n"),
    _PAGE,
    _XML,
    Markup("RTF", _starts(r"\{\\rtf")),
    Markup("LaTeX", _starts(r"(%.*\n\s*)*\\documentclass")),
    Markup("a WARC web archive", _starts(r"WARC/\d")),
    Markup("SubStation subtitles", _starts(r"\[Script Info\]")),
    Markup("a SMART collection", _starts(r"\.I \d+ *\n\.[A-Z]")),
    Markup("parse trees", _starts(r"\(\s*(?:(?:ROOT|TOP|[0-4])\s*)?\((S[A-Z]*|[0-4]) \(")),
]
IN_TEXT = [
    Markup("fastText examples", _has_labels, extraction.without_labels, "line"),
    _WORDS_AND_TAGS,
    replace(_XML, fits=_has_xml_elements),
    Markup("text with HTML", _has_html, extraction.without_html),
]
_BY_SUFFIX = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), _PAGE),
    **dict.fromkeys((".xml", ".svg"), _XML),
    **dict.fromkeys((".conll", ".vert", ".vrt", ".iob"), _COLUMNS),
    **dict.fromkeys((".yaml", ".yml"), Markup("YAML")),
    ".toml": Markup("TOML"),
    ".ipynb": Markup("a notebook"),
    ".rtf": Markup("RTF"),
}


def of_file(sample: str, suffix: str, options: Reading) -> Markup | None:
    """The markup that gives a whole file its form, so that it is no table. With `--field`, any rows may be one."""
    found = _first(FORMS, sample) or _BY_SUFFIX.get(suffix)
    may_be_table = found and (found is _COLUMNS or found.extract)
    return None if options.field and may_be_table else found


def is_page(sample: str, suffix: str) -> bool:
    """Whether a file is one page of HTML or Markdown."""
    return suffix in (".md", ".mdx", ".markdown") or _BY_SUFFIX.get(suffix) is _PAGE or _first(FORMS, sample) is _PAGE


def in_text(sample: str, options: Reading) -> Markup | None:
    """The tags in running text. A tokenizer that keeps tokens exactly is taken to want them."""
    found = _first(IN_TEXT, sample)
    is_wanted = options.tokenizer == "whitespace" or (options.token_pattern and found is _WORDS_AND_TAGS)
    return None if is_wanted else found


def _first(kinds: list[Markup], sample: str) -> Markup | None:
    return next((kind for kind in kinds if kind.fits and kind.fits(sample)), None)
