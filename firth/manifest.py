"""What is known about a model, and its form on disk as `manifest.json`."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from xxhash import xxh3_64_hexdigest

from firth.errors import DamagedArtifact, WrongKind

FORMAT = 2
Record = dict[str, Any]
_USES = {
    "model": "To search documents, make a collection with firth index, and name that",
    "collection": "It answers firth search and /search",
}


@dataclass(frozen=True)
class Manifest:
    """See docs/artifact-format.md for each field."""

    method: str = "imported"
    settings: Record = field(default_factory=dict)
    corpus: Record = field(default_factory=dict)
    parent: str | None = None
    update: Record | None = None
    alignment: Record | None = None
    loss: list[float] = field(default_factory=list)
    scores: list[Record] = field(default_factory=list)
    credit: str | None = None
    teacher: Record | None = None
    kind: str = "model"
    indexed_with: str | None = None

    # Publishing fills in the rest.
    name: str | None = None
    version: int | None = None
    created: str | None = None
    words: int = 0
    dimensions: int = 0
    documents: int | None = None
    passages: int | None = None
    dtype: str = "float32"
    tokenizer: Record = field(default_factory=dict)
    pooling: str = "sif"
    unicode: str | None = None
    index: Record | None = None
    prediction_index: Record | None = None
    fields: dict[str, str] = field(default_factory=dict)
    files: dict[str, Record] = field(default_factory=dict)

    @property
    def label(self) -> str:
        """`NAME@N`, for messages."""
        return f"{self.name}@{self.version}" if self.name else f"this {self.kind}"

    @property
    def identity(self) -> tuple[str, int]:
        """The name and number of a stored version."""
        assert self.name and self.version
        return self.name, self.version

    @property
    def predicts(self) -> bool:
        """Whether a stored version has what `predict` needs."""
        return self.method == "word2vec" and {"state-context.npy", "counts.npy"} <= self.files.keys()

    @property
    def checksum(self) -> str:
        """Covers every field, and through `files` the whole version."""
        return _checksum(asdict(self))

    def expect(self, kind: str) -> None:
        """Raise `WrongKind` unless this is of that kind."""
        if self.kind != kind:
            subject = self.label if self.name else "This"
            raise WrongKind(f"{subject} is a {self.kind}, not a {kind}. {_USES[self.kind]}.")

    def to_json(self) -> bytes:
        """The content of `manifest.json`."""
        return json.dumps({"format": FORMAT, **asdict(self), "checksum": self.checksum}, indent=2).encode()

    @classmethod
    def from_json(cls, data: bytes, label: str) -> Self:
        """Read `manifest.json`. `label` names the version in errors."""
        try:
            fields = dict(json.loads(data))
            found = fields.pop("format")
            if found > FORMAT:
                raise DamagedArtifact(
                    f"{label} is in the newer format {found}; this Firth reads format {FORMAT}. Upgrade Firth."
                )
            if fields.pop("checksum") != _checksum(fields):
                raise DamagedArtifact(f"{label} is damaged: manifest.json does not match its checksum.")
            # A later Firth may add fields that this one can do without.
            return cls(**{name: value for name, value in fields.items() if name in cls.__dataclass_fields__})
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedArtifact(f"{label} is damaged: manifest.json is not a whole manifest.") from error


def _checksum(fields: Record) -> str:
    return xxh3_64_hexdigest(json.dumps(fields, sort_keys=True).encode())


def is_heeded(teacher: Record | None) -> bool:
    """Whether a manifest's teacher has any part in the vectors. One that was set aside has none."""
    return bool(teacher and teacher.get("trust", 1))
