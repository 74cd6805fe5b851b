// Package prices estimates what a model request costs at standard API prices.
//
// The embedded table comes from genai-prices (scripts/update-prices.sh). A
// user's file of the same shape adds models or replaces them.
package prices

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
)

//go:embed prices.json
var embedded []byte

const (
	formatVersion = 1
	maxFileSize   = 4 << 20
)

// Table maps model names to prices.
type Table struct {
	models map[string]model
}

// Load returns the embedded table with the user's file laid over it: the one
// that TRACE_PRICES names, or else trace/prices.json in the user's config
// folder. If that file is bad, it returns the embedded table and the error.
func Load(env tracecore.Env) (Table, error) {
	table := Table{models: map[string]model{}}
	if err := table.add(embedded); err != nil {
		return table, err
	}
	path, named := userFile(env)
	if path == "" {
		return table, nil
	}
	data, err := files.ReadLimited(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) && !named {
		return table, nil
	}
	if err == nil {
		err = table.add(data)
	}
	if err != nil {
		return table, fmt.Errorf("price file %s: %w", path, err)
	}
	return table, nil
}

func userFile(env tracecore.Env) (path string, named bool) {
	switch {
	case env.Get("TRACE_PRICES") != "":
		return env.Get("TRACE_PRICES"), true
	case env.Get("XDG_CONFIG_HOME") != "":
		return filepath.Join(env.Get("XDG_CONFIG_HOME"), "trace", "prices.json"), false
	case env.Home() != "":
		return filepath.Join(env.Home(), ".config", "trace", "prices.json"), false
	}
	return "", false
}

// add changes nothing unless the whole file is good.
func (t Table) add(data []byte) error {
	var file struct {
		Version int              `json:"version"`
		Source  string           `json:"source"`
		Models  map[string]model `json:"models"`
	}
	data = files.TrimBOM(data)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		return explain(err, data)
	}
	if file.Version > formatVersion {
		return fmt.Errorf("it has version %d, and this release reads up to %d: upgrade Trace", file.Version, formatVersion)
	}
	names := slices.Sorted(maps.Keys(file.Models))
	for _, name := range names {
		if m := file.Models[name]; m.Input == nil || m.Output == nil {
			return fmt.Errorf("model %q needs input_mtok and output_mtok", name)
		}
	}
	// A model's own name wins over another's alias.
	for _, name := range names {
		for _, alias := range file.Models[name].Aliases {
			t.models[normalize(alias)] = file.Models[name]
		}
	}
	for _, name := range names {
		t.models[normalize(name)] = file.Models[name]
	}
	return nil
}

// explain says where a file stops being JSON, which the decoder's errors do not.
func explain(err error, data []byte) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := data[:min(syntax.Offset, int64(len(data)))]
		return fmt.Errorf("line %d is not plain JSON: %w", bytes.Count(before, []byte("\n"))+1, err)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("it is empty: write prices into it, or delete it")
	}
	return err
}

// Cost returns the price of one request in US dollars. A model that the table
// does not name is unknown, however like another its name is.
func (t Table) Cost(modelName string, tokens agent.Tokens) (usd float64, known bool) {
	name := normalize(modelName)
	m, known := t.models[name]
	if !known {
		m, known = t.models[releaseSuffix().ReplaceAllString(name, "")]
	}
	if !known {
		return 0, false
	}
	return m.cost(tokens), true
}

// releaseSuffix matches what names a snapshot or a hosting of the same model.
var releaseSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([-@](\d{8}|\d{4}-\d{2}-\d{2}|latest))?(-v\d+(:\d+)?)?(\[1m\])?$`)
})

// normalize drops gateway prefixes, and evens out "4.5" and "4-5".
func normalize(name string) string {
	name = strings.ToLower(name[strings.LastIndexByte(name, '/')+1:])
	if _, rest, ok := strings.Cut(name, "anthropic."); ok {
		name = rest
	}
	return strings.ReplaceAll(strings.TrimSpace(name), ".", "-")
}
