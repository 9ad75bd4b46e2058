"""The search options reach HTTP from their one definition."""

from dataclasses import fields

from firth.search.options import SearchOptions
from tests.app.support import ok


def test_a_body_takes_every_search_option_and_a_query_string_all_but_the_lists(api):
    document = ok(api.get("/openapi.json"))
    options = {option.name for option in fields(SearchOptions)}
    for body in ("NeighborsBody", "AnalogyBody"):
        assert options <= document["components"]["schemas"][body]["properties"].keys()
    in_query = {field["name"]: field["schema"] for field in document["paths"]["/neighbors"]["get"]["parameters"]}
    assert options - in_query.keys() == {"exclude", "only"}
    assert (in_query["k"]["minimum"], in_query["k"]["default"], in_query["k"]["maximum"]) == (1, 10, 1000)
