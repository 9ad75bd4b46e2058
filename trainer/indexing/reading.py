"""`Documents`: a corpus as texts with ids and fields, from tables, TREC files, pages and plain text."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from firth.errors import InvalidInput
from firth.io.archives import plain_suffix
from firth.io.decoding import decode
from firth.io.locations import public_name
from firth.manifest import Record
from firth.search.fields import Fields
from trainer.corpus import documents, listing, markup, sources
from trainer.corpus.corpus import Corpus
from trainer.corpus.documents import Document, Ids
from trainer.corpus.kept_fields import TEXT, FieldReader
from trainer.corpus.sources import Source
from trainer.runtime.progress import Progress
from trainer.runtime.workspace import Workspace

log = logging.getLogger("firth")


class Documents:
    """`ids` and `fields` are whole once `texts` has been read."""

    def __init__(self, corpus: Corpus, id_field: str | None, keep: Sequence[str], work: Workspace) -> None:
        if not corpus.options.ordered or corpus.options.group_by:
            raise InvalidInput("A collection holds texts, not baskets. Leave out --baskets and --group-by.")
        self._corpus = corpus
        self._id_field = id_field
        self._kept = FieldReader(keep)
        self._report = work.report
        self._ids = Ids()
        found = [Source(*entry) for entry in listing.entries(corpus.paths, work)]
        self._sources = sources.readable(list(work.pool.map(self._inspect, found)))
        names_columns = id_field or corpus.options.field or set(keep) - {TEXT}
        if names_columns and not any(each.kind == "table" for each in self._sources):
            raise InvalidInput(
                f"--id, --keep and --field need a table with such columns, but {corpus} is plain text. "
                "Of that, you can --keep text."
            )

    @property
    def ids(self) -> list[str]:
        """Each document's id."""
        return list(self._ids)

    def fields(self) -> Fields | None:
        """Each document's kept fields."""
        return self._kept.fields()

    def summary(self) -> Record:
        """What the manifest records."""
        return sources.summary(self._sources, self._corpus.options) | {"documents": len(self._ids)}

    def texts(self) -> Iterator[str]:
        """Each document's text, in the order of the files."""
        for unit, count in Counter(source.document for source in self._sources).items():
            log.info("Reading %s, one document per %s.", f"{count:,} file{'s' * (count > 1)}", unit)
        size = sum(source.size for source in self._sources)
        done = 0
        yield from self._in_memory()
        for source, name in zip(self._sources, self._file_names(), strict=True):
            self._report(Progress("Reading", done, size))
            for document in self._in_source(source, name):
                self._ids.add(document)
                yield document.text
            done += source.size
        if not self._ids:
            raise InvalidInput(f"There is nothing to index: {self._corpus} holds no documents.")

    def _inspect(self, source: Source) -> Source:
        """A file in a folder is one document, and so is a page, unless --document says otherwise."""
        options = self._corpus.options
        start = documents.start_of(source.file, options.encoding)
        if documents.is_trec(start):
            return replace(source, kind="trec", document="record")
        if markup.is_page(start, plain_suffix(source.file.label)):
            source = replace(source, markup=markup.READABLE_PAGE)
        else:
            names = [*filter(None, [self._id_field]), *options.field, *self._kept.names]
            source = sources.inspect(source, replace(options, field=names))
        if source.kind == "table":
            return replace(source, document="record")
        if self._id_field and not source.skipped and not source.named:
            return replace(
                source, skipped=True, warning=f"Skipping {source.file.label}: it is no table, so has no ids."
            )
        is_whole = not source.named or source.markup is markup.READABLE_PAGE
        return replace(source, document=options.document or ("file" if is_whole else source.document))

    def _file_names(self) -> list[str]:
        """Names that do not depend on where the corpus lies, if those tell its files apart."""
        folders = [public_name(path).rstrip("/") + "/" for path in self._corpus.paths]
        labels = [source.file.label for source in self._sources]
        short = [
            source.file.basename if source.named else _within(folders, source.file.label) for source in self._sources
        ]
        return short if len(set(short)) == len(short) else labels

    def _in_memory(self) -> Iterator[str]:
        for number, text in enumerate(() if self._corpus.texts is None else self._corpus.texts, 1):
            try:
                whole = text if isinstance(text, str) else " ".join(text)
            except TypeError:
                raise InvalidInput(f"Text {number:,} is neither a string nor a list of strings.") from None
            self._ids.add(Document(str(number), whole, "The texts", number))
            self._kept.add_texts([whole])
            yield whole

    def _in_source(self, source: Source, name: str) -> Iterator[Document]:
        options = self._corpus.options
        if source.kind == "table":
            yield from documents.in_tables(source.file, options, self._id_field, self._kept, name)
            return
        found = (
            documents.in_trec(source.file, options.encoding) if source.kind == "trec" else self._in_text(source, name)
        )
        texts = []
        for document in found:
            texts.append(document.text if TEXT in self._kept.names else "")
            yield document
        self._kept.add_texts(texts)

    def _in_text(self, source: Source, name: str) -> Iterator[Document]:
        label = source.file.label
        if self._id_field:
            raise InvalidInput(f"--id needs a table with such a column, but {label} is plain text.")
        texts = decode(source.file.chunks(), label, self._corpus.options.encoding)
        if source.markup:
            texts = source.markup.texts(texts, label)
        if source.document == "file":
            yield Document(name, "".join(texts), label, 1)
            return
        for is_filled, group in groupby(enumerate(_lines(texts), 1), lambda line: bool(line[1].strip())):
            if is_filled:
                for line, text in group if source.document == "line" else [_paragraph(group)]:
                    yield Document(f"{name}:{line}", text, label, line)


def _within(folders: list[str], label: str) -> str:
    return next((label.removeprefix(folder) for folder in folders if label.startswith(folder)), label)


def _lines(texts: Iterable[str]) -> Iterator[str]:
    held: list[str] = []
    for text in texts:
        *whole, rest = text.split("\n")
        if whole:
            yield "".join([*held, whole[0]])
            yield from whole[1:]
            held = []
        held.append(rest)
    yield "".join(held)


def _paragraph(lines: Iterable[tuple[int, str]]) -> tuple[int, str]:
    numbers, texts = zip(*lines, strict=True)
    return numbers[0], "\n".join(texts)
