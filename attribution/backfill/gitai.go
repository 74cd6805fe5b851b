package backfill

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/internal/inferred"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/files"
)

// gitAIRefs are where git-ai keeps its own notes, and those that it fetched.
func gitAIRefs() []string { return []string{"refs/notes/ai", "refs/notes/ai-remote"} }

func (r *run) importGitAI(ctx context.Context) error {
	notes, err := r.gitAINotes(ctx)
	if err != nil || len(notes) == 0 {
		return err
	}
	listed, err := r.objects.Git(ctx, slices.Concat([]string{"rev-list"}, r.Revs, []string{"--"})...)
	if err != nil {
		return err
	}
	ids := slices.DeleteFunc(strings.Fields(listed), func(id string) bool { return notes[id] == "" })
	found := claims{}
	done := 0
	err = r.repository.Describe(ctx, ids, func(commit attribution.Commit) error {
		done++
		r.Progress("Reading git-ai's notes", done)
		data, err := r.objects.Object(ctx, notes[commit.ID], record.MaxSize)
		var note inferred.Record
		if err == nil {
			note, err = parseGitAI(data, r.agentName)
		}
		if err != nil {
			r.warnings.Add(fmt.Errorf("git-ai's note on commit %.12s is not used: %w", commit.ID, err))
		}
		for _, file := range commit.Record.Files {
			for j, state := range statesOf(commit, file) {
				if owner, named := note.OwnerAt(file.Path, j+1); named && state == open {
					found.add(commit.ID, commit.Record.Time, file.Path, j+1, owner)
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	r.result.Imported = found.count()
	return r.write(ctx, inferred.Imported, found)
}

// gitAINotes returns the blob of each commit's note. The clone's own comes before a fetched one.
func (r *run) gitAINotes(ctx context.Context) (map[string]string, error) {
	trees, err := r.objects.Git(ctx, append([]string{"for-each-ref", "--format=%(tree)"}, gitAIRefs()...)...)
	if err != nil {
		return nil, err
	}
	notes := map[string]string{}
	for tree := range strings.FieldsSeq(trees) {
		changes, err := r.objects.Diff(ctx, "", tree)
		if err != nil {
			return nil, fmt.Errorf("reading git-ai's notes: %w", err)
		}
		for _, change := range changes {
			commit := strings.ReplaceAll(change.Path, "/", "")
			notes[commit] = cmp.Or(notes[commit], change.New)
		}
	}
	return notes, nil
}

func (r *run) agentName(tool string) string {
	for _, provider := range r.Providers {
		if info := provider.Info(); info.ExportName == tool && tool != "" {
			return info.Name
		}
	}
	return tool
}

type gitAISession struct {
	Agent struct {
		Tool  string `json:"tool"`
		ID    string `json:"id"`
		Model string `json:"model"`
	} `json:"agent_id"`
}

// parseGitAI reads the agents' lines of a note. Those that it gives to people are left out, as we did not see them typed.
func parseGitAI(data []byte, agentName func(tool string) string) (inferred.Record, error) {
	text := "\n" + strings.ReplaceAll(string(files.TrimBOM(data)), "\r\n", "\n")
	listing, metadata, divided := strings.Cut(text, "\n---\n")
	if !divided {
		return inferred.Record{}, errors.New("it has no line with ---")
	}
	var meta struct {
		Schema   string                  `json:"schema_version"`
		Prompts  map[string]gitAISession `json:"prompts"`
		Sessions map[string]gitAISession `json:"sessions"`
	}
	// Git joins the notes of squashed commits, so more may follow the first.
	if err := json.NewDecoder(strings.NewReader(metadata)).Decode(&meta); err != nil {
		return inferred.Record{}, fmt.Errorf("its JSON is damaged: %w", err)
	}
	if !strings.HasPrefix(meta.Schema, "authorship/3.") {
		return inferred.Record{}, fmt.Errorf("it has the schema %.40q, and this release reads authorship/3", meta.Schema)
	}
	note := inferred.Record{Files: map[string][]inferred.Run{}}
	path := ""
	for line := range strings.SplitSeq(listing, "\n") {
		entry, isEntry := strings.CutPrefix(line, "  ")
		if !isEntry {
			path = strings.TrimSuffix(strings.TrimPrefix(line, `"`), `"`)
			continue
		}
		key, ranges, _ := strings.Cut(entry, " ")
		key, _, _ = strings.Cut(key, "::")
		session, named := sessionOf(key, meta.Sessions, meta.Prompts)
		if !named {
			continue
		}
		owner := record.NewOwner(cmp.Or(session.Agent.ID, key), agentName(session.Agent.Tool), session.Agent.Model, "")
		// A later entry wins, and a record goes by the first.
		note.Files[path] = append(parseRuns(ranges, owner), note.Files[path]...)
	}
	return note, nil
}

// sessionOf also resolves the short keys of very old notes.
func sessionOf(key string, sessions, prompts map[string]gitAISession) (gitAISession, bool) {
	const shortKey = 7
	session := cmp.Or(sessions[key], prompts[key])
	for long, prompt := range prompts {
		if len(key) == shortKey && strings.HasPrefix(long, key) {
			session = cmp.Or(session, prompt)
		}
	}
	return session, session.Agent.Tool != ""
}

func parseRuns(text string, owner record.Owner) []inferred.Run {
	var runs []inferred.Run
	for part := range strings.SplitSeq(strings.TrimSpace(text), ",") {
		first, last, _ := strings.Cut(part, "-")
		start, startErr := strconv.Atoi(first)
		end, endErr := strconv.Atoi(cmp.Or(last, first))
		if startErr == nil && endErr == nil {
			runs = append(runs, inferred.Run{Start: start, End: end, Owner: owner})
		}
	}
	return runs
}
