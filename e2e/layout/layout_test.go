// Package layout holds the rules on which module may import which.
package layout

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

const prefix = "github.com/trace/trace/"

func root(t *testing.T) string {
	t.Helper()
	dir, err := tools.Checkout()
	require.NoError(t, err)
	return dir
}

// list runs go list in one module, without the workspace.
func list(t *testing.T, module string, args ...string) []string {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = filepath.Join(root(t), module), append(os.Environ(), "GOWORK=off"), os.Stderr
	out, err := cmd.Output()
	require.NoError(t, err)
	require.NotEmpty(t, out)
	return strings.Fields(string(out))
}

func TestModulesImportOnlyWhatTheDesignAllows(t *testing.T) {
	t.Parallel()
	allowed := map[string][]string{
		"tracecore": nil, "redact": nil, "e2e": nil,
		"attribution": {"tracecore"}, "evidence": {"tracecore"}, "lessons": {"tracecore", "redact"},
		"team": {"tracecore", "attribution", "evidence"},
	}
	manifests, err := filepath.Glob(filepath.Join(root(t), "*", "go.mod"))
	require.NoError(t, err)
	require.Greater(t, len(manifests), len(allowed))
	for _, manifest := range manifests {
		module := filepath.Base(filepath.Dir(manifest))
		siblings, known := allowed[module]
		if strings.HasPrefix(module, "provider-") {
			siblings, known = []string{"tracecore"}, true
		}
		if module == "provider-kilo" { // Kilo is a fork of OpenCode.
			siblings = append(siblings, "provider-opencode")
		}
		if module == "cli" {
			continue
		}
		require.True(t, known, "no import rule for %s", module)
		for _, path := range list(t, module, "-deps", "-test", "-f", "{{with .Module}}{{.Path}}{{end}}", "./...") {
			if name, ours := strings.CutPrefix(path, prefix); ours && name != module {
				assert.Contains(t, siblings, name, "%s imports %s", module, name)
			}
		}
	}
}

func TestTheHookLinksNothingHeavy(t *testing.T) {
	t.Parallel()
	packages := list(t, "cli", "-deps", "./cmd/trace-hook")
	require.Contains(t, packages, prefix+"provider-claude")
	for _, heavy := range []string{"gitleaks", "go-git", "in-toto", "jsonschema", "net/http", "encoding/gob", "zstd", prefix + "redact"} {
		i := slices.IndexFunc(packages, func(path string) bool { return strings.Contains(path, heavy) })
		assert.Equal(t, -1, i, "trace-hook links %s", heavy)
	}
}

func TestOnlyTheRegistryNamesProviders(t *testing.T) {
	t.Parallel()
	for _, edge := range list(t, "cli", "-f", `{{$from := .ImportPath}}{{range .Imports}}{{$from}}>{{.}} {{end}}`, "./...") {
		if from, to, _ := strings.Cut(edge, ">"); strings.HasPrefix(to, prefix+"provider-") {
			assert.Contains(t, from, prefix+"cli/internal/registry")
		}
	}
}
