"""Words: how text is split into them, and how they are looked up, spelt and embedded."""
