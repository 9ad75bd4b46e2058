"""A small help desk, for the tests of collections."""

import json
from pathlib import Path

import firth
import trainer
from tests.support import write

HOSTILE = "=1+1 <img src=x onerror=alert(1)> \x1b[2J"
ARTICLES = [
    {"_id": "car", "title": "Cars", "text": "The car has a new engine.", "language": "en", "year": 2020},
    {"_id": "bus", "title": HOSTILE, "text": "A bus or a truck on the road.", "language": "sv", "year": 2022},
    {"_id": 7, "title": "Music", "text": "She plays the piano and the violin.", "language": "en", "year": 2024},
    {"_id": "code", "title": "Fault", "text": "The printer shows xk4471, said Przybyszewski.", "year": 2021},
    {"_id": "soup", "title": "Dinner", "text": "Soup with bread and cheese.", "language": "en", "year": 2019},
    {"_id": "empty", "title": "", "text": ""},
]


def jsonl(name, records):
    return write(Path(name), "".join(json.dumps(record) + "\n" for record in records))


def help_desk(articles=ARTICLES, model=None, path="articles.jsonl"):
    keep = ["title", "language", "year"]
    return trainer.index(jsonl(path, articles), model or firth.load("starter"), id="_id", keep=keep)


def of_texts(texts, model, **options):
    """The ids are "1", "2" and so on."""
    return trainer.index(trainer.Corpus.from_texts(texts), model, **options)


def ids(hits):
    return [hit["id"] if isinstance(hit, dict) else hit.id for hit in hits]
