"""The peers, each as a program or an app: python -m benchmarks.peers NAME ARGUMENTS..."""

import json
import os
import sys


def gensim(corpus, output, settings):
    from gensim.models import Word2Vec

    Word2Vec(corpus_file=corpus, **json.loads(settings)).wv.save_word2vec_format(output, binary=True)


def lsa(corpus, output, dimensions):
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    words = CountVectorizer(analyzer=str.split)  # TfidfVectorizer in its two steps, to keep words by count
    with open(corpus, encoding="utf-8") as lines:  # noqa: PTH123
        counts = words.fit_transform(lines)
    totals = counts.sum(axis=0).A1
    kept = (-totals).argsort(kind="stable")[: (totals >= 5).sum()]
    matrix = TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, kept])
    svd = TruncatedSVD(int(dimensions), random_state=0).fit(matrix)
    names = words.get_feature_names_out()[kept]
    vectors = (svd.components_.T * svd.singular_values_**0.5).astype("<f4")
    with open(output, "wb") as file:  # noqa: PTH123
        file.write(b"%d %d\n" % vectors.shape)
        file.writelines(name.encode() + b" " + row.tobytes() for name, row in zip(names, vectors, strict=True))


def gensim_app():
    """What users glue together today, and a route that does nothing, on Firth's own FastAPI and uvicorn."""
    from fastapi import FastAPI, Response
    from gensim.models import KeyedVectors

    app, vectors = FastAPI(), KeyedVectors.load(os.environ["VECTORS"], mmap="r")
    vectors.fill_norms()

    @app.get("/neighbors")
    def neighbors(word: str, k: int = 10) -> dict:
        return {"results": [{"word": other, "score": score} for other, score in vectors.most_similar(word, topn=k)]}

    @app.get("/healthz")
    async def fixed() -> Response:
        return Response(b" " * 500, media_type="application/json")

    return app


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
