package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/trace/trace/tracecore"
)

// redactor starts trace-redact. Linking its scanner here would triple the cost of every hook.
type redactor struct {
	self, dir string
	env       tracecore.Env
}

type line struct {
	Text string `json:"text"`
}

func (r redactor) texts(texts []string) ([]string, error) {
	const name = "trace-redact"
	program, err := r.env.With("PATH=" + filepath.Dir(r.self) + string(filepath.ListSeparator) + r.env.Get("PATH")).LookPath(name)
	if err != nil {
		return nil, errors.New("candidates are redacted by " + name + ", which is neither beside trace-lessons nor on PATH: install it")
	}
	var in, out, messages bytes.Buffer
	for _, text := range texts {
		if err := json.NewEncoder(&in).Encode(line{text}); err != nil {
			return nil, err
		}
	}
	redact := exec.Command(program, "--format", "jsonl")
	// The switch for unredacted evidence does not reach lessons, which get shared.
	redact.Dir = r.dir
	redact.Env = r.env.Without("CHAINLOOP_TRACE_NO_REDACT")
	redact.Stdin = &in
	redact.Stdout = &out
	redact.Stderr = &messages
	if err := redact.Run(); err != nil {
		return nil, fmt.Errorf("%s: %w: %s", name, err, bytes.TrimSpace(messages.Bytes()))
	}
	var clean []string
	for decoder := json.NewDecoder(&out); decoder.More(); {
		var l line
		if err := decoder.Decode(&l); err != nil {
			return nil, fmt.Errorf("reading the output of %s: %w", name, err)
		}
		clean = append(clean, l.Text)
	}
	return clean, nil
}
