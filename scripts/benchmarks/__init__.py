"""The measurements behind scripts/bench: each a ratio against a peer in the same run."""
