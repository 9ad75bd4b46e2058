"""What a worker keeps running, whatever the protocol: its models, its threads, its log and its metrics."""
