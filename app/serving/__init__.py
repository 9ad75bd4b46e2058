"""What a server keeps running: its processes, its models, its threads, its log and its metrics."""
