.PHONY: report-picture

report-picture: all $(VENV)
	TEST_BUILD=$(BUILD) PYTHONPATH=tests/helpers $(PYTHON) tests/docs/report_picture.py
