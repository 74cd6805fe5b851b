package codex

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/provider-codex/internal/unpack"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// The names of our copies: main.jsonl and subagents/ID.jsonl, each perhaps compressed.
const (
	subagentPrefix   = "subagents/"
	plainSuffix      = ".jsonl"
	compressedSuffix = ".jsonl.zst"
)

// Locate finds the root rollout, also after it was archived or compressed,
// and then the younger ones that name it as their session or ancestor.
func (provider) Locate(session agent.Session, env tracecore.Env) ([]agent.Source, error) {
	home := homeOf(session.Transcript, env)
	root := findRoot(session, home)
	if root == "" {
		return nil, nil
	}
	sources := []agent.Source{sourceAt(agent.MainStream, root)}
	rootID := header(root).Get("id").Str
	if rootID == "" {
		return sources, nil
	}
	family := map[string]bool{rootID: true}
	for _, path := range listRollouts(home, filepath.Dir(root), root) {
		// Thread ids grow with time, so a parent is met before its children.
		if id := threadID(path); id > rootID && !family[id] && hasParent(path) {
			meta := header(path)
			parent := cmp.Or(meta.Get("parent_thread_id").Str, meta.Get("source.subagent.thread_spawn.parent_thread_id").Str)
			if family[parent] || meta.Get("session_id").Str == rootID {
				family[id] = true
				sources = append(sources, sourceAt(subagentPrefix+id, path))
			}
		}
	}
	return sources, nil
}

// homeOf returns the Codex folder that holds a rollout, which need not be that of this environment.
func homeOf(rollout string, env tracecore.Env) string {
	for dir := filepath.Dir(rollout); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if base := filepath.Base(dir); base == "sessions" || base == "archived_sessions" {
			return filepath.Dir(dir)
		}
	}
	return userDir(env)
}

func findRoot(session agent.Session, home string) string {
	if found := native.Existing(agent.Source{Path: session.Transcript}); len(found) > 0 {
		return session.Transcript
	}
	id := cmp.Or(session.ID, threadID(session.Transcript))
	for _, path := range listRollouts(home, filepath.Dir(session.Transcript), session.Transcript) {
		if threadID(path) == id {
			return path
		}
	}
	return ""
}

// listRollouts returns, in the order of their ids, the rollouts in one folder,
// in the archive, and in the dated folders from the month of another rollout on.
func listRollouts(home, beside, from string) []string {
	month := ""
	if date, named := strings.CutPrefix(filepath.Base(from), "rollout-"); named && len(date) > len("2006-01") {
		month = strings.Replace(date[:len("2006-01")], "-", "/", 1)
	}
	dirs := []string{beside, filepath.Join(home, "archived_sessions")}
	days, _ := fs.Glob(os.DirFS(filepath.Join(home, "sessions")), "*/*/*")
	for _, day := range days {
		if dir := filepath.Join(home, "sessions", day); day >= month && dir != beside {
			dirs = append(dirs, dir)
		}
	}
	var paths []string
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if threadID(entry.Name()) != "" && entry.Type().IsRegular() && filepath.IsAbs(dir) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(threadID(a), threadID(b)) })
	return paths
}

// threadID returns the id in rollout-TIME-ID.jsonl[.zst], or "".
func threadID(path string) string {
	const lead = len("rollout-2006-01-02T15-04-05-")
	stem, isRollout := strings.CutSuffix(strings.TrimSuffix(filepath.Base(path), ".zst"), plainSuffix)
	if !isRollout || !strings.HasPrefix(stem, "rollout-") || len(stem) <= lead {
		return ""
	}
	return stem[lead:]
}

func sourceAt(stem, path string) agent.Source {
	if strings.HasSuffix(path, ".zst") {
		return agent.Source{Name: stem + compressedSuffix, Path: path}
	}
	return agent.Source{Name: stem + plainSuffix, Path: path}
}

func streamOf(source agent.Source) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(source.Name, subagentPrefix), ".zst"), plainSuffix)
}

// rollouts returns one source for each thread, the main one first. Of a plain
// and a compressed copy, the longer is the later.
func rollouts(sources []agent.Source) []agent.Source {
	var chosen []agent.Source
	for _, source := range append(native.Named(sources, agent.MainStream+plainSuffix, ""), native.Named(sources, subagentPrefix, "")...) {
		switch last := len(chosen) - 1; {
		case last < 0 || streamOf(chosen[last]) != streamOf(source):
			chosen = append(chosen, source)
		case length(source) > length(chosen[last]):
			chosen[last] = source
		}
	}
	return chosen
}

func length(source agent.Source) (size int64) {
	_ = withContent(source, func(r io.Reader) (err error) {
		size, err = io.Copy(io.Discard, r)
		return err
	})
	return size
}

// hasParent looks only at a rollout's first bytes, since an old session can have thousands of younger ones.
func hasParent(path string) bool {
	start := make([]byte, 4<<10)
	_ = withContent(sourceAt("", path), func(r io.Reader) error {
		_, err := io.ReadFull(r, start)
		return err
	})
	return bytes.Contains(start, []byte(`"parent_thread_id"`))
}

// header returns a rollout's session_meta.
func header(path string) (meta gjson.Result) {
	_ = withContent(sourceAt("", path), func(r io.Reader) error {
		meta = native.First(r).Get("payload")
		return nil
	})
	return meta
}

func withContent(source agent.Source, use func(io.Reader) error) error {
	file, err := os.Open(source.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if !strings.HasSuffix(source.Name, compressedSuffix) {
		return use(file)
	}
	if unpack.Zstd == nil {
		return errors.ErrUnsupported
	}
	content, err := unpack.Zstd(file)
	if err != nil {
		return err
	}
	defer content.Close()
	return use(content)
}

// eachRow is [native.Each] for a rollout that may be compressed.
func eachRow(ctx context.Context, source agent.Source, summary *agent.Summary, visit native.Visit) error {
	if !strings.HasSuffix(source.Name, compressedSuffix) {
		return native.Each(ctx, source, summary, visit)
	}
	var stopped error
	err := withContent(source, func(r io.Reader) error {
		return native.Scan(ctx, r, source.Name, summary, func(line []byte, row gjson.Result) error {
			stopped = visit(line, row)
			return stopped
		})
	})
	if err != nil && stopped == nil && !errors.Is(err, ctx.Err()) {
		summary.Warn("%s: the file could not be unpacked to its end", source.Name)
		return nil
	}
	return err
}
