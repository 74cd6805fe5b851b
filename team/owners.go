package team

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
)

// word is what a trusted signer has said of a line.
type word struct {
	owner record.Owner
	// given is false if no signed record and no vouch holds the line.
	given bool
	// voucher is who vouched, or "" for a line of a signed record.
	voucher string
}

// run is consecutive lines of which the same was said. It starts at 0 for a file whose lines cannot be counted.
type run struct {
	path  string
	start int
	// hidden says why such a file is excluded.
	hidden string
	word
}

func (r run) String() string {
	if r.hidden != "" {
		return r.path + ", which is " + r.hidden
	}
	return fmt.Sprintf("line %d of %s", r.start, r.path)
}

// standIns let a squash or a rebase carry a word. Derivation passes on only the owners that are
// known, and no voucher. So each such word becomes an AI owner, whose session says which word it is.
type standIns map[string]word

func (s standIns) ownerFor(w word) record.Owner {
	session := fmt.Sprintf("stand-in %d", len(s))
	s[session] = w
	return record.Owner{Kind: record.AI, Session: session}
}

func (s standIns) wordOf(owner record.Owner) word {
	if w, ok := s[owner.Session]; ok {
		return w
	}
	return word{owner: owner, given: owner.Kind != record.Unknown}
}

// cover returns the signed and the vouched records, with a stand-in for each owner that was not observed.
func (s standIns) cover(signed [][]byte, vouches map[string]vouch) (covering [][]byte) {
	records := map[string]record.Record{}
	for commit, v := range vouches {
		records[commit], _ = record.Parse(v.record) // It parsed when the vouch was read.
	}
	observed := map[string]bool{}
	for _, note := range signed {
		parsed, _ := record.Parse(note) // So did this.
		records[parsed.Commit] = parsed
		observed[parsed.Commit] = true
	}
	for _, commit := range slices.Sorted(maps.Keys(records)) {
		for _, file := range records[commit].Files {
			for i, span := range file.Added {
				v, vouched := vouches[commit]
				switch {
				case observed[commit] && span.Kind != record.Unknown:
				case !vouched, observed[commit] && v.owner.Kind == record.Unknown:
					file.Added[i].Owner = s.ownerFor(word{owner: span.Owner, given: true})
				default:
					file.Added[i].Owner = s.ownerFor(word{owner: v.owner, given: true, voucher: v.signer})
				}
			}
		}
		if encoded, err := records[commit].Encode(); err == nil {
			covering = append(covering, encoded)
		}
	}
	return covering
}

// trustRebased fills g.rebased, which only vouches need.
func (g *gate) trustRebased(signed [][]byte) error {
	if len(g.vouches) == 0 {
		return nil
	}
	firstHand := slices.DeleteFunc(slices.Clone(signed), func(note []byte) bool {
		parsed, _ := record.Parse(note) // It parsed when its signature was checked.
		_, vouched := g.vouches[parsed.Commit]
		return !vouched && parsed.HasUnrecorded()
	})
	return g.rebased.Trust(g.standIns.cover(firstHand, g.vouches))
}

// recordIn returns a commit as a repository sees it.
func recordIn(ctx context.Context, repo *attribution.Repository, id string) (found attribution.Commit, err error) {
	err = repo.Walk(ctx, []string{id + "^!"}, func(commit attribution.Commit) error {
		found = commit
		return nil
	})
	return found, err
}

