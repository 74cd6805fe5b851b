// Package evidence tests what the built tools store and upload.
package evidence

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

type fields = fakeclaude.Fields

// recording is a checkout in which trace init has run with the flags.
func recording(w tools.World, flags ...string) tools.World {
	w.Must("trace", append([]string{"init", "--claude"}, flags...)...)
	w.Commit("Set up trace")
	w.Git("push", "-q")
	return w
}

// turn has the agent write a file, and commits it.
func turn(w tools.World, s *fakeclaude.Session, name string) {
	s.Write(name, "print("+name+")\n")
	s.Say("Done.")
	w.Commit("Add " + name)
}

func setDir(w tools.World, s *fakeclaude.Session) string {
	return w.Path(".git/chainloop-trace/local-sessions/" + s.ID)
}

// stored returns every file under dir by name. The members of an archive are there too, as "archive!member".
func stored(t testing.TB, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		name := filepath.ToSlash(path[len(dir)+1:])
		all[name] = string(data)
		if unzipped, notGzip := gzip.NewReader(bytes.NewReader(data)); notGzip == nil {
			unpack(t, tar.NewReader(unzipped), name, all)
		}
		return err
	}))
	require.NotEmpty(t, all)
	return all
}

func unpack(t testing.TB, archive *tar.Reader, name string, into map[string]string) {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		require.NoError(t, err)
		data, err := io.ReadAll(archive)
		require.NoError(t, err)
		into[name+"!"+header.Name] = string(data)
	}
}

// document returns the session document of a set.
func document(t testing.TB, set map[string]string) string {
	t.Helper()
	var statement struct {
		Subject []struct{ Digest struct{ SHA256 string } }
	}
	require.NoError(t, json.Unmarshal([]byte(set["statement.json"]), &statement))
	require.NotEmpty(t, statement.Subject)
	return set["materials/sha256-"+statement.Subject[0].Digest.SHA256]
}

// requireSameAsPipe compares the pushed set with the one that the single tools make afresh.
func requireSameAsPipe(w tools.World, s *fakeclaude.Session) {
	w.T.Helper()
	out := w.T.TempDir()
	w.Sh("trace-hook session " + s.ID + " | trace-attrib | trace-redact | trace-assemble --out " + out)
	require.Equal(w.T, stored(w.T, out), stored(w.T, setDir(w, s)))
}
