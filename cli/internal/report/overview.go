package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/cli/internal/view"
)

// builder fills a report.
type builder struct {
	report
	clean  cleaner
	limits limits
	// rangeCalls holds, by session, the calls that changed a line of the range. It is nil when all turns are shown.
	rangeCalls map[string]map[string]bool
	// large is set once the conversations do not fit whole.
	large bool
}

func (b *builder) cut(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(b.Cuts, text) {
		b.Cuts = append(b.Cuts, text)
	}
}

// first returns as much of a list as the limit allows, and notes the cut.
func first[T any](b *builder, list []T, limit int, which string) []T {
	if len(list) <= limit {
		return list
	}
	b.cut("Only %s of %s %s. The totals count all.", view.Number(limit), view.Number(len(list)), which)
	return list[:limit]
}

// summarise adds all that a history tells by itself.
func (b *builder) summarise(history *stats.History) {
	b.Total = history.Total()
	b.Timeline = newTimeline(history)
	b.Agents = b.groups(history, stats.Agent)
	b.Models = b.groups(history, stats.Model)
	b.Authors = b.groups(history, stats.Author)
	b.Folders = b.groups(history, stats.Folder)
	b.Unknowns = first(b, history.Unknowns(), mostReasons, "reasons for unknown lines are named")
	b.LeftOutFiles = len(history.LeftOut)
	for _, left := range first(b, history.LeftOut, b.limits.leftOut, "files that count nowhere are named") {
		b.LeftOut = append(b.LeftOut, record.LeftOut{Path: b.clean.name(left.Path), Reason: b.clean.name(left.Reason)})
	}
	b.listCommits(history)
	b.listFiles(history, b.listSessions(history))
}

// groups returns the largest groups, and the rest as one.
func (b *builder) groups(history *stats.History, by stats.Dimension) []stats.Group {
	const most = 6
	groups := slices.DeleteFunc(history.By(by), func(g stats.Group) bool {
		return g.Added() == 0 || (g.Name == stats.NoAgent && (by == stats.Agent || by == stats.Model))
	})
	if len(groups) > most {
		rest := stats.Group{Name: count(len(groups)-most+1, "other")}
		for _, g := range groups[most-1:] {
			rest.AIAdded += g.AIAdded
			rest.HumanAdded += g.HumanAdded
			rest.UnknownAdded += g.UnknownAdded
			rest.CommitCostUSD += g.CommitCostUSD
			rest.Partial = rest.Partial || g.Partial
		}
		groups = append(groups[:most-1], rest)
	}
	for i := range groups {
		groups[i].Name = b.clean.name(groups[i].Name)
		if by == stats.Folder && groups[i].Name == "." {
			groups[i].Name = "(top level)"
		}
	}
	return groups
}

func addRow(g *stats.Group, row stats.Row) {
	switch row.Owner.Kind {
	case record.AI:
		g.AIAdded += row.Added
	case record.Human:
		g.HumanAdded += row.Added
	default:
		g.UnknownAdded += row.Added
	}
}

func (b *builder) listCommits(history *stats.History) {
	counts := make([]stats.Group, len(history.Commits))
	for _, row := range history.Rows {
		addRow(&counts[row.Commit], row)
	}
	basis := map[attribution.Basis]string{attribution.Recorded: "recorded", attribution.Derived: "derived", attribution.Replayed: "replayed", attribution.Imported: "imported", attribution.Vouched: "vouched"}
	newest := slices.Clone(history.Commits)
	slices.Reverse(newest)
	b.Commits = []commit{}
	for i, c := range first(b, newest, b.limits.commits, "commits are listed, the newest") {
		b.Commits = append(b.Commits, commit{
			ID: c.ID, Subject: b.clean.name(c.Subject), Author: b.clean.name(c.Author), Date: c.Time.UTC().Format(time.DateOnly),
			Basis: cmp.Or(basis[c.Basis], "not recorded"), Counts: counts[len(counts)-1-i],
		})
	}
}

// listSessions returns the index of each session that it lists.
func (b *builder) listSessions(history *stats.History) map[string]int {
	owners := map[string]record.Owner{}
	for _, row := range history.Rows {
		owners[row.Owner.Session] = row.Owner
	}
	groups := slices.DeleteFunc(history.By(stats.Session), func(g stats.Group) bool { return g.Sessions == 0 })
	index := map[string]int{}
	b.Sessions = []shownSession{}
	for i, g := range first(b, groups, b.limits.sessions, "sessions are shown, those with most lines") {
		owner := owners[g.Name]
		id := g.Name
		index[id] = i
		g.Name = ""
		b.Sessions = append(b.Sessions, shownSession{
			ID: b.clean.name(id), Agent: b.clean.name(owner.Agent), Models: b.clean.name(owner.Model), Counts: g, recordedID: id,
		})
	}
	return index
}

func (b *builder) listFiles(history *stats.History, sessionIndex map[string]int) {
	all := []file{}
	for _, blame := range history.Blames {
		f := file{gitPath: blame.Path}
		for _, r := range blame.Ranges {
			s := span{Start: r.Start, End: r.End, Owner: r.Kind, Commit: r.Commit, Session: none, Grounds: b.grounds(r)}
			switch size := r.End - r.Start + 1; r.Kind {
			case record.AI:
				f.AI += size
				s.Agent = b.clean.name(r.Agent)
				s.Model = b.clean.name(r.Model)
				s.call = r.Call
				if i, listed := sessionIndex[r.Session]; listed {
					s.Session = i
				}
			case record.Human:
				f.Human += size
			default:
				f.Unknown += size
			}
			f.Spans = append(f.Spans, s)
		}
		all = append(all, f)
		if f.AI > 0 {
			b.AIFiles++
		}
	}
	slices.SortFunc(all, func(x, y file) int { return cmp.Or(y.AI-x.AI, y.Human-x.Human, cmp.Compare(x.gitPath, y.gitPath)) })
	b.Files = first(b, all, b.limits.files, "files are listed, those with most AI lines")
	for i := range b.Files {
		b.Files[i].Path = b.clean.name(b.Files[i].gitPath)
	}
}

func (b *builder) grounds(r attribution.Range) string {
	if r.Kind == record.Unknown {
		return b.clean.name(project.DescribeOwner(r))
	}
	return b.clean.name(project.DescribeBasis(r))
}

// addSource adds the files' text, for as long as there is room.
func (b *builder) addSource(read func(path string) ([]byte, error)) error {
	const spanSize = 150 // about what one takes in the page
	room := b.limits.allSource
	for i := range b.Files {
		f := &b.Files[i]
		if room <= 0 {
			f.Spans = nil
			f.Cut = "This file's text was left out to keep the report small. trace blame shows it."
			b.cut("The text of the files with fewest AI lines is left out.")
			continue
		}
		content, err := read(f.gitPath)
		if err != nil {
			return err
		}
		f.Lines = b.clean.lines(content, b.limits.lineSize)
		if most := b.limits.fileLines; len(f.Lines) > most {
			f.Cut = fmt.Sprintf("Only the first %s of %s are shown. trace blame shows all.", view.Number(most), count(len(f.Lines), "line"))
			f.Lines = f.Lines[:most]
			f.Spans = slices.DeleteFunc(f.Spans, func(s span) bool { return s.Start > most })
			b.cut("Long files end after %s.", count(most, "line"))
		}
		room -= len(f.Spans) * spanSize
		for _, line := range f.Lines {
			room -= len(line) + len(`"",`)
		}
	}
	return nil
}

// mostReasons is more than there are. A record may make up others.
const mostReasons = 20
