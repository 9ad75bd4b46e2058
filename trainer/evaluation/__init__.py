"""Score models on analogies, word similarity, related items and text classification."""
