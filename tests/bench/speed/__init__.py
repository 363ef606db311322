"""reflect's speed and memory beside its peers: `make bench`. docs/performance.md has the method."""
