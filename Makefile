# PRESET is release, asan or tsan. TARGET is the CMake target that `make` builds.
PRESET ?= release
TARGET ?= jaldi
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
BENCH_DIR ?= $(CURDIR)/build/bench

export JALDI_ENV ?= $(CURDIR)/.env
export PATH := $(JALDI_ENV)/bin:$(PATH)
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := 1

CONDA := $(shell command -v micromamba || command -v mamba || command -v conda)
BUILD := build/$(PRESET)
ENV_STAMP := $(JALDI_ENV)/environment.yml
SOURCES = $(shell find runtime engine operators planner tools tests examples -name '*.h' -o -name '*.cpp')

.PHONY: build demo install package test lint format bench bench-engine env clean

build: $(BUILD)/build.ninja
	cmake --build $(BUILD) --target $(TARGET) -j $(JOBS)

demo: build
	$(BUILD)/jaldi -S --warehouse build/demo -i examples/star_schema.hql -f examples/joins.hql

install: $(BUILD)/build.ninja
	cmake --build $(BUILD) --target jaldi jaldi_api -j $(JOBS)
	cmake --install $(BUILD) --prefix "$(PREFIX)"

package: TARGET = jaldi jaldi_api jaldi_python
package: build
	PYTHONPATH=tools python -m package --build $(BUILD) --out dist

test: $(BUILD)/build.ninja $(JALDI_ENV)/services/services.yml
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) --output-on-failure -j $(JOBS)

# clang-tidy reads the generated headers, and mypy a generated stub.
lint: TARGET = jaldi_python
lint: build
	@clang-format --dry-run --Werror $(SOURCES)
	ruff format --check
	ruff check
	mypy
	run-clang-tidy -p $(BUILD) -j $(JOBS) -quiet -hide-progress -extra-arg=-idirafter$(JALDI_ENV)/include \
	  -source-filter '(?!.*/generated/).*'

format: env
	@clang-format -i $(SOURCES)
	ruff format

bench: build $(BENCH_DIR)/peers/requirements.txt $(BENCH_DIR)/queries/bin/python
	PYTHONPATH=tools $(BENCH_DIR)/peers/bin/python -m bench --jaldi $(BUILD)/jaldi --data $(BENCH_DIR) \
	  --query-python $(BENCH_DIR)/queries/bin/python $(BENCH_ARGS)

# bench-load runs tools/bench/load.py, and so on.
bench-%: build $(BENCH_DIR)/peers/requirements.txt $(BENCH_DIR)/queries/bin/python
	PYTHONPATH=tools:$(BUILD)/python $(BENCH_DIR)/peers/bin/python -m bench.$* --jaldi $(BUILD)/jaldi \
	  $(BENCH_INPUTS) $(BENCH_ARGS)

BENCH_INPUTS = --data $(BENCH_DIR)
bench-memory bench-hive bench-parallelism bench-warm: BENCH_INPUTS += --query-python $(BENCH_DIR)/queries/bin/python
bench-planning bench-clients: BENCH_INPUTS =
bench-python: TARGET = jaldi_python query_bench
bench-plugins: TARGET = jaldi bench_plugin

bench-engine: $(BUILD)/build.ninja $(BENCH_DIR)/peers/requirements.txt
	cmake --build $(BUILD) --target jaldi engine_bench word_count zipf_text -j $(JOBS)
	$(BUILD)/engine_bench
	PYTHONPATH=tools $(BENCH_DIR)/peers/bin/python -m bench.word_count --build $(BUILD) --data $(BENCH_DIR) $(BENCH_ARGS)

$(BENCH_DIR)/peers/requirements.txt: tools/bench/requirements.txt | env
	python -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	cp $< $@

$(JALDI_ENV)/services/services.yml: tests/services.yml | env
	rm -rf $(@D)
	$(CONDA) env create --yes --quiet --prefix $(@D) --file $<
	cp $< $@

# This DuckDB has the TPC queries built in; later ones download them.
$(BENCH_DIR)/queries/bin/python:
	$(CONDA) create --yes --quiet --prefix $(BENCH_DIR)/queries --channel conda-forge python-duckdb=1.1

env:
	@test -n "$(CONDA)" || { echo "jaldi needs micromamba, mamba or conda on the PATH" >&2; exit 1; }
	@cmp -s environment.yml $(ENV_STAMP) || { rm -rf .env && \
	  $(CONDA) env create --yes --quiet --prefix $(JALDI_ENV) --file environment.yml && \
	  cp environment.yml $(ENV_STAMP); }

$(BUILD)/build.ninja: CMakePresets.json | env
	cmake --preset $(PRESET)

clean:
	rm -rf build dist
