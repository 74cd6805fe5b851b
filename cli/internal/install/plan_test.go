package install_test

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/gittest"
)

func apply(t *testing.T, repo gittest.Repo, steps func(*install.Plan) error) {
	t.Helper()
	plan := install.NewPlan(open(t, repo))
	require.NoError(t, steps(plan))
	require.NoError(t, plan.Apply())
}

func TestFilesThatHoldNothingComeBackAsTheyWere(t *testing.T) {
	t.Parallel()
	plain := install.SettingsOf(registry.All(), agent.Options{})
	for _, original := range []string{"", "{}", "{ \"hooks\": {} }\r\n", "\ufeff{\"hooks\":{\"Stop\":[]}}"} {
		repo := gittest.New(t)
		repo.Write(".claude/settings.json", original)
		apply(t, repo, func(p *install.Plan) error { return p.AddSettings(plain) })
		apply(t, repo, func(p *install.Plan) error {
			return p.AddSettings(install.SettingsOf(registry.All(), agent.Options{Lessons: true}))
		})
		assert.Len(t, install.Installed(open(t, repo), registry.All()), len(registry.All()))

		apply(t, repo, func(p *install.Plan) error { return p.RemoveSettings(plain) })
		assert.Equal(t, original, repo.Read(".claude/settings.json"))
		assert.Equal(t, "?? .claude/settings.json", repo.Git("status", "--porcelain", "--ignored", "-uall"))
	}
}

func TestRemovingALocalConfigNeverTurnsOnUploads(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write(config.FileName, "projectName: shop\ntraceConfigVersion: 1\ntraceStorage: LOCAL\ntraceLessons: true\n")
	apply(t, repo, (*install.Plan).RemoveConfig)
	assert.Equal(t, "projectName: shop\ntraceStorage: LOCAL\n", repo.Read(config.FileName))
}

func TestAVersion1LedgerRestoresTheOriginal(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write(config.FileName, "traceConfigVersion: 1\ntraceStorage: LOCAL\n")
	repo.Write(".git/chainloop-trace/private/clone/installed.json", strings.ReplaceAll(ledgerV1, "ROOT", repo.Root))
	apply(t, repo, (*install.Plan).RemoveConfig)
	assert.Equal(t, "traceStorage: CONTROL_PLANE\n", repo.Read(config.FileName))
}

func TestALedgerOfALaterReleaseIsLeftAlone(t *testing.T) {
	t.Parallel()
	const path, ledger = ".git/chainloop-trace/private/clone/installed.json", `{"version":2}`
	repo := gittest.New(t)
	repo.Write(path, ledger)
	plan := install.NewPlan(open(t, repo))
	require.NoError(t, plan.AddSettings(install.SettingsOf(registry.All(), agent.Options{})))
	require.ErrorContains(t, plan.Apply(), "upgrade Trace")
	assert.Equal(t, ledger, repo.Read(path))
	assert.Empty(t, repo.Git("status", "--porcelain"))
}

//go:embed testdata/installed-v1.json
var ledgerV1 string

func TestAConfigThatInitDidNotWriteStays(t *testing.T) {
	t.Parallel()
	for _, original := range []string{"", "traceStorage: LOCAL\n", "projectName: shop\ntraceRequired: true\ntraceContract: strict\n"} {
		repo := gittest.New(t)
		repo.Write(config.FileName, original)
		apply(t, repo, (*install.Plan).RemoveConfig)
		assert.Equal(t, original, repo.Read(config.FileName))
	}
}
