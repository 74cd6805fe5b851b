package share_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/team/share"
)

const (
	records = "refs/trace/records"
	fullRun = 64
)

func numbered(dir string, n int) string { return fmt.Sprintf("%s/00/%038d", dir, n) }

// pushEarlier gives a ref of the remote the commits of that many pushes. Each runs the commands that change returns.
func pushEarlier(m member, ref string, count int, change func(n int) string) {
	from := m.Remote().Git("for-each-ref", "--format=from %(objectname)", ref)
	var script strings.Builder
	for n := range count {
		fmt.Fprintf(&script, "commit %s\ncommitter Mate <mate@example.com> %d +0000\ndata <<END\nchore: share Trace records\nEND\n", ref, n)
		if n == 0 && from != "" {
			script.WriteString(from + "\n")
		}
		script.WriteString(change(n) + "\n")
	}
	require.NoError(m.T, m.Remote().Runner().Run(m.T.Context(), strings.NewReader(script.String()), nil, "fast-import", "--quiet"))
}

func writes(path, text string) string {
	return fmt.Sprintf("M 100644 inline %s\ndata %d\n%s", path, len(text), text)
}

func addsFrom(first int) func(int) string {
	return func(n int) string { return writes(numbered("records", first+n), "earlier") }
}

func send(m member, path string) {
	m.T.Helper()
	require.NoError(m.T, m.Outbox().Add(share.Files{path: []byte("new")}))
	_, err := m.Outbox().Send(m.T.Context())
	require.NoError(m.T, err)
	require.Nil(m.T, m.Outbox().Refusal())
}

// shape counts the commits and the files of a ref on the remote.
func shape(m member, ref string) [2]int {
	commits := strings.Fields(m.Remote().Git("rev-list", ref))
	files := strings.Fields(m.Remote().Git("ls-tree", "-r", "--name-only", ref))
	return [2]int{len(commits), len(files)}
}

func TestAFullRunIsFoldedOntoTheCommitBeforeIt(t *testing.T) {
	m := newTeam(t)
	pushEarlier(m, records, fullRun, addsFrom(0))
	send(m, numbered("records", 1000))
	assert.Equal(t, [2]int{65, 65}, shape(m, records), "the root is no part of a run")
	send(m, numbered("records", 1001))
	assert.Equal(t, [2]int{2, 66}, shape(m, records))

	folded := m.Remote().Git("rev-parse", records)
	pushEarlier(m, records, 100, addsFrom(100))
	send(m, numbered("records", 1002))
	assert.Equal(t, [2]int{3, 167}, shape(m, records))
	assert.Equal(t, folded, m.Remote().Git("rev-parse", records+"^"))
}

func TestAFoldNeverUndoesATeammatesPush(t *testing.T) {
	m := newTeam(t)
	pushEarlier(m, records, 1+fullRun, addsFrom(0))
	receive(m, "origin")
	pushEarlier(m, records, 1, addsFrom(100))
	send(m, numbered("records", 1000))
	assert.Equal(t, [2]int{2, 67}, shape(m, records))
}

func TestARunThatMustStayIsNotFolded(t *testing.T) {
	fresh := numbered("records", 1000)
	for name, c := range map[string]struct{ last, sent string }{
		"a file was replaced":   {writes(numbered("records", 5), "other"), fresh},
		"a file was deleted":    {"D " + numbered("records", 5), fresh},
		"this push replaces":    {"", numbered("records", 5)},
		"its files are too big": {writes(numbered("records", 500), strings.Repeat("x", 4<<20)), fresh},
	} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t)
			pushEarlier(m, records, fullRun, addsFrom(0))
			pushEarlier(m, records, 1, func(int) string { return c.last })
			send(m, c.sent)
			assert.Equal(t, 66, shape(m, records)[0])

			pushEarlier(m, records, fullRun, addsFrom(100))
			send(m, numbered("records", 1001))
			assert.Equal(t, 67, shape(m, records)[0], "the next run is folded")
		})
	}
}

func TestRenewedTotalsAreFolded(t *testing.T) {
	const statements = "refs/trace/statements"
	m := newTeam(t)
	pushEarlier(m, statements, 1+fullRun, func(n int) string { return writes(numbered("totals", 0), fmt.Sprint(n)) })
	send(m, numbered("totals", 1))
	assert.Equal(t, [2]int{2, 2}, shape(m, statements))
	assert.Equal(t, "64", m.Remote().Git("show", statements+":"+numbered("totals", 0)))
}

func TestAServerThatRefusesAFoldIsAskedOnce(t *testing.T) {
	for words, asked := range map[string]string{
		"no forced pushes": "asked",
		// These words could also mean a lost race, so the next run is offered again.
		"the history is locked": "asked asked",
	} {
		t.Run(words, func(t *testing.T) {
			m := newTeam(t)
			m.Remote().Write("hooks/update", "#!/bin/sh\ngit merge-base --is-ancestor $2 $3 && exit\necho asked >> asked; echo "+words+"; exit 1\n")
			m.Remote().Sh("chmod +x hooks/update")
			pushEarlier(m, records, 1+fullRun, addsFrom(0))
			send(m, numbered("records", 1000))
			pushEarlier(m, records, fullRun, addsFrom(100))
			send(m.Clone("mate"), numbered("records", 1001))
			assert.Equal(t, [2]int{131, 131}, shape(m, records))
			assert.Equal(t, strings.Fields(asked), strings.Fields(m.Remote().Sh("cat asked")))
		})
	}
}

func TestBranchesAreNotFolded(t *testing.T) {
	const branch = "refs/heads/trace/records"
	m := newTeam(t)
	m.Write(".chainloop.yml", "traceStorage: LOCAL\ntraceShare: attribution\ntraceShareRefs: refs/heads/trace\n")
	pushEarlier(m, branch, 1+fullRun, addsFrom(0))
	send(m, numbered("records", 1000))
	assert.Equal(t, [2]int{66, 66}, shape(m, branch))
}
