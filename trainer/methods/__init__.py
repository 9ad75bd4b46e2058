"""From word ids to vectors: word2vec, GloVe and LSA."""
