//go:build linux

package platforms

import (
	"encoding/base64"
	"encoding/binary"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func TestAServerThatTakesOnlyBranches(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	w.Write(w.Remote+"/hooks/update", "#!/bin/sh\ncase $1 in refs/heads/*) ;; *) echo 'blocked: only branches'; exit 1 ;; esac\n")
	w.Sh("chmod +x ../remote.git/hooks/update && trace init --claude --share evidence")
	s := fakeclaude.Start(w, "Work.")
	s.Write("a.py", code("a"))
	head := w.Commit("Work")
	said := w.Must("git", "push", "-q").Stderr
	assert.Regexp(t, `^Trace: warning: your code goes through to origin, .*refs/trace/ \(blocked: only branches.*--share-refs refs/heads/trace\n$`, said)
	assert.NotContains(t, said, "failed to push")
	assert.Contains(t, w.Git("ls-remote", "origin"), head)
	assert.Regexp(t, "PROBLEM.*only branches", w.Run("trace", "doctor").Stdout)

	assert.Equal(t, 2, w.Run("trace", "init", "--share-refs", "refs/heads").Code)
	w.Must("trace", "init", "--share-refs", "refs/heads/trace")
	w.Commit("Share through branches")
	assert.Regexp(t, `shared \d records? and 1 evidence set`, w.Must("git", "push").Stderr)
	w.Must("trace", "doctor")

	mate := w.Clone("mate")
	fakeclaude.Start(mate, "Work too.").Write("b.py", code("b"))
	mate.Commit("More")
	assert.Empty(t, mate.Must("git", "push", "-q").Stderr)
	w.Sh("git pull -q && trace sync")
	mate.Must("trace", "sync")
	assert.Equal(t, []string{"ai", "ai"}, []string{owners(mate, "a.py"), owners(w, "b.py")})
	assert.Contains(t, mate.Must("trace", "sessions", "--json").Stdout, s.ID)
	assert.Empty(t, w.Git("ls-remote", "origin", "refs/trace/*"))
}

func TestDoctorFindsAnOldGit(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	w.Must("trace", "init", "--claude")
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	w.Write("../old/git", "#!/bin/sh\n[ \"$1\" != version ] || exec echo \"git version $VERSION\"\nexec "+git+" \"$@\"\n")
	w.Sh("chmod +x ../old/git")
	w = w.With("PATH=" + w.Path("../old") + ":" + w.Getenv("PATH"))
	assert.Regexp(t, "PROBLEM.*2.25 is too old", w.With("VERSION=2.25.1").Run("trace", "doctor").Stdout)
	w.With("VERSION=2.39.3 (Apple Git-146)").Must("trace", "doctor")
	w.With("VERSION=3.0.0.windows.1").Must("trace", "doctor")
}

func TestDoctorNamesSignersThatCannotBeUsed(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	w.Sh("trace init --claude && ssh-keygen -q -t ed25519 -N '' -f ../key")
	plain := w.Read("../key.pub")
	const hardwareType = "sk-ssh-ed25519@openssh.com"
	var hardware []byte
	for _, field := range []string{hardwareType, string(make([]byte, 32)), "ssh:"} {
		hardware = append(binary.BigEndian.AppendUint32(hardware, uint32(len(field))), field...)
	}
	w.Write(".chainloop/allowed_signers", "\ufeff# Signers\r\ndev@example.com "+plain+"*@example.com cert-authority "+plain+
		"dev@example.com "+hardwareType+" "+base64.StdEncoding.EncodeToString(hardware)+"\r\n"+`dev@example.com namespaces="file" `+plain)
	said := w.Run("trace", "doctor").Stdout
	assert.NotContains(t, said, "line 2")
	for _, finding := range []string{"line 3: a certificate authority", "line 4: this " + hardwareType, "line 5: its namespaces"} {
		assert.Contains(t, said, finding)
	}
}
