package shell

import (
	"slices"
	"strings"
)

// Subcommands of git that leave the working tree and HEAD alone, those that change
// files without a commit, and those that make one. Any other, an alias too, may do anything.
const (
	gitReaders = `add annotate archive blame branch bundle cat-file check-attr check-ignore cherry config count-objects describe
		diff diff-files diff-index diff-tree fetch for-each-ref format-patch fsck gc grep hash-object help init log ls-files
		ls-remote ls-tree merge-base name-rev notes range-diff reflog remote rev-list rev-parse shortlog show show-branch
		show-ref status symbolic-ref tag trace update-index var verify-commit verify-tag version whatchanged`
	gitBringers   = `bisect checkout checkout-index clean lfs read-tree reset restore sparse-checkout stash submodule switch`
	gitCommitters = `am cherry-pick commit-tree merge merge-tree mktree pull rebase revert update-ref write-tree`

	cloneOptions = `-b --branch -o --origin -c --config -j --jobs -u --depth --filter --reference --template
		--separate-git-dir --shallow-since --shallow-exclude`
)

func (w *walker) git(args []word, in flow) flow {
	for len(args) > 0 && isOption(args[0]) {
		a := arguments{options: map[string]word{}}
		args = a.takeOption(args, "-C -c --git-dir --work-tree --namespace")
		if dir, ok := a.value("-C", "--work-tree"); ok {
			w.enter(dir)
		}
	}
	if len(args) > 0 {
		w.gitSubcommand(args[0].text, args[1:], in)
	}
	return flow{author: Git}
}

func (w *walker) gitSubcommand(name string, args []word, in flow) {
	a := split(args, "")
	switch {
	case among(name, gitReaders), name == "stash" && len(args) > 0 && among(args[0].text, "list show"):
	case name == "commit":
		w.add(Step{Kind: Commit})
	case name == "push":
		w.push(split(args, "-o --push-option --receive-pack"))
	case name == "mv":
		w.transfer(Move, args)
	case name == "rm":
		if !a.has("--cached", "-n", "--dry-run") {
			w.remove(a.operands)
		}
	case name == "apply":
		a = split(args, "-p -C --directory --exclude --include")
		if len(a.operands) > 0 {
			in = w.read(a.operands, in)
		}
		w.applyDiff(a, in)
	case name == "clone":
		w.clone(split(args, cloneOptions).operands)
	case name == "worktree":
		a = split(args, "-b -B --reason")
		if len(a.operands) > 1 && a.operands[0].text == "add" {
			w.clone(a.operands[:2])
		}
	default:
		if runsProgram(name, a) {
			w.add(Step{Kind: Opaque})
		}
		w.bring(name, split(args, "-s --source"))
	}
}

// runsProgram reports whether a subcommand may write more than what it brings in.
func runsProgram(name string, a arguments) bool {
	switch name {
	case "rebase":
		return a.has("-x", "--exec")
	case "bisect":
		return slices.Contains(texts(a.operands), "run")
	case "submodule":
		return slices.Contains(texts(a.operands), "foreach")
	}
	return !among(name, gitBringers) && !among(name, gitCommitters)
}

func (w *walker) bring(name string, a arguments) {
	if source, ok := a.value("-s", "--source"); ok {
		a.operands = append(a.operands, source)
	}
	noSource := !allKnown(a.operands) || name == "am"
	if noSource || discards(name, a) {
		w.add(Step{Kind: Carry})
	}
	revs := []string{"HEAD"}
	for _, operand := range texts(a.operands) {
		if _, tip, isRange := strings.Cut(operand, ".."); isRange {
			operand = strings.TrimPrefix(tip, ".")
		}
		switch {
		case operand == "":
		case operand == "-":
			revs = append(revs, "@{-1}")
		case name == "revert":
			revs = append(revs, operand+"^")
		case name == "stash" && strings.Trim(operand, "0123456789") == "":
			revs = append(revs, "stash@{"+operand+"}", "stash@{"+operand+"}^3")
		case name == "stash" && among(operand, "pop apply branch"):
			revs = append(revs, "stash", "stash^3")
		case name == "stash":
			revs = append(revs, operand, operand+"^3")
		default:
			revs = append(revs, operand)
		}
	}
	if name == "pull" {
		revs = append(revs, "FETCH_HEAD")
	}
	w.add(Step{Kind: Bring, Args: revs})
	if !among(name, gitBringers) {
		w.add(Step{Kind: Commit})
	}
}

// discards reports whether a subcommand can take uncommitted lines away, which the session may write again later.
func discards(name string, a arguments) bool {
	switch name {
	case "clean":
		return !a.has("-n", "--dry-run")
	case "checkout":
		return !a.has("-b", "-B")
	case "restore":
		return !a.has("--staged", "-S") || a.has("--worktree", "-W")
	case "reset", "switch":
		return a.has("--hard", "--merge", "--discard-changes", "-f", "--force")
	case "stash":
		return len(a.operands) == 0 || !among(a.operands[0].text, "pop apply branch drop clear")
	}
	return false
}

func (w *walker) push(a arguments) {
	if a.has("-n", "--dry-run") {
		return
	}
	step := Step{Kind: Push, Args: []string{""}}
	if len(a.operands) > 0 && a.operands[0].known {
		step.Args[0] = a.operands[0].text
	}
	if len(a.operands) > 1 && !a.has("-d", "--delete") {
		step.Args = append(step.Args, texts(slices.DeleteFunc(a.operands[1:], func(w word) bool { return !w.known }))...)
	}
	if a.has("--tags") {
		step.Args = append(step.Args, "--tags")
	}
	w.add(step)
}

// clone takes a repository and, if given, the folder for it.
func (w *walker) clone(operands []word) {
	if len(operands) == 0 {
		return
	}
	folder := operands[len(operands)-1]
	if len(operands) == 1 {
		name := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(folder.text, "/"), ".git"), "/")
		folder.text = name[strings.LastIndexAny(name, "/:")+1:]
	}
	if dir, ok := w.path(folder); ok {
		w.add(Step{Kind: Clone, Dir: dir})
	}
}

func (w *walker) github(args []word) {
	if len(args) < 2 {
		return
	}
	switch args[0].text + " " + args[1].text {
	case "repo clone":
		if end := slices.Index(texts(args), "--"); end > 1 {
			args = args[:end]
		}
		w.clone(split(args[2:], "-u --upstream-remote-name").operands)
	case "pr checkout", "pr merge", "repo sync":
		w.add(Step{Kind: Bring, Args: []string{"HEAD"}})
	case "pr create":
		w.add(Step{Kind: Push, Args: []string{""}})
	case "release download", "run download":
		w.add(Step{Kind: Opaque})
	}
}
