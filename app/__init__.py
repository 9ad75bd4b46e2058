"""The HTTP service, the explorer and the command line."""
