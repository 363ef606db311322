.PHONY: bench-sharing bench-team
bench-sharing: all $(VENV)
	@PYTHONPATH=tests/helpers TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/sharing.py

# TEAM='--stores 20 --facts 10000' makes a smaller fleet.
bench-team: all $(VENV)
	@PYTHONPATH=tests/helpers TEST_BUILD=$(BUILD) $(PYTHON) -u tests/bench/team.py $(TEAM)
