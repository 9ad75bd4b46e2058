"""From files as people keep them to word ids and their co-occurrences."""
