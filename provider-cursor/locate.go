package cursor

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

const (
	mainSource     = "transcript.jsonl"
	subagentPrefix = "subagent-"
	extension      = ".jsonl"
)

func subagentSource(id, path string) agent.Source {
	return agent.Source{Name: subagentPrefix + id + extension, Path: path}
}

func (provider) Locate(session agent.Session, env tracecore.Env) ([]agent.Source, error) {
	candidates := []agent.Source{{Name: mainSource, Path: session.Transcript}}
	if id := session.ID; isFileName(id) {
		// Early events and older versions give no path.
		dir := filepath.Join(env.Home(), ".cursor", "projects", projectSlug(session.Home), "agent-transcripts")
		candidates = append(candidates,
			agent.Source{Name: mainSource, Path: filepath.Join(dir, id, id+extension)},
			agent.Source{Name: mainSource, Path: filepath.Join(dir, id+extension)})
	}
	found := native.Existing(candidates...)
	if len(found) == 0 {
		return nil, nil
	}
	children, err := siblingSubagents(found[0], session.FirstSeen)
	return append(found[:1], children...), err
}

func isFileName(id string) bool {
	return filepath.IsLocal(id) && !strings.ContainsAny(id, `/\`)
}

func projectSlug(workspace string) string {
	return strings.Map(func(r rune) rune {
		if (r >= '0' && r <= '9') || (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z') {
			return r
		}
		return '-'
	}, strings.TrimPrefix(workspace, "/"))
}

// siblingSubagents finds the command-line agent's subagents. Nothing names
// their parent, but each begins with the prompt of one of its Task calls. Where
// more conversations begin so than the parent started, none is taken.
func siblingSubagents(parent agent.Source, since time.Time) ([]agent.Source, error) {
	own := filepath.Dir(parent.Path)
	if filepath.Base(parent.Path) != filepath.Base(own)+extension {
		return nil, nil
	}
	tasks := map[string]int{}
	err := native.Each(context.Background(), parent, &agent.Summary{}, func(_ []byte, record gjson.Result) error {
		for _, prompt := range record.Get(`message.content.#(name=="Task")#.input.prompt`).Array() {
			tasks[promptKey(prompt.Str)]++
		}
		return nil
	})
	if err != nil || len(tasks) == 0 {
		return nil, err
	}
	siblings, err := os.ReadDir(filepath.Dir(own))
	matches := map[string][]agent.Source{}
	for _, sibling := range siblings {
		source := subagentSource(sibling.Name(), filepath.Join(filepath.Dir(own), sibling.Name(), sibling.Name()+extension))
		if info, err := os.Stat(source.Path); err == nil && info.Mode().IsRegular() && source.Path != parent.Path && !info.ModTime().Before(since) {
			key := firstPromptKey(source.Path)
			matches[key] = append(matches[key], source)
		}
	}
	var children []agent.Source
	for key, sources := range matches {
		if len(sources) <= tasks[key] {
			children = append(children, sources...)
		}
	}
	return native.Named(children, subagentPrefix, extension), err
}

func firstPromptKey(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	return promptKey(userText(native.First(file)))
}

// Export copies the transcripts of subagents whose place only a hook was told.
func (provider) Export(ctx context.Context, transcript agent.Transcript, _ tracecore.Env, dir string) error {
	log, err := readHookLog(ctx, transcript.Sources, &agent.Summary{})
	defer log.close()
	for id, subagent := range log.subagents {
		source := subagentSource(id, subagent.Transcript)
		located := slices.ContainsFunc(transcript.Sources, func(s agent.Source) bool {
			return s.Name == source.Name || s.Name == subagentPrefix+filepath.Base(source.Path)
		})
		if !located && isFileName(id) && strings.HasSuffix(source.Path, extension) && len(native.Existing(source)) > 0 {
			err = errors.Join(err, copyFile(source.Path, filepath.Join(dir, source.Name)))
		}
	}
	return err
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, files.PrivateFile)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
