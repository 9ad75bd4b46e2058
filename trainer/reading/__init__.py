"""From files as people keep them to blocks of text or tokens."""
