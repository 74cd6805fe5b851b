package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

func TestReplayOfASmallHistory(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	files := map[string]string{}
	for n := range 10 {
		for _, name := range []string{fmt.Sprintf("f%d.go", n%3), "all.go"} {
			files[name] += fmt.Sprintf("func load%d%c() error {\n\terr := read(%[1]d, %q)\n\tif err != nil {\n\t\treturn err\n\t}\n\treturn nil\n}\n\n", n, name[0], name)
			w.Write(name, "package app\n\nimport \"os\"\n\n"+files[name])
		}
		w.Commit("More")
	}
	var out strings.Builder
	require.NoError(t, run(options{repository: w.Dir, rev: "HEAD", commits: 8, seed: 1}, t.TempDir(), &out), &out)
	assert.Regexp(t, `as recorded: 0 wrong of 109 lines; found 100.0% of [1-9]\d* AI lines and 100.0% of [1-9]\d* human lines`, out.String())
	assert.Regexp(t, `after squashes: 0 wrong of 109 lines; found [1-9]`, out.String())
}

func TestScoreNoticesWrongOwners(t *testing.T) {
	t.Parallel()
	s := score{lines: map[author]int{}, found: map[author]int{}, reasons: map[string]int{}}
	assert.False(t, s.add(line{"run()", person}, "ai", ""))
	assert.False(t, s.add(line{"run()", teammate}, "human", ""))
	assert.True(t, s.add(line{"run()", agent}, "unknown", "moved"))
	assert.True(t, s.add(line{"run()", agent}, "ai", ""))
	assert.Equal(t, 2, s.wrong)
	assert.Equal(t, "50.0% of 2", s.share(agent))
}

func TestNoRepository(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	assert.ErrorContains(t, run(options{repository: t.TempDir(), rev: "HEAD", commits: 1}, t.TempDir(), &out), "not a git repository")
}
