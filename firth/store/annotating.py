"""How a new version gets its fields: from records that are given, or from the live version."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from firth.errors import DamagedArtifact, InvalidInput, UnknownModel, listed
from firth.manifest import Manifest
from firth.model import Model
from firth.search.fields import Columns, Fields
from firth.store.layout import Layout
from firth.store.parts import stored_records

log = logging.getLogger("firth")


def annotated_child(parent: Model, ids: Iterable[str | int], fields: Fields | Columns) -> Model:
    """A stored version with these fields, ready to be stored again. The log says how well the ids matched."""
    label = parent.manifest.label
    child = parent.annotated(ids, fields)
    assert child.fields is not None
    if not child.fields.filled().any():
        raise InvalidInput(f"No row has a value under {listed(list(child.fields.kinds))}.")
    waiting = list(child.fields.waiting)
    bare = np.flatnonzero(~child.fields.filled()[: len(child)])
    if len(bare) == len(child):
        likeness = f"The ids look like {_examples(waiting)}, and the words like {_examples(child.words)}"
        raise InvalidInput(f"No id is a word of {label}. {likeness}. Check --id.")

    log.info("%s of the %s words of %s have fields.", f"{len(child) - len(bare):,}", f"{len(child):,}", label)
    if len(bare):
        examples = _examples(child.words.take(bare[:3].tolist()))
        log.info("Words with no row, or an empty one: %s, such as %s.", f"{len(bare):,}", examples)
    if waiting:
        log.info("Rows whose id is not in the model: %s, such as %s.", f"{len(waiting):,}", _examples(waiting))
    return child.replace(manifest=replace(parent.manifest, parent=label))


def _examples(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:3])


def with_live_fields(model: Model, layout: Layout, name: str, fetch: Callable[..., Any]) -> Model:
    """A model that has no fields of its own takes those of the name's live version."""
    while model.fields is None:
        try:
            live = layout.live_manifest(name)
            if live is None or not live.fields:
                break
            model = model.annotated(*stored_records(live, partial(fetch, live)))
            _log_kept(model, live)
        except UnknownModel:  # it was deleted meanwhile, and another version may be live now
            continue
        except DamagedArtifact as error:
            log.warning("If the live version has fields, they are not kept: %s", error)
            break
    return model


def _log_kept(model: Model, live: Manifest) -> None:
    count = 0 if model.fields is None else np.count_nonzero(model.fields.filled()[: len(model)])
    if count:
        log.info("Keeping the fields of %s, for %s words: %s.", live.label, f"{count:,}", listed(list(live.fields)))
    else:
        log.warning("No word has a row among the fields of %s. Was it trained on another column?", live.label)
