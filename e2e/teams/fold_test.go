package teams

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

const recordsRef = "refs/trace/records"

// makeFoldDue adds to the remote's records as many commits as the next push folds.
func (m member) makeFoldDue() {
	const commit = "commit " + recordsRef + "\ncommitter Mate <mate@example.com> 1 +0000\ndata <<END\nchore: share Trace records\nEND\n"
	m.remote().Input(commit+"from "+recordsRef+"^0\n"+strings.Repeat(commit, 63)).Git("fast-import", "--quiet")
}

func (m member) sharedCommits() int {
	count, err := strconv.Atoi(m.remote().Git("rev-list", "--count", recordsRef))
	require.NoError(m.T, err)
	return count
}

func (m member) sharedFiles() []string {
	return strings.Split(m.remote().Git("ls-tree", "-r", recordsRef), "\n")
}

// join returns a teammate on a branch of their name, who signs and has the team's records.
func (m member) join(name, toolsDir string) member {
	mate := member{m.Clone(name).With("PATH=" + toolsDir + string(filepath.ListSeparator) + m.Getenv("PATH"))}
	mate.Must("trace", "init", "--claude", "--sign-key", "../key")
	mate.Git("checkout", "-q", "--", ".")
	mate.Git("checkout", "-qb", name)
	mate.Must("trace", "sync")
	return mate
}

func (m member) commitAgentFile(name string) {
	fakeclaude.Start(m.World, "Work.").Write(name+".py", code(name, 3))
	m.Git("add", name+".py")
	m.Git("commit", "-qm", "Add "+name)
}

func TestTheReleaseFollowsAFold(t *testing.T) {
	m := newTeam(t, "attribution", "version: 1\n")
	old := m.join("old", tools.Released(t))
	old.commitAgentFile("before")
	old.push()
	m.makeFoldDue()
	old.Must("trace", "sync")
	earlier := m.sharedFiles()

	m.commitAgentFile("folding")
	assert.NotContains(t, m.push(), "warning")
	assert.Equal(t, 2, m.sharedCommits())
	m.remote().Git("gc", "-q", "--prune=now")

	old.commitAgentFile("after")
	assert.NotContains(t, old.push(), "warning")
	assert.Equal(t, 3, m.sharedCommits(), "the release builds on the fold, and brings no history back")
	assert.Subset(t, m.sharedFiles(), earlier)
	assert.Len(t, m.sharedFiles(), len(earlier)+4)
	for _, reader := range []member{old, m, m.join("newcomer", tools.Released(t))} {
		reader.Git("fetch", "-q")
		assert.NotContains(t, reader.Must("trace", "sync").Stderr, "warning")
		reader.Must("trace", "verify", "origin/main..origin/old")
		reader.Must("trace", "verify", "origin/main..origin/feature")
		assert.Equal(t, "AAA", reader.owners("origin/old", "before.py"))
		assert.Equal(t, "AAA", reader.owners("origin/feature", "folding.py"))
	}
}

func TestPeopleWhoPushAtOnceWhileAFoldIsDueLoseNothing(t *testing.T) {
	m := newTeam(t, "attribution", "version: 1\n")
	m.commitAgentFile("first")
	m.push()
	m.makeFoldDue()
	earlier := m.sharedFiles()
	var people []member
	for n, toolsDir := range []string{tools.Bin(t), tools.Released(t), tools.Bin(t), tools.Released(t), tools.Bin(t)} {
		person := m.join(fmt.Sprint("person", n), toolsDir)
		person.commitAgentFile(fmt.Sprint("by", n))
		people = append(people, person)
	}
	pushAtOnce(t, people)
	for _, person := range people {
		person.Must("trace", "sync") // On a very busy machine a push can run out of time.
	}
	assert.LessOrEqual(t, m.sharedCommits(), 1+len(people))
	assert.Subset(t, m.sharedFiles(), earlier)
	ci := m.synced("ci")
	for n := range people {
		ci.Must("trace", "verify", fmt.Sprint("origin/main..origin/person", n))
	}
}

func TestAServerThatTakesNoForcedPushStillGetsTheRecords(t *testing.T) {
	for name, forbid := range map[string]func(member){
		"setting": func(m member) { m.remote().Git("config", "receive.denyNonFastForwards", "true") },
		"hook":    func(m member) { m.serverHook("git merge-base --is-ancestor $2 $3") },
	} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t, "attribution", "version: 1\n")
			m.commitAgentFile("first")
			m.push()
			m.makeFoldDue()
			forbid(m)
			m.commitAgentFile("second")
			said := m.push()
			assert.Contains(t, said, "shared 1 record")
			assert.NotContains(t, said, "warning")
			assert.NotContains(t, m.Run("trace", "doctor").Stdout, "refuses")
			m.synced("ci").Must("trace", "verify", "origin/main..origin/feature")
		})
	}
}
