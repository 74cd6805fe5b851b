// Package share carries what a team shares through a git remote.
//
// The remote holds refs/trace/records, a tree that only gains files, and
// one ref under refs/trace/evidence/ for each session. What waits to be sent
// lies in an outbox. The local notes and their history are never pushed.
// Everything fetched is untrusted.
package share

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/trace/trace/tracecore/git"
)

// Refs on the remote.
const (
	recordsRef     = "refs/trace/records"
	evidencePrefix = "refs/trace/evidence/"
)

// Refs of this clone.
const (
	mirrorPrefix = "refs/trace/remotes/"
	signedRef    = "refs/trace/signed"   // the envelopes made here
	importedRef  = "refs/trace/imported" // the records that were not made here, which we never sign
)

// Folders of the records ref and of the outbox.
const (
	recordsDir    = "records"
	signaturesDir = "signatures"
	evidenceDir   = "evidence"
)

// mirror returns our copy of one of a remote's refs. A URL may hold a password, so it goes by its digest.
func mirror(remote, ref string) string {
	return mirrorPrefix + remoteKey(remote) + strings.TrimPrefix(ref, "refs/trace")
}

func remoteKey(remote string) string {
	if escape(remote) == remote {
		return remote
	}
	sum := sha256.Sum256([]byte(remote))
	return fmt.Sprintf("url-%x", sum[:8])
}

// escape makes any name safe as one part of a ref or a path. url.PathUnescape undoes it.
func escape(name string) string {
	var out strings.Builder
	for _, b := range []byte(name) {
		if b == '-' || b == '_' || ('0' <= b && b <= '9') || ('a' <= b|0x20 && b|0x20 <= 'z') {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}

func fannedOut(id string) string { return id[:2] + "/" + id[2:] }

func isFannedOut(name string) bool {
	return (len(name) == 40+1 || len(name) == 64+1) && name[2] == '/' && strings.Trim(name[:2]+name[3:], "0123456789abcdef") == ""
}

// listRefs returns the objects of the refs under the prefixes, by ref.
func listRefs(ctx context.Context, runner git.Runner, prefixes ...string) (map[string]string, error) {
	out, err := runner.Output(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, prefixes...)...)
	refs := map[string]string{}
	for line := range strings.Lines(string(out)) {
		name, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[name] = id
	}
	return refs, err
}

// tip returns the object that a ref names, or "".
func tip(ctx context.Context, runner git.Runner, ref string) (string, error) {
	refs, err := listRefs(ctx, runner, ref)
	return refs[ref], err
}

type treeFile struct {
	path    string
	regular bool
	size    int64
}

// listFiles lists a commit's files, or only those at the given paths. "" has none.
func listFiles(ctx context.Context, runner git.Runner, commit string, paths ...string) ([]treeFile, error) {
	if commit == "" {
		return nil, nil
	}
	out, err := runner.Output(ctx, append([]string{"--literal-pathspecs", "ls-tree", "-r", "-z", "-l", "--full-tree", commit, "--"}, paths...)...)
	var list []treeFile
	for entry := range strings.SplitSeq(string(out), "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 4 {
			size, _ := strconv.ParseInt(fields[3], 10, 64)
			list = append(list, treeFile{path: path, regular: fields[0] == "100644", size: size})
		}
	}
	return list, err
}

const localMessage = "Keep Trace records"

// addLocally adds files to one of this clone's refs.
func addLocally(ctx context.Context, runner git.Runner, ref string, contents map[string][]byte) error {
	if len(contents) == 0 {
		return nil
	}
	err := runner.AddFiles(ctx, ref, func(string) (git.FileCommit, error) {
		return git.FileCommit{Message: localMessage, Files: contents}, nil
	})
	if err == nil {
		_ = runner.DropHistory(ctx, ref) // The next addition tries again.
	}
	return err
}

// draftCommit adds files to parent, which may be "", in a commit that stays here.
func draftCommit(ctx context.Context, runner git.Runner, parent string, contents Files) (string, error) {
	return runner.WriteCommit(ctx, parent, git.FileCommit{Message: localMessage, Files: contents})
}

// outgoingCommit makes a commit of a draft's files that no ref names, with the
// user's identity, and signed if they sign their own. Servers check both.
func outgoingCommit(ctx context.Context, runner git.Runner, draft string, at placement) (string, error) {
	args := []string{"commit-tree", draft + "^{tree}", "-m", at.message}
	if at.parent != "" {
		args = append(args, "-p", at.parent)
	}
	// commit-tree does not read this setting itself.
	if signs, _ := runner.Line(ctx, "config", "--type=bool", "commit.gpgsign"); signs == "true" {
		args = append(args, "-S")
	}
	return runner.Line(ctx, args...)
}