// addedLines says whose word stands for each line that a commit adds. What was observed and signed comes first.
func (g *gate) addedLines(ctx context.Context, commit attribution.Commit) ([]run, error) {
	var covered, rebased, local attribution.Commit
	if hasUnknown(commit.Record) {
		var err error
		covered, err = recordIn(ctx, g.covered, commit.ID)
		if err == nil && len(g.vouches) > 0 {
			local, err = recordIn(ctx, g.notes, commit.ID)
		}
		if err == nil && len(g.vouches) > 0 {
			rebased, err = recordIn(ctx, g.rebased, commit.ID)
		}
		if err != nil {
			return nil, err
		}
		if local.Basis != attribution.Recorded && local.Basis != attribution.Derived {
			local = attribution.Commit{} // What was only inferred has no say here.
		}
	}
	var runs []run
	for _, file := range commit.Record.Files {
		coveredFile, _ := covered.Record.File(file.Path)
		rebasedFile, _ := rebased.Record.File(file.Path)
		localFile, _ := local.Record.File(file.Path)
		for _, span := range file.Added {
			for line := span.Start; line <= span.End; line++ {
				said := word{owner: span.Owner, given: true}
				if span.Kind == record.Unknown {
					said = g.wordOn(coveredFile, localFile, line)
				}
				said = g.orEarlierVouch(said, rebasedFile, localFile, line)
				if line == span.Start || runs[len(runs)-1].word != said {
					runs = append(runs, run{path: file.Path, start: line, word: said})
				}
			}
		}
	}
	return append(runs, g.hiddenFiles(commit)...), nil
}

// wordOn settles a line that no signed record gives an owner.
func (g *gate) wordOn(covered, local record.File, line int) word {
	owner, added := covered.OwnerAt(line)
	if !added {
		return word{owner: record.ReasonNoRecord.Owner()}
	}
	said := g.standIns.wordOf(owner)
	// A vouch cannot overrule a record, even one that nobody signed.
	if seen, _ := local.OwnerAt(line); said.voucher != "" && seen.Kind == record.AI && seen.Session != attribution.VouchedSession {
		said.owner = seen
	}
	return said
}

// orEarlierVouch gives a line that a record took over from a commit with none the vouch for that commit, if there is one.
func (g *gate) orEarlierVouch(said word, rebased, local record.File, line int) word {
	if said.voucher != "" || !said.owner.Unrecorded() {
		return said
	}
	earlier := g.wordOn(rebased, local, line)
	if earlier.voucher == "" {
		return said
	}
	return earlier
}

// hiddenFiles lists the excluded files that may hide lines from the gate.
func (g *gate) hiddenFiles(commit attribution.Commit) (runs []run) {
	said := word{owner: record.ReasonExcluded.Owner(), given: g.signatures.signers[commit.ID] != nil}
	if v, ok := g.vouches[commit.ID]; ok {
		said = word{owner: v.owner, given: true, voucher: v.signer}
	}
	for _, left := range commit.Record.LeftOut {
		if left.Reason == record.Missing || (left.Reason == record.Generated && g.attributesChanged) {
			runs = append(runs, run{path: left.Path, hidden: left.Reason, word: said})
		}
	}
	return runs
}

// movedLines lists the lines that a commit moves into a guarded file from one that is not guarded.
func (g *gate) movedLines(ctx context.Context, commit attribution.Commit, guarded paths) ([]run, error) {
	var runs []run
	for _, file := range commit.Record.Files {
		moved := slices.DeleteFunc(slices.Clone(file.Kept), func(kept record.Kept) bool { return guarded.hold(kept.Source.Path) })
		if len(moved) == 0 || !guarded.hold(file.Path) {
			continue
		}
		for _, repo := range []*attribution.Repository{g.trusted, g.covered} {
			blame, err := repo.Blame(ctx, commit.ID, file.Path)
			if err != nil {
				return nil, err
			}
			if len(blame.Missing) > 0 {
				return nil, fmt.Errorf("%w: %s", blame.Missing[0], wholeHistoryHint)
			}
			for _, r := range blame.Ranges {
				i := slices.IndexFunc(moved, func(kept record.Kept) bool { return r.Start <= kept.End && kept.Start <= r.End })
				// The second pass sees every line. The first adds the AI lines that another record leaves unknown.
				if i >= 0 && (repo == g.covered || r.Kind == record.AI) {
					runs = append(runs, run{path: file.Path, start: max(r.Start, moved[i].Start), word: g.standIns.wordOf(r.Owner)})
				}
			}
		}
	}
	return runs, nil
}

func hasUnknown(r record.Record) bool {
	return slices.ContainsFunc(r.Files, func(file record.File) bool {
		return slices.ContainsFunc(file.Added, func(span record.Span) bool { return span.Kind == record.Unknown })
	})
}
