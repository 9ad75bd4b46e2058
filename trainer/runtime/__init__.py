"""Where a run does its work: scratch files, threads, a cluster, and progress reports."""
