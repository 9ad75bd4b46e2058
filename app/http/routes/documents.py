"""Searches among a collection's documents."""

from collections.abc import Sequence
from typing import Annotated, Self

from fastapi import Query, Request
from pydantic import ConfigDict, Field, model_validator

from app.http import estimates, requests
from app.http.answering import dispatcher_of, run
from app.http.requests import BATCH, Word, with_document_options
from app.http.responses import Json
from app.http.routing import cacheable, new_router
from app.payloads import documents as payloads
from app.payloads.documents import Finding, Findings
from app.settings import MAX_QUERY, MAX_RESULTS
from firth.search.options import DocumentOptions

router = new_router("Documents")

Text = Annotated[str, Field(max_length=MAX_QUERY)]


class DocumentRequest(requests.Query):
    """A request that a collection answers."""

    model: str | None = Field(None, max_length=120, description="The collection: `NAME` or `NAME@3`.")

    def options(self) -> DocumentOptions:
        """The search options that the request gave."""
        return requests.given_options(self, DocumentOptions)


@with_document_options(in_body=False)
class DocumentQuery(DocumentRequest):
    """A text to search for, or a document to find more like."""

    q: Text | None = Field(None, description="What to search for.", examples=["reset my password"])
    like: Word | None = Field(None, description="Instead, the id of a document to find more like.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.q is None) == (self.like is None):
            raise ValueError("give exactly one of q and like")
        return self


@router.get("/search")
@cacheable
async def search(request: Request, query: Annotated[DocumentQuery, Query()]) -> Json[Finding]:
    """The best documents for a text, or those most like one."""
    options = query.options()
    collection = await dispatcher_of(request).collection(query.model)

    def answer() -> Finding:
        return payloads.finding(collection, collection.search(query.q, like=query.like, **options.keywords()))

    texts: Sequence[str | None] = [query.q]
    return await run(request, answer, estimates.for_documents(collection, options, texts))


@with_document_options(in_body=True)
class DocumentBody(DocumentRequest):
    """Texts to search for."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"queries": ["refund"]}]})
    queries: Annotated[list[Text], BATCH]

    @model_validator(mode="after")
    def _not_too_many(self) -> Self:
        if len(self.queries) * vars(self)["k"] > MAX_RESULTS:
            raise ValueError(f"the queries times k may be at most {MAX_RESULTS:,}")
        return self


@router.post("/search")
@cacheable
async def search_many(request: Request, body: DocumentBody) -> Json[Findings]:
    """The best documents for each text."""
    options = body.options()
    collection = await dispatcher_of(request).collection(body.model)

    def answer() -> Findings:
        return payloads.findings(collection, collection.search_each(body.queries, **options.keywords()))

    return await run(request, answer, estimates.for_documents(collection, options, body.queries))
