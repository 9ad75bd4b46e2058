"""The text inside each kind of markup that can be read. Each function takes any number of whole records."""

import html
import re
from html.entities import html5

_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|small|span|strike|strong|tt|u|var|wbr"
_SEPARATE = (
    "address|article|aside|audio|blockquote|br|button|caption|center|col|colgroup|dd|details|div|dl|dt|figcaption"
    "|figure|footer|form|h[1-6]|header|hr|iframe|img|input|label|li|link|main|meta|nav|noscript|o:p|ol|option|p|picture"
    "|pre|q|s|script|section|select|source|style|sub|summary|sup|svg|table|tbody|td|tfoot|th|thead|time|tr|ul|video"
)
HTML_ELEMENT = f"(?:{_INLINE}|{_SEPARATE})"
# `a <b and c> d` is no tag: of attributes, at least one has a value.
_TAG_END = r"(?:\s[^<>=]*=[^<>]*|\s*/?)>"
_UNSEEN = re.compile(r"<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1>", re.IGNORECASE | re.DOTALL)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE}){_TAG_END}", re.IGNORECASE)
_SEPARATING_TAG = re.compile(rf"</?(?:{_SEPARATE}){_TAG_END}", re.IGNORECASE)
_ANY_TAG = re.compile(rf"</?[a-z][\w:.-]*{_TAG_END}", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|(\w{2,32}));")

_DOC_TAG = re.compile(r"<doc id=.*>|</doc>")
_SGML_TEXT = re.compile(r"<(TEXT|HEADLINE|HEAD|HL|TITLE|TI)>((?:(?!<\1>).)*?)</\1>", re.IGNORECASE | re.DOTALL)
_SGML_ENTITY = re.compile(r"&\w{2,32};")
_CONLLU_WORD = re.compile(r"^\d+\t([^\t\n]*)|^[ \t]*$", re.MULTILINE)
_TIME = r"(?:\d+:)?\d+:\d\d[.,]\d+"
CUE_TIMES = rf"{_TIME}(?: *--> *|,){_TIME}"
_CUE = re.compile(rf"^ *{CUE_TIMES}.*\n((?:(?!\d+ *\n{CUE_TIMES}|{CUE_TIMES}).+\n?)*)", re.MULTILINE)
_CUE_STYLE = re.compile(r"<[^\s<>][^<>\n]*>|\{\\[^{}\n]*\}")
LABEL = re.compile(r"__label__[^\s,]*")
_HEADERS = re.compile(r"(?:[\w-]+:.*\n(?:[ \t]+\S.*\n)*)+")
_SENDER = re.compile("^From: ", re.MULTILINE)
_SUBJECT = re.compile(r"^Subject:(?: *Re:)*(.*(?:\n[ \t].*)*)", re.MULTILINE | re.IGNORECASE)


def without_html(text: str) -> str:
    """The text as a browser shows it, with its own line breaks. Other angle brackets and ampersands stay."""
    if "<" in text:
        text = _UNSEEN.sub(" ", text)
        text = _SEPARATING_TAG.sub(" ", _INLINE_TAG.sub("", text))
    return _unescaped(text)


def _unescaped(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    """`html.unescape` alone would turn `&notice;` into `¬ice;`."""
    return html5.get(f"{entity[1]};", entity[0]) if entity[1] else html.unescape(entity[0])


def wikiextractor(text: str) -> str:
    """Titles and paragraphs. The tool escapes the links and other tags that it leaves in them."""
    text = without_html(_unescaped(_DOC_TAG.sub("", text)))
    return _ANY_TAG.sub(" ", text)


def trec(text: str) -> str:
    """Each headline and text as a paragraph, without the numbers, dates and sources."""
    fields = (_ANY_TAG.sub(" ", without_html(field)) for _, field in _SGML_TEXT.findall(text))
    return _paragraphs([_SGML_ENTITY.sub(" ", field) for field in fields])


def conllu(text: str) -> str:
    """The words of the second column, a sentence to a paragraph."""
    return "\n".join(_CONLLU_WORD.findall(text)) + "\n\n"


def subtitles(text: str) -> str:
    """What each cue shows, as a paragraph."""
    return _paragraphs([_unescaped(_CUE_STYLE.sub("", cue)) for cue in _CUE.findall(text)])


def without_labels(text: str) -> str:
    """fastText's examples without their classes."""
    return without_html(LABEL.sub("", text))


def mail_headers(text: str) -> str:
    """The headers that the text starts with, if they are those of a mail or news message."""
    headers = _HEADERS.match(text + "\n")
    return headers[0] if headers and _SENDER.search(headers[0]) and _SUBJECT.search(headers[0]) else ""


def mail(text: str) -> str:
    """Each message's subject and body."""
    paragraphs = []
    for paragraph in text.split("\n\n"):
        headers = mail_headers(paragraph)
        paragraphs += [*_SUBJECT.findall(headers), paragraph[len(headers) :]]
    return _paragraphs(paragraphs)


def _paragraphs(texts: list[str]) -> str:
    return "".join(f"{text}\n\n" for text in texts)
