# PRESET is release, asan or tsan; TARGET limits the build to one CMake target.
PRESET ?= release
TARGET ?= jaldi
JOBS ?= $(shell nproc)

export JALDI_ENV ?= $(CURDIR)/.env
export PATH := $(JALDI_ENV)/bin:$(PATH)
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := 1

CONDA := $(shell command -v micromamba || command -v mamba || command -v conda)
BUILD := build/$(PRESET)
ENV_STAMP := $(JALDI_ENV)/environment.yml

.PHONY: build env test clean

build: $(BUILD)/build.ninja
	cmake --build $(BUILD) --target $(TARGET) -j $(JOBS)

test: $(BUILD)/build.ninja
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) --output-on-failure -j $(JOBS)

env:
	@test -n "$(CONDA)" || { echo "jaldi needs micromamba, mamba or conda on the PATH" >&2; exit 1; }
	@cmp -s environment.yml $(ENV_STAMP) || { rm -rf $(JALDI_ENV) && \
	  $(CONDA) env create --yes --quiet --prefix $(JALDI_ENV) --file environment.yml && \
	  cp environment.yml $(ENV_STAMP); }

$(BUILD)/build.ninja: CMakePresets.json | env
	cmake --preset $(PRESET)

clean:
	rm -rf build
