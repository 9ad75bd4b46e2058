"""Find a corpus's files, and see what kind each is."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Literal

from firth.arrays import spans
from firth.errors import BadFile, InvalidInput, listed
from firth.io.archives import plain_suffix
from firth.io.decoding import decode
from firth.io.files import File
from firth.manifest import Record
from firth.tables.opening import is_binary_table
from trainer.corpus import fields, listing, markup, prose
from trainer.corpus.corpus import Corpus
from trainer.corpus.markup import Markup
from trainer.corpus.records import Block as Block
from trainer.corpus.records import Records
from trainer.runtime.workspace import Workspace
from trainer.settings import Reading

log = logging.getLogger("firth")

Kind = Literal["text", "table", "trec"]

MOST_LOGGED = 10
_BINARY = re.compile(rb"%PDF-|PK\x03\x04|\x89PNG|\xff\xd8\xff|GIF8[79]a|\x7fELF|\x80[\x02-\x05]")


@dataclass(frozen=True)
class Source:
    """A file, or the part of a plain text file between about `start` and `stop`."""

    file: File
    size: int
    named: bool
    """Whether the user named it, so that it may not be skipped."""
    kind: Kind = "text"
    document: str = "line"
    divisible: bool = False
    warning: str | None = None
    skipped: bool = False
    start: int = 0
    stop: int | None = None
    markup: Markup | None = None
    records: Sequence[Records] = ()
    """What to read from a table. A workbook may hold several."""

    def blocks(self, options: Reading) -> Iterator[Block]:
        if self.kind == "text":
            return prose.blocks(self.file, options.encoding, self.document, self.start, self.stop, self.markup)
        return (block for records in self.records for block in records.blocks(options))


def find(corpus: Corpus, work: Workspace) -> list[Source]:
    """The corpus's readable files. What is left out is logged."""
    found = [Source(*entry) for entry in listing.entries(corpus.paths, work)]
    batches = [found[span] for span in spans(len(found), 256)]
    inspected = work.executor.map(partial(_inspect_all, corpus.options), batches)
    sources = readable([source for batch in inspected for source in batch])
    if sources and corpus.options.field and {s.kind for s in sources} == {"text"}:
        raise InvalidInput(f"--field needs a table with such a column, but {corpus} is plain text.")
    for document, count in Counter(source.document for source in sources).items():
        size = sum(source.size for source in sources if source.document == document) / 1e6
        log.info("Reading %s (%.1f MB), one document per %s.", f"{count:,} file{'s' * (count > 1)}", size, document)
    for name, count in Counter(source.markup.name for source in sources if source.markup).items():
        log.info("Reading only the text of %s (%s).", f"{count:,} file{'s' * (count > 1)}", name)
    return _with_logged_tables(sources)


def readable(sources: list[Source]) -> list[Source]:
    """The inspected sources that are not skipped. Their warnings are logged."""
    warnings = [source.warning for source in sources if source.warning]
    for warning in warnings[:10]:
        log.warning("%s", warning)
    if len(warnings) > 10:
        log.warning("There are %d more such files.", len(warnings) - 10)
    return [source for source in sources if not source.skipped]


def _with_logged_tables(sources: list[Source]) -> list[Source]:
    """Log how the first tables are read, and have only those count their rows aloud."""
    tables = [at for at, source in enumerate(sources) if source.records]
    for at in tables[:MOST_LOGGED]:
        for records in sources[at].records:
            log.info("%s.", records)
    if len(tables) > MOST_LOGGED:
        log.info("There are %d more tables.", len(tables) - MOST_LOGGED)
    for at in tables[MOST_LOGGED:]:
        sources[at] = replace(sources[at], records=[replace(records, aloud=False) for records in sources[at].records])
    return sources


def summary(sources: list[Source], options: Reading) -> Record:
    """What the manifest records. `Corpus(paths, **summary["reading"])` reads other files in the same way."""
    files = [{"name": s.file.basename, "bytes": s.size, "document": s.document} for s in sources]
    documents = ", ".join(sorted({source.document for source in sources})) or "text"
    return {
        "files": files[:100],
        "file_count": len(files),
        "bytes": sum(s.size for s in sources),
        "document": documents,
        "ordered": options.ordered,
        "reading": asdict(options),
    }


def _inspect_all(options: Reading, sources: list[Source]) -> list[Source]:
    return [_with_records(inspect(source, options), options) for source in sources]


def _with_records(source: Source, options: Reading) -> Source:
    return replace(source, records=fields.records_of(source.file, options)) if source.kind == "table" else source


def inspect(source: Source, options: Reading) -> Source:
    """The source with its kind, its markup and what a document is in it; or else skipped."""
    file, suffix = source.file, plain_suffix(source.file.label)

    def refuse(cause: str) -> Source:
        if source.named:
            raise BadFile(f"{file.label} {cause}.")
        return replace(source, skipped=True, warning=f"Skipping {file.label}: it {cause}.")

    head = file.head()
    is_wanted = source.named or head.startswith(b"PAR1") or bool(options.names or options.baskets)
    if is_binary_table(file, head) and is_wanted and not file.basename.startswith("~$"):  # that is Excel's lock
        return _as_table(source, options)
    sample = "".join(decode([head], file.label, options.encoding, "replace"))
    if _BINARY.match(head) or len(re.findall(r"[\x00-\x08\x0e-\x19]", sample[:4096])) > 2 + len(sample[:4096]) / 50:
        return refuse(f"is binary, not {options.encoding.upper()} text (name another encoding with --encoding)")
    if fields.is_named_as_table(suffix, sample, options):
        return _as_table(source, options)
    form = markup.of_file(sample, suffix, options)
    if not form and fields.is_table(sample, options):
        return _as_table(source, options)
    if options.group_by:
        return refuse(f"is plain text, or has no header with {listed(options.names)}")
    found = form or markup.in_text(sample, options)
    if found and not found.extract and (options.field or options.document != "line"):
        return refuse(found.refusal)
    return _as_text(source, sample, found, options)


def _as_text(source: Source, sample: str, found: Markup | None, options: Reading) -> Source:
    """Prose, or the text inside its markup, unless `--document line` says to take it as it is."""
    label = source.file.label
    warning = prose.unspaced_warning(sample, label)
    if found and options.document == "line":
        warning = f"{label} looks like {found.name}, but --document line reads all of it as prose."
        found = None
    usual = (found and found.document) or ("paragraph" if prose.is_wrapped(sample) else "line")
    return replace(
        source,
        markup=found,
        document=options.document or usual,
        divisible=not found and not source.file.is_packed and options.encoding == "utf-8",
        warning=warning,
    )


def _as_table(source: Source, options: Reading) -> Source:
    usual = "group" if options.group_by else "basket" if options.baskets else options.document or "record"
    return replace(source, kind="table", document=usual)
