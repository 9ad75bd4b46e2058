"""Named, numbered, immutable models in a folder or bucket. See docs/artifact-format.md for the protocol."""
