package ownership_test

import (
	"strings"
	"testing"
)

// eitherHooks plays a story with git's hooks on and off. It gets a prefix for its git commands.
func eitherHooks(t *testing.T, name string, story func(p project, prefix string)) {
	t.Helper()
	for suffix, prefix := range map[string]string{
		"":               "",
		" without hooks": "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/dev/null; ",
	} {
		t.Run(name+suffix, func(t *testing.T) { story(newProject(t), prefix) })
	}
}

// teammatePushes has a clone that records nothing add lines to the end of "app", on origin/theirs.
func (p project) teammatePushes(text string) {
	mate := project{p.Clone("mate")}
	mate.add("app", text)
	mate.Sh("git commit -qam Theirs && git push -q origin HEAD:theirs")
	p.Git("fetch", "-q")
}

// script hides a command from the hooks' parser.
func (p project) script(command string) string {
	p.Write("../do.sh", command+"\n")
	return "sh ../do.sh"
}

func TestAgentResolvesAConflictAndGoesOnInOneCall(t *testing.T) {
	t.Parallel()
	const resolve = `; sed -i.x '/^[<=>]\{7\}/d' app && rm app.x && echo 'glue := 1' >> app && git add app && `
	for name, c := range map[string]struct{ command, want string }{
		"merge":           {"git merge origin/theirs" + resolve + "git commit -q --no-edit", "111HH UU 2"},
		"rebase":          {"git rebase origin/theirs" + resolve + "git rebase --continue", "UU 111HH 2"},
		"pick":            {"git cherry-pick origin/theirs" + resolve + "git cherry-pick --continue", "111HH UU 2"},
		"squash":          {"git merge --squash origin/theirs" + resolve + "git commit -qm Squash", "111HH UU 2"},
		"stash":           {"git reset -q HEAD~ && git stash -q && git merge -q origin/theirs && git stash pop" + resolve + "git commit -qm Pop", "UU 111HH 2"},
		"scripted merge":  {"git merge origin/theirs" + resolve + "git commit -q --no-edit", "111HH UU 2"},
		"scripted rebase": {"git rebase origin/theirs" + resolve + "git rebase --continue", "UU 111HH 2"},
		"scripted pick":   {"git cherry-pick origin/theirs" + resolve + "git cherry-pick --continue", "111HH UU [2U]"},
		"scripted squash": {"git merge --squash origin/theirs" + resolve + "git commit -qm Squash", "111HH UU 2"},
	} {
		eitherHooks(t, name, func(p project, prefix string) {
			first := p.mixedCommit()
			p.teammatePushes(lines("theirs", 2))
			second, command := p.agent(), prefix+"export GIT_EDITOR=true; "+c.command
			if strings.HasPrefix(name, "scripted") {
				command = p.script(command)
			}
			second.Sh(command)
			p.expect("app", "HHHH"+c.want, first, second)
		})
	}
}

func TestPersonResolvesAConflictWithATeammatesPick(t *testing.T) {
	t.Parallel()
	eitherHooks(t, "pick", func(p project, prefix string) {
		p.mixedCommit()
		p.teammatePushes(lines("theirs", 2))
		p.Sh(prefix + "git cherry-pick origin/theirs || true")
		p.Write("app", lines("old", 4)+lines("ai", 3)+lines("mine", 2)+lines("theirs", 2)+line("glue", 1))
		p.Sh(prefix + "git commit -qa --no-edit")
		p.expect("app", "HHHH AAA HH UU H")
	})
}

func TestUnrecordedLinesThatGitBringsInSilentlyAreUnknown(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"pick":     "git cherry-pick -n origin/theirs",
		"checkout": "git checkout origin/theirs -- app",
		"apply":    "git diff HEAD origin/theirs | git apply",
		"ancestor": "git merge -q origin/theirs && git revert --no-edit HEAD && git checkout HEAD~ -- app && git branch -qrd origin/theirs",
	} {
		eitherHooks(t, name, func(p project, prefix string) {
			p.teammatePushes(lines("theirs", 2))
			p.Sh(prefix + command)
			p.add("app", line("mine", 1))
			p.Sh(prefix + "git commit -qam Take")
			p.expect("app", "HHHH UU H")
		})
	}
}

func TestWhatAScriptsGitBringsInIsNotTheAgents(t *testing.T) {
	t.Parallel()
	const aside = "git checkout -qb aside && git add -A && git commit -qm Aside && git checkout -q work"
	for name, c := range map[string]struct{ before, script string }{
		"stash apply":  {"git stash -qu", "git stash apply"},
		"path":         {aside, "git checkout aside -- ."},
		"restore":      {aside, "git restore --source aside ."},
		"pick":         {aside, "git cherry-pick -n aside"},
		"earlier path": {"git add -A && git commit -qm Mine && git revert --no-edit HEAD", "git checkout HEAD~ -- ."},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.add("app", lines("mine", 2))
			p.Write("new", line("mine", 3))
			p.Sh(c.before)
			p.agent().Sh(p.script(c.script + " && echo 'own := 1' >> app"))
			p.Commit("All")
			p.expect("app", "HHHH .. A")
			p.expect("new", ".")
		})
	}
}

func TestLineThatOneCallWritesCommitsAndReplaces(t *testing.T) {
	t.Parallel()
	eitherHooks(t, "twice", func(p project, prefix string) {
		p.add("app", line("mine", 1))
		p.agent().Sh(prefix + "echo first >> app && git commit -qam One && sed -i.x s/first/second/ app && rm app.x && git commit -qam Two")
		p.expect("app", "HHHH H A")
		p.Git("checkout", "-q", "HEAD~")
		p.expect("app", "HHHH H "+map[bool]string{true: "A", false: "U"}[prefix == ""])
	})
}
