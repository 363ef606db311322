import os

# Only `make test-agents` has the programs, and the namespace to run them in.
collect_ignore_glob = [] if "TEST_AGENTS" in os.environ else ["test_*.py"]
