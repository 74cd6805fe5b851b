PREFIX ?= $(HOME)/.local
MODULES := $(sort $(patsubst %/go.mod,%,$(wildcard */go.mod)))
TOOLS := $(filter-out ./cli/cmd/git-trace,$(addprefix ./,$(wildcard */cmd/*)))
BIN := $(CURDIR)/bin
EXE := $(shell go env GOEXE)

.PHONY: build install demo test test-agents lint tidy bench dist

build:
	@$(MAKE) --no-print-directory install PREFIX="$(CURDIR)"

install:
	@mkdir -p "$(PREFIX)/bin"
	CGO_ENABLED=0 go build -ldflags='-s -w' -o "$(PREFIX)/bin/" $(TOOLS)
	@rm -f "$(PREFIX)/bin/git-trace$(EXE)"
	@ln "$(PREFIX)/bin/trace$(EXE)" "$(PREFIX)/bin/git-trace$(EXE)" 2>/dev/null || cp "$(PREFIX)/bin/trace$(EXE)" "$(PREFIX)/bin/git-trace$(EXE)"

test: build
	TRACE_BIN="$(BIN)" go test work
