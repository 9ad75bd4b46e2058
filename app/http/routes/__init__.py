"""Each route parses a request, makes one call on a model, and formats the answer."""
