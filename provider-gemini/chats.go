package gemini

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// The names of our copies.
const (
	logSource      = "main.jsonl"
	documentSource = "main.json" // the single JSON file of older versions
	subagentPrefix = "subagents/"
)

func (provider) Locate(session agent.Session, env tracecore.Env) ([]agent.Source, error) {
	main := findChat(session, env)
	if main.Path == "" {
		return nil, nil
	}
	sources := []agent.Source{main}
	// Each chat's subagents are in a folder with its id, beside the main file.
	parents := []string{chatID(main)}
	seen := map[string]bool{}
	for i := 0; i < len(parents); i++ {
		if !filepath.IsLocal(parents[i]) {
			continue
		}
		dir := filepath.Join(filepath.Dir(main.Path), parents[i])
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			source := agent.Source{Name: subagentPrefix + entry.Name(), Path: filepath.Join(dir, entry.Name())}
			if id := streamOf(source); strings.HasPrefix(filepath.Ext(source.Name), ".json") && entry.Type().IsRegular() && !seen[id] {
				sources = append(sources, source)
				parents = append(parents, id)
				seen[id] = true
			}
		}
	}
	return sources, nil
}

func mainSource(path string) agent.Source {
	if filepath.Ext(path) == ".json" {
		return agent.Source{Name: documentSource, Path: path}
	}
	return agent.Source{Name: logSource, Path: path}
}

func findChat(session agent.Session, env tracecore.Env) agent.Source {
	candidates := []agent.Source{mainSource(session.Transcript)}
	if session.ID != "" { // A resumed session moves from NAME.json to NAME.jsonl.
		candidates = []agent.Source{mainSource(session.Transcript + "l"), candidates[0]}
	}
	if found := native.Existing(candidates...); len(found) > 0 && session.Transcript != "" {
		return found[0]
	}
	const inName = 8
	if len(session.ID) < inName {
		return agent.Source{}
	}
	tmp := filepath.Join(userDir(env), "tmp")
	matches, _ := fs.Glob(os.DirFS(tmp), "*/chats/session-*-"+session.ID[:inName]+".json*")
	for _, match := range matches { // The oldest comes first; a later one is a resume's empty start.
		if source := mainSource(filepath.Join(tmp, match)); chatID(source) == session.ID {
			return source
		}
	}
	return agent.Source{}
}

func chatID(source agent.Source) (id string) {
	_ = eachRecord(context.Background(), source, &agent.Summary{}, func(_ []byte, record gjson.Result) error {
		id = record.Get("sessionId").Str
		return fs.SkipAll
	})
	return id
}

func streamOf(source agent.Source) string {
	return strings.TrimSuffix(strings.TrimPrefix(source.Name, subagentPrefix), filepath.Ext(source.Name))
}

// chats returns the sources to read, the main one first. A log replaces the document that it grew from.
func chats(sources []agent.Source) []agent.Source {
	main := native.Named(sources, documentSource, "")
	return append(main[max(0, len(main)-1):], native.Named(sources, subagentPrefix, "")...)
}

// eachRecord visits a chat of either format as a header followed by changes.
func eachRecord(ctx context.Context, source agent.Source, summary *agent.Summary, visit native.Visit) error {
	if filepath.Ext(source.Name) != ".json" {
		return native.Each(ctx, source, summary, visit)
	}
	file, err := os.Open(source.Path)
	if err != nil {
		summary.Warn("%s: the file cannot be opened", source.Name)
		return nil
	}
	defer file.Close()
	content := bufio.NewReader(file)
	start, _ := content.Peek(6)
	_, _ = content.Discard(len(start) - len(files.TrimBOM(start)))

	whole := true
	for raw := range documentRecords(json.NewDecoder(content), &whole) {
		var line bytes.Buffer
		_ = json.Compact(&line, raw)
		if record, err := native.Parse(line.Bytes()); err == nil && ctx.Err() == nil {
			if err := visit([]byte(record.Raw), record); err != nil {
				return err
			}
		}
	}
	if !whole {
		summary.Warn("%s: the file is cut short or malformed", source.Name)
	}
	return ctx.Err()
}

// documentRecords yields the fields before "messages" as a header, and then one message at a time.
func documentRecords(decoder *json.Decoder, whole *bool) func(func(json.RawMessage) bool) {
	return func(yield func(json.RawMessage) bool) {
		header := map[string]json.RawMessage{}
		open, _ := decoder.Token()
		for open == json.Delim('{') {
			token, _ := decoder.Token()
			key, isKey := token.(string)
			var value json.RawMessage
			if key == "messages" || !isKey || decoder.Decode(&value) != nil {
				break
			}
			header[key] = value
		}
		first, _ := agent.Marshal(header)
		open, _ = decoder.Token()
		if open != json.Delim('[') {
			*whole = false
			return
		}
		for next := json.RawMessage(first); yield(next); {
			if !decoder.More() {
				end, _ := decoder.Token()
				*whole = end == json.Delim(']')
				return
			}
			next = nil
			if decoder.Decode(&next) != nil {
				*whole = false
				return
			}
		}
	}
}
