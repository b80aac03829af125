# Each target sets up what it needs. If uv is not on PATH, it goes into .tools/.
UV_VERSION := 0.13.15
export PATH := $(PATH):$(CURDIR)/.tools/bin
RUN := env uv run --quiet

.PHONY: demo picture verify test lint uv

demo: uv
	@$(RUN) builder dev demo --fetch

picture: uv
	$(RUN) builder dev demo --fetch --draw

verify: uv
	@$(RUN) builder verify --fetch

test: uv
	$(RUN) pytest -q -n 3 --dist worksteal $(ARGS)

lint: uv
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports
	$(RUN) builder dev generate --check
	$(RUN) builder dev validate

uv:
	@command -v uv >/dev/null \
	  || python3 -m pip install --quiet --target .tools uv==$(UV_VERSION) \
	  || curl -LsSf https://astral.sh/uv/$(UV_VERSION)/install.sh | UV_UNMANAGED_INSTALL=.tools/bin sh
