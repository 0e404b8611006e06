BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo demo-gazebo setup test test-setup lint docs

demo: $(INSTALLED)
	$(BIN)/embodied-ros demo

demo-gazebo: $(INSTALLED)
	scripts/install-gazebo
	$(BIN)/embodied-ros demo --sim gazebo

setup: $(INSTALLED)
	$(BIN)/python -m embodied_ros.default_models

test: test-setup
	$(BIN)/pytest --second-run

# All that the tests download or build, so that they can then run with no network.
test-setup: $(INSTALLED)
	cd test && ../$(BIN)/python -m support.prepare

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: $(INSTALLED)
	$(BIN)/python scripts/reference.py

$(INSTALLED): setup.py pyproject.toml requirements.txt constraints.txt CMakeLists.txt $(wildcard msg/* srv/* action/*)
	scripts/install-system-packages
	scripts/make-venv
	touch $@
