package teams

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVerifyFindsSignaturesWithAnyIndex(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.fileCommit("first")
	m.push()
	ci := m.synced("ci")
	indexes, err := filepath.Glob(ci.Path(".git/chainloop-trace/private/signatures/*"))
	require.NoError(t, err)
	require.Len(t, indexes, 1)
	older := ci.Read(indexes[0])

	m.fileCommit("second")
	m.push()
	ci.Sh("git fetch -q && trace sync")
	for _, index := range []string{ci.Read(indexes[0]), older, older[:len(older)/2] + "\n", ""} {
		ci.Write(indexes[0], index)
		assert.Contains(t, ci.Must("trace", "verify", pullRequest).Stdout, "2 commits checked, 0 failed")
	}
}

func TestAFirstFetchThatOutlastsThePushGoesOn(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.fileCommit("first")
	m.push()
	newcomer := member{m.Clone("newcomer")}
	newcomer.Must("trace", "init", "--claude")
	// Fetches hang until the push has ended.
	newcomer.Write("../ssh", `case $2 in git-upload-pack*) cat ../gate >/dev/null;; esac; exec sh -c "$2"`)
	newcomer.Sh("mkfifo ../gate && git config core.sshCommand 'sh ../ssh' && git config ssh.variant simple && git remote set-url origin stand-in:" + m.Remote)
	commit := newcomer.fileCommit("second")
	assert.Contains(t, newcomer.push(), "yours follow in the background")

	newcomer.Sh(": > ../gate")
	newcomer.Sh("until git -C ../remote.git cat-file -e refs/trace/records:records/" + commit[:2] + "/" + commit[2:] + "; do sleep 0.1; done")
	newcomer.Sh("until ! ls .git/chainloop-trace/private/outbox/v1/origin/records/*; do sleep 0.1; done")
}
