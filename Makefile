# The front door to the CMake and Ninja build. `make help` lists the targets; docs/development.md has the details.

ifndef JOBS
JOBS := $(shell bash tools/jobs.sh)
endif
CMAKE_FLAGS ?=
GPUS ?= 90
BUNDLE_BUILD ?= build/for-gpu-bundle
PACKAGES ?= bash tools/packages.sh
LAUNCHER = $(if $(shell command -v ccache),ccache)

# $(call configure,FOLDER,FLAGS) and $(call compile,FOLDER,TARGETS)
configure = cmake -S . -B $(1) -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER_LAUNCHER=$(LAUNCHER) \
            $(2) $(CMAKE_FLAGS) >/dev/null
compile = cmake --build $(1) --parallel $(JOBS) --target $(2)
CTEST = ctest --output-on-failure --no-tests=error --test-dir

# $(call python,NAME) runs Python with tools/requirements-NAME.txt, once $(call environment,NAME) is made.
python = $(or $(VENV),build/venv/$(1))/bin/python
environment = $(if $(VENV),,build/venv/$(1)/ready)

CXX_FILES = $(shell find * -path build -prune -o -type f \( -name '*.cc' -o -name '*.h' -o -name '*.cu*' \) -print)
PYTHON_FOLDERS = bench tests tools

.PHONY: all demo test sanitize lint format parity bench bench-peers gpu-bundle clean help with-tests with-bench
.NOTPARALLEL:
.SILENT:

all: ## Build the program, build/limbic
	$(PACKAGES) build
	$(call configure,build,$(if $(wildcard build/build.ninja),,-DLIMBIC_TESTS=OFF))
	$(call compile,build,limbic_cli)

demo: all ## Run the whole job on a generated corpus
	build/limbic demo $(ARGS)

test: with-tests ## Build and run the tests; LIMBIC_TEST_DATA=FOLDER adds those on real data
	$(call compile,build,all)
	$(CTEST) build $(ARGS)

sanitize: ## Build and run the tests with ASan and UBSan, in build/sanitize
	$(PACKAGES) build test
	$(call configure,build/sanitize,-DLIMBIC_TESTS=ON -DLIMBIC_SANITIZE=ON)
	$(call compile,build/sanitize,all)
	UBSAN_OPTIONS=print_stacktrace=1 $(CTEST) build/sanitize $(ARGS)

lint: with-tests $(call environment,lint) ## Check format, folder order, Python and its tools, and run clang-tidy
	$(PACKAGES) format lint
	clang-format-19 --dry-run --Werror $(CXX_FILES)
	$(call python,lint) tools/check_folders.py
	$(call python,lint) -m ruff format --check $(PYTHON_FOLDERS)
	$(call python,lint) -m ruff check $(PYTHON_FOLDERS)
	$(call python,lint) -m mypy
	$(call python,lint) -m pytest --quiet tests/tools
	$(call python,lint) tools/lint.py --jobs $(JOBS) build $(ARGS)

format: $(call environment,lint) ## Format the C++ and the Python
	$(PACKAGES) format
	clang-format-19 -i $(CXX_FILES)
	$(call python,lint) -m ruff check --quiet --select I --fix $(PYTHON_FOLDERS)
	$(call python,lint) -m ruff format $(PYTHON_FOLDERS)

parity: with-tests $(call environment,peers) ## Compare results with PyTorch, openSMILE and OpenCV, run live
	$(call compile,build,limbic_cli parity_driver)
	LIMBIC_PROGRAM=build/limbic $(call python,peers) -m pytest --capture=no tests/parity $(ARGS)

bench: with-bench ## Time every kernel, plain and tuned, and beside oneDNN and Eigen; ARGS=--help lists options
	build/limbic_bench $(ARGS)

bench-peers: with-bench all $(call environment,peers) ## Time limbic beside its peers, for docs/performance.md
	$(PACKAGES) test
	$(call python,peers) bench/peers/compare_all.py --program build/limbic $(ARGS)

gpu-bundle: ## Write build/gpu-bundle, which checks and times the CUDA code on a bare GPU machine
	$(PACKAGES) build
	$(call configure,$(BUNDLE_BUILD),-DLIMBIC_TESTS=OFF -DLIMBIC_CUDA=on '-DCMAKE_CUDA_ARCHITECTURES=$(GPUS)')
	$(call compile,$(BUNDLE_BUILD),limbic_cli limbic_bundled)
	bash tools/gpu_bundle/pack.sh $(BUNDLE_BUILD) build/gpu-bundle

clean: ## Delete build/, with its virtual environments
	rm -rf build

help: ## List the targets
	awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

with-tests:
	$(PACKAGES) build test
	$(call configure,build,-DLIMBIC_TESTS=ON)

with-bench:
	$(PACKAGES) build bench
	$(PACKAGES) onednn || echo "Going on without oneDNN" >&2
	$(call configure,build,$(if $(wildcard build/build.ninja),,-DLIMBIC_TESTS=OFF))
	$(call compile,build,limbic_bench)

build/venv/%/ready: tools/requirements-%.txt
	$(PACKAGES) python
	echo "Installing $< into $(@D)"
	python3 -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
