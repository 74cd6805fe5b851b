package layout

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// Checking the types from source finds what the compiler would, in a tenth of its time.
func TestToolsTypeCheckOnOtherSystems(t *testing.T) {
	t.Parallel()
	commands, err := filepath.Glob(filepath.Join(root(t), "*", "cmd", "*"))
	require.NoError(t, err)
	require.NotEmpty(t, commands)
	for _, system := range []string{"darwin", "windows"} {
		env := append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0")
		mode := packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax
		loaded, err := packages.Load(&packages.Config{Mode: mode, Dir: root(t), Env: env}, commands...)
		require.NoError(t, err)
		require.Len(t, loaded, len(commands))
		packages.Visit(loaded, nil, func(p *packages.Package) {
			assert.Empty(t, p.Errors, "%s on %s", p.PkgPath, system)
		})
	}
}
