// Package shell reads off a shell command what it may do to files. It runs
// nothing and never looks at the disk.
package shell

// Kind is one way in which a command touches a checkout.
type Kind int

// The kinds of step. A command that cannot write has none, or only [Visit].
const (
	Visit Kind = iota // enters Dir

	Folder // makes the folder Path
	Write  // puts text into Path
	Remove // deletes Path
	Copy   // copies Sources to Path, which may be a folder
	Move   // moves Sources to Path, which may be a folder

	Opaque // may write anything in Dir
	Carry  // lets version control replace or discard the uncommitted files of Dir
	Sweep  // deletes files that it does not name

	Bring  // lets git change the files of Dir, perhaps from Args
	Commit // makes commits in Dir
	Fold   // commits the files of Dir without a word in the reflog
	Push   // pushes from Dir; Args are the remote, the refspecs and --tags
	Clone  // makes a new checkout at Dir

	Link // makes Path, or a name in that folder, a symbolic link to Text
)

// Author says where written text comes from, apart from its [Step.Sources].
type Author int

// The authors, from the best known to the least.
const (
	Literal Author = iota // the command holds the text
	Program               // the command makes it up
	Git                   // git prints it
	Foreign               // it comes from files or servers that the command does not name
)

// Step is one effect of a command. Its paths are absolute.
type Step struct {
	Kind Kind
	Dir  string
	Path string
	// Sources of a Write or an Opaque step are the words that may name a file whose text it passes on.
	Sources []string
	Args    []string
	// Scripts of an Opaque step are the files that it may run, and Tasks the names of what it runs in them.
	Scripts []string
	Tasks   []string

	Author Author
	Text   string // what a Literal write holds
	Keep   bool   // the write appends or edits in place, or the link goes through one to a folder
}

// Script is what a whole command does.
type Script struct {
	Steps []Step
	// Detaches is set when a part goes on in the background.
	Detaches bool
}
