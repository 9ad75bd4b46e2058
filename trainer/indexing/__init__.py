"""Make a collection: cut documents into passages, and give each a vector and its terms."""
