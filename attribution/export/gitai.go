// Package export writes the owners of a commit's lines in other tools' formats.
// It knows git-ai's authorship notes and Agent Trace records.
//
// Both are made from an [attribution.Commit] alone, so the same commit always
// gives the same bytes. Neither holds code or prompts.
package export

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/git"
)

// GitAIRef is where git-ai looks for notes.
const GitAIRef = "refs/notes/ai"

type gitAIMetadata struct {
	Version  string                  `json:"schema_version"`
	Commit   string                  `json:"base_commit_sha"`
	Prompts  struct{}                `json:"prompts"`
	Sessions map[string]gitAISession `json:"sessions"`
}

type gitAISession struct {
	Agent  gitAIAgent `json:"agent_id"`
	Author string     `json:"human_author"`
}

type gitAIAgent struct {
	Tool  string `json:"tool"`
	ID    string `json:"id"`
	Model string `json:"model"`
}

// GitAINote returns the note for a commit's AI lines, or nil if it adds none.
// Tools maps an agent's name to git-ai's name for it, where they differ.
// Skipped lists the files whose names the format cannot hold.
//
// Human lines are left untracked: to git-ai, "human" means that an editor saw them typed.
func GitAINote(commit attribution.Commit, tools map[string]string) (note []byte, skipped []string) {
	metadata := gitAIMetadata{Version: "authorship/3.0.0", Commit: commit.ID, Sessions: map[string]gitAISession{}}
	for _, file := range commit.Record.Files {
		spans := slices.DeleteFunc(slices.Clone(file.Added), func(span record.Span) bool { return span.Kind != record.AI })
		if len(spans) == 0 {
			continue
		}
		path, ok := gitAIPath(file.Path)
		if !ok {
			skipped = append(skipped, file.Path)
			continue
		}
		var keys []string
		ranges := map[string][]string{}
		for _, span := range spans {
			by := gitAIAgent{Tool: cmp.Or(tools[span.Agent], span.Agent), ID: span.Session, Model: cmp.Or(span.Model, "unknown")}
			session := "s_" + shortHash(by.Tool+":"+by.ID)
			metadata.Sessions[session] = gitAISession{by, commit.Author + " <" + commit.Email + ">"}
			key := session + "::t_" + shortHash(span.Session+":"+span.Call)
			if ranges[key] == nil {
				keys = append(keys, key)
			}
			lines := strconv.Itoa(span.Start)
			if span.End > span.Start {
				lines += "-" + strconv.Itoa(span.End)
			}
			ranges[key] = append(ranges[key], lines)
		}
		note = fmt.Appendln(note, path)
		for _, key := range keys {
			note = fmt.Appendf(note, "  %s %s\n", key, strings.Join(ranges[key], ","))
		}
	}
	if note == nil {
		return nil, skipped
	}
	encoded, _ := agent.Marshal(metadata) // Strings and maps of them always encode.
	return fmt.Appendf(note, "---\n%s\n", encoded), skipped
}

func gitAIPath(path string) (string, bool) {
	if strings.ContainsAny(path, "\r\n\"") || path == "---" || !utf8.ValidString(path) {
		return "", false
	}
	if strings.ContainsFunc(path, unicode.IsSpace) {
		return `"` + path + `"`, true
	}
	return path, true
}

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:7])
}

// AddGitAINotes stores notes, keyed by full commit id, in one commit of
// [GitAIRef]. A commit that has a note keeps it. It returns how many it added.
func AddGitAINotes(ctx context.Context, runner git.Runner, notes map[string][]byte) (added int, err error) {
	for id := range notes {
		if !objects.IsID(id) {
			return 0, fmt.Errorf("%q is not the full id of a commit", id)
		}
	}
	err = runner.AddFiles(ctx, GitAIRef, func(tip string) (git.FileCommit, error) {
		missing, err := notesNotIn(ctx, runner, tip, notes)
		added = len(missing)
		return git.FileCommit{Message: "Export line owners from Trace", Files: missing}, err
	})
	if err != nil {
		return 0, err
	}
	return added, nil
}

// notesNotIn returns the notes that a commit of the notes ref lacks, by their paths.
func notesNotIn(ctx context.Context, runner git.Runner, tip string, notes map[string][]byte) (map[string][]byte, error) {
	missing := maps.Clone(notes)
	if tip != "" {
		names, err := runner.Line(ctx, "ls-tree", "-r", "-z", "--full-tree", "--name-only", tip)
		if err != nil {
			return nil, err
		}
		for name := range strings.SplitSeq(names, "\x00") {
			delete(missing, strings.ReplaceAll(name, "/", ""))
		}
	}
	byPath := map[string][]byte{}
	for id, note := range missing {
		byPath[objects.NotePath(id)] = note
	}
	return byPath, nil
}
