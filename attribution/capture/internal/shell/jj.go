package shell

// Subcommands of jj that leave the files alone, and those that run other programs on them.
const (
	jjReaders = `bookmark b config describe desc diff evolog file help interdiff log root show st status tag version`
	jjRunners = `diffedit fix resolve run util`
)

// jj adds the steps of a version control system that commits the working tree at every command.
func (w *walker) jj(args []word) {
	a := split(args, "-R --repository --at-op --config --color")
	if dir, ok := a.value("-R", "--repository"); ok {
		w.enter(dir)
	}
	w.add(Step{Kind: Fold})
	switch {
	case len(a.operands) == 0, among(a.operands[0].text, jjReaders):
	case among(a.operands[0].text, jjRunners):
		w.add(Step{Kind: Opaque})
	case among(a.operands[0].text, "abandon restore undo"):
		w.add(Step{Kind: Carry})
	}
}
