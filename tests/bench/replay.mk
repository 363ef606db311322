# PROJECTS="chkit django" picks projects. SAMPLE=50 also prints that many of the remedies shown.
.PHONY: bench-replay
bench-replay: all $(VENV)
	@PYTHONPATH=tests/helpers TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/remedies.py $(PROJECTS) \
		$(if $(SAMPLE),--sample=$(SAMPLE)) $(if $(SEED),--seed=$(SEED))
