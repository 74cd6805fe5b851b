// Package teamtest makes the clones of a team for this module's tests, with real git and no hooks.
package teamtest

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/gittest"
	"github.com/trace/trace/tracecore/stream"
	"github.com/trace/trace/tracecore/workspace"
)

// Human owns the lines of a person.
var Human = record.Owner{Kind: record.Human}

// AI owns the lines of a session of claude-code.
func AI(session string) record.Owner {
	return record.NewOwner(session, "claude-code", "claude-test", "call-1")
}

// Code returns lines that no other tag gives.
func Code(tag string, count int) (text string) {
	for i := range count {
		text += fmt.Sprintf("%s_%d = look_up(%q, %d)\n", tag, i, tag, i)
	}
	return text
}

// Member is one person's clone of ../remote.git.
type Member struct{ gittest.Repo }

// New returns the first member, lead@example.com, whose key and the policy are on the remote's main.
// The team shares totals and evidence, and this member consents.
func New(t testing.TB, policy string) Member {
	m := Member{gittest.New(t)}
	m.Sh("git init -q --bare ../remote.git && git remote add origin ../remote.git")
	m.Write(".chainloop.yml", "traceStorage: LOCAL\ntraceShare: evidence\ntraceShareTotals: true\n")
	m.Write(".chainloop/policy.yml", policy)
	m.Write(".chainloop/allowed_signers", m.UseKey("lead").Line()+"\n")
	m.Write("app.py", Code("base", 4))
	m.Commit("Start")
	m.Git("push", "-qu", "origin", "main")
	return m
}

// Clone returns a member with no key, who has fetched no records.
func (m Member) Clone(name string) Member {
	m.Git("clone", "-q", "../remote.git", "../"+name)
	return Member{m.At("../" + name)}
}

// Remote returns the bare repository.
func (m Member) Remote() Member { return Member{m.At("../remote.git")} }

// Workspace opens the clone as it is now.
func (m Member) Workspace() workspace.Workspace {
	w, err := workspace.Open(m.T.Context(), m.Root, m.Env)
	require.NoError(m.T, err)
	return w
}

// Outbox is the one for origin.
func (m Member) Outbox() share.Outbox {
	return share.Outbox{Workspace: m.Workspace(), Remote: "origin"}
}

// Set changes the settings of the clone.
func (m Member) Set(change func(*workspace.Clone)) {
	clone, err := m.Workspace().Clone()
	require.NoError(m.T, err)
	change(&clone)
	require.NoError(m.T, m.Workspace().SaveClone(clone))
}

// UseKey makes the clone sign with the key of a name, and consent to share evidence.
func (m Member) UseKey(name string) sign.Key {
	path := m.Path("../keys/" + name)
	_, err := sign.CreateKey(path)
	require.NoError(m.T, err)
	m.Set(func(clone *workspace.Clone) {
		clone.SignKey = path
		clone.ShareEvidence = true
	})
	key := m.signer().Key()
	key.Principals = []string{name + "@example.com"}
	return key
}

func (m Member) signer() *sign.Signer {
	clone, _ := m.Workspace().Clone()
	signer, _ := sign.LoadSigner(clone.SignKey, m.Env) // A clone without a key signs nothing.
	return signer
}

// Add commits a file of three new lines, with no record.
func (m Member) Add(path string) string {
	m.Write(path, Code(strings.NewReplacer("/", "_", ".", "_").Replace(path), 3))
	return m.Commit("Add " + path)
}

// Record gives a commit the record in which an owner wrote its lines, and returns the commit.
func (m Member) Record(commit string, owner record.Owner) string {
	repo := attribution.Open(m.Workspace())
	defer repo.Close()
	made, err := repo.Declare(m.T.Context(), commit, owner)
	require.NoError(m.T, err)
	data, err := made.Encode()
	require.NoError(m.T, err)
	require.NoError(m.T, m.Runner().Run(m.T.Context(), bytes.NewReader(data), nil, "notes", "--ref=trace", "add", "-f", "-F", "-", commit))
	return commit
}

// Store writes the signed evidence set of a session that began a day before [Now], with a prompt and a tool's result.
func (m Member) Store(session, prompt, result string) {
	var in bytes.Buffer
	out := stream.NewWriter(&in)
	summary := stream.Summary{
		SchemaVersion: "v1", Agent: stream.Agent{Name: "claude-code"}, Usage: &stream.Usage{Input: 7, CostUSD: 0.5},
		Session: stream.Session{ID: session, Slug: prompt, StartedAt: Now.AddDate(0, 0, -1)},
	}
	for _, err := range []error{
		out.Header("claude-code", session),
		out.Entry("main", fmt.Appendf(nil, `{"type":"user","message":{"role":"user","content":%q}}`, prompt)),
		out.Entry("main", fmt.Appendf(nil, `{"type":"user","message":{"role":"user","content":[{"type":"tool_result","content":%q}]}}`, result)),
		out.Write(stream.SummaryType, summary),
		out.Write(stream.EndType, stream.End{Redaction: &stream.Redaction{}}),
	} {
		require.NoError(m.T, err)
	}
	dir := m.Workspace().EvidenceDir(session)
	require.NoError(m.T, evidence.Assemble(m.T.Context(), &in, dir, evidence.Options{}))
	if signer := m.signer(); signer != nil {
		require.NoError(m.T, signer.SignSet(m.T.Context(), dir))
	}
}

// Now is the time of the tests.
var Now = time.Date(2030, 3, 1, 9, 0, 0, 0, time.UTC)

// Share signs and sends the records of the commits that origin/main lacks, and the stored sets of sessions.
func (m Member) Share(sessions ...string) share.Sent {
	outbox := m.Outbox()
	packed, err := share.Pack(m.T.Context(), outbox.Workspace, strings.Fields(m.Git("rev-list", "origin/main..HEAD")), m.signer())
	require.NoError(m.T, err)
	require.NoError(m.T, outbox.Add(packed, sessions...))
	sent, err := outbox.Send(m.T.Context())
	require.NoError(m.T, err)
	return sent
}

// Objects returns the content of every object in the repository, reachable or not.
func (m Member) Objects() string { return m.Git("cat-file", "--batch-all-objects", "--batch") }
