package evidence_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/internal/settest"
	"github.com/trace/trace/tracecore/stream"
)

func assemble(t *testing.T, dir, text string) *evidence.Set {
	require.NoError(t, evidence.Assemble(t.Context(), settest.Stream(t, "ses_ABCDEF", text, true), dir, evidence.Options{}))
	set, err := evidence.Open(os.DirFS(dir))
	require.NoError(t, err)
	return set
}

func load(t testing.TB, dir string) fstest.MapFS {
	all := fstest.MapFS{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[name] = &fstest.MapFile{}
			all[name].Data, err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	}))
	return all
}

func TestAssemble(t *testing.T) {
	t.Parallel()
	set := assemble(t, t.TempDir(), "hello")
	assert.Equal(t, set.Statement, assemble(t, t.TempDir(), "hello").Statement)
	assert.True(t, set.Redacted)
	assert.Equal(t, strings.Repeat("b", 64), set.Head)
	doc := set.Document
	assert.Equal(t, evidence.GitContext{Branch: "main", CommitStart: "c1", CommitEnd: "c2", Commits: []string{"c1 One", "c2 Two"}, CommitCount: 2}, doc.Git)
	assert.Equal(t, strings.Repeat("é", 300), doc.Specs[0].Description)
	assert.Equal(t, 3, doc.Specs[1].Skill.Invocations)
	var names, entries []string
	for _, m := range set.Materials {
		names = append(names, m.Name)
	}
	assert.Equal(t, []string{"spec-ses-ab-my-ticket", "spec-ses-ab-skill-deploy", "spec-ses-ab-skill-deploy-pkg", "ai-coding-session-ses-ab"}, names)
	require.NoError(t, set.Entries(func(e stream.Entry) error { entries = append(entries, e.Stream+string(e.Entry)); return nil }))
	assert.Equal(t, []string{`main{"message":{"content":[{"type":"chainloop.replaced","digest":"` + doc.Specs[0].Digest + `"}]}}`, `main{"message":{"content":"hello"}}`, `child{"n":1}`}, entries)

	packed, err := set.ReadMaterial(doc.Specs[1].Skill.PackageDigest)
	require.NoError(t, err)
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	archive := tar.NewReader(unzipped)
	for _, want := range []string{"SKILL.md 644 0", "run.sh 755 0"} {
		header, err := archive.Next()
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprintf("%s %o %d", header.Name, header.Mode, header.ModTime.Unix()))
	}
	whole, err := set.ReadMaterial(set.Materials[3].Digest)
	require.NoError(t, err)
	settest.Validate(t, "..", "ai-coding-session.schema.json", whole)
}

func TestAFailureStoresNothing(t *testing.T) {
	t.Parallel()
	good := settest.Stream(t, "s", "new", true).String()
	for want, input := range map[string]string{
		"not redacted":      settest.Stream(t, "s", "new", false).String(),
		"no end record":     good[:strings.Index(good, `{"type":"end"`)],
		"no valid summary":  strings.Replace(good, `{"type":"summary"`, `{"type":"other"`, 1),
		"leaves its folder": strings.Replace(good, `"run.sh"`, `"../run.sh"`, 1),
		"not a JSON object": strings.Replace(good, `{"n":1}`, `1`, 1),
		"in-toto":           strings.Replace(good, strings.Repeat("b", 64), "zz", 1),
	} {
		dir := t.TempDir()
		assemble(t, filepath.Join(dir, "old"), "old")
		before := load(t, dir)
		for _, name := range []string{"old", "new"} {
			assert.ErrorContains(t, evidence.Assemble(t.Context(), strings.NewReader(input), filepath.Join(dir, name), evidence.Options{}), want)
		}
		assert.Equal(t, before, load(t, dir), want)
		assert.NoDirExists(t, filepath.Join(dir, "new"))
	}
}

func TestReplacingLeavesOnlyTheNewSet(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	assemble(t, dir, "first")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "statement.dsse.json"), []byte("{}"), 0o600))
	assert.NotNil(t, assemble(t, dir, "first").Envelope)
	var writers sync.WaitGroup
	for i := range 6 {
		writers.Go(func() { assemble(t, dir, fmt.Sprint(i)) })
	}
	writers.Wait()
	set := assemble(t, dir, "last")
	assert.Nil(t, set.Envelope)
	assert.Len(t, load(t, dir), len(set.Files()))
}

func TestOpenRefusesChanges(t *testing.T) {
	t.Parallel()
	for name := range load(t, "testdata/set-v1") {
		changed, linked := load(t, "testdata/set-v1"), load(t, "testdata/set-v1")
		changed[name].Data[0] ^= 1
		linked["elsewhere"], linked[name] = linked[name], &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(strings.Repeat("../", strings.Count(name, "/")) + "elsewhere")}
		for _, fsys := range []fs.FS{changed, linked} {
			_, err := evidence.Open(fsys)
			assert.ErrorContains(t, err, name)
		}
	}
}

func FuzzOpen(f *testing.F) {
	statement := load(f, "testdata/set-v1")["statement.json"].Data
	f.Add(statement)
	f.Add(bytes.ReplaceAll(statement, []byte(`"sha256": "`), []byte(`"sha256": "../`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		fsys := load(t, "testdata/set-v1")
		fsys["statement.json"].Data = data
		if set, err := evidence.Open(fsys); err == nil {
			for _, name := range set.Files() {
				assert.Contains(t, fsys, name)
			}
		}
	})
}

func ExampleOpen() {
	set, err := evidence.Open(os.DirFS("testdata/set-v1"))
	if err != nil {
		panic(err)
	}
	fmt.Println(set.Document.Agent.Name, set.Document.Specs[0].Title, set.Redacted)
	// Output: claude-code Greeting true
}
