package attribution_test

import "testing"

func TestAnAgentWritesAgainWhatItDiscarded(t *testing.T) {
	t.Parallel()
	const reset = "git reset -q --hard HEAD~"
	for name, c := range map[string]struct{ command, committed, again, want string }{
		"a block":            {reset, code("mine", 1, 5), code("mine", 1, 3), "uuuu uuu X"},
		"after a revert":     {"git revert --no-edit HEAD", code("mine", 1, 3), code("mine", 1, 3), "uuuu uuu X"},
		"all of one line":    {reset, code("mine", 1, 1), code("mine", 1, 1), "uuuu u X"},
		"one line by chance": {reset, code("mine", 1, 5), code("mine", 2, 2), "uuuu X X"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, true)
			w.append("a.py", c.committed)
			w.Commit("mine")
			w.agentRuns(c.command)
			w.agentAppends("a.py", c.again+code("ai", 1, 1))
			w.Commit("again")
			w.expect("a.py", c.want)
		})
	}
}

func TestAnAgentWritesAgainAnotherAgentsCommit(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.agentWrites("b.py", code("ai", 1, 3))
	w.Commit("first")
	w.Git("reset", "-q", "--hard", "HEAD~")
	w.as("Y").agentWrites("b.py", code("ai", 1, 3))
	w.Commit("second")
	w.expect("b.py", "YYY")
}
