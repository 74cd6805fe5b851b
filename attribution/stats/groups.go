package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
)

// Dimension is a way to group lines.
type Dimension string

// The dimensions. Under Agent, Model and Session, lines that no agent wrote form the group [NoAgent].
const (
	Author  Dimension = "author" // "Name <email>" of the commit
	Agent   Dimension = "agent"
	Model   Dimension = "model"
	Folder  Dimension = "folder" // the first folder of the path, or "."
	Week    Dimension = "week"   // the date of its Monday, in UTC
	File    Dimension = "file"
	Session Dimension = "session"
)

// The names of the groups that have none of their own.
const (
	NoAgent      = "(no agent)"
	UnknownModel = "(unknown model)"
)

// Group adds up a part of a history. A commit counts in each group that it
// changed. A session, with its generated lines and its usage, counts only in
// the group where it changed most lines, so that the groups add up to the total.
type Group struct {
	Name string `json:"name,omitempty"`

	Commits  int `json:"commits"`
	Recorded int `json:"commits_recorded"`
	// Derived commits have no record of their own, but hold lines of one: a server squashed or rebased them.
	Derived int `json:"commits_derived"`

	AIAdded        int `json:"ai_lines_added"`
	HumanAdded     int `json:"human_lines_added"`
	UnknownAdded   int `json:"unknown_lines_added"`
	AIRemoved      int `json:"ai_lines_removed"`
	HumanRemoved   int `json:"human_lines_removed"`
	UnknownRemoved int `json:"unknown_lines_removed"`
	AIAlive        int `json:"ai_lines_alive"`
	HumanAlive     int `json:"human_lines_alive"`
	UnknownAlive   int `json:"unknown_lines_alive"`
	Generated      int `json:"ai_lines_generated"`
	Unobserved
	// CommitCostUSD is the cost of the work that led to these lines. That of Usage is for whole sessions.
	CommitCostUSD float64 `json:"commit_cost_usd"`

	Sessions          int `json:"sessions"`
	SessionsWithUsage int `json:"sessions_with_usage"`
	Usage
}

// Added is the number of added lines, whoever wrote them.
func (g Group) Added() int { return g.AIAdded + g.HumanAdded + g.UnknownAdded }

// Total adds up the whole history.
func (h *History) Total() Group {
	if groups := h.By(""); len(groups) > 0 {
		return groups[0]
	}
	return Group{}
}

// By groups the history: weeks oldest first, all else by most added lines.
func (h *History) By(dimension Dimension) []Group {
	t := tally{history: h, groups: map[string]*Group{}, counted: map[membership]bool{}}
	ofCommit := h.commitNames(dimension)
	for commit, name := range ofCommit {
		t.group(name, commit)
	}
	shares := map[string]map[string]int{} // the changed lines of each session, by group
	for _, row := range h.Rows {
		name := rowName(dimension, row)
		if ofCommit != nil {
			name = ofCommit[row.Commit]
		}
		group := t.group(name, row.Commit)
		group.addLines(row)
		group.Partial = group.Partial || h.Usage[row.Owner.Session].Partial
		if session := row.Owner.Session; row.hasSession() {
			if shares[session] == nil {
				shares[session] = map[string]int{}
			}
			shares[session][name] += row.Added + row.Removed
		}
	}
	for _, session := range slices.Sorted(maps.Keys(shares)) {
		share := shares[session]
		main := slices.MaxFunc(slices.Sorted(maps.Keys(share)), func(a, b string) int { return share[a] - share[b] })
		t.groups[main].addSession(h, session)
	}
	var groups []Group
	for _, group := range t.groups {
		group.CostUSD = math.Round(group.CostUSD*1e4) / 1e4
		group.CommitCostUSD = math.Round(group.CommitCostUSD*1e4) / 1e4
		groups = append(groups, *group)
	}
	slices.SortFunc(groups, func(a, b Group) int {
		if dimension == Week {
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Or(b.Added()-a.Added(), cmp.Compare(a.Name, b.Name))
	})
	return groups
}

// commitNames returns the group of each commit, or nil for a dimension that splits commits.
func (h *History) commitNames(dimension Dimension) []string {
	if slices.Contains([]Dimension{Agent, Model, Folder, File, Session}, dimension) {
		return nil
	}
	names := make([]string, len(h.Commits))
	authors := map[string]string{} // One address is one person, under the latest name.
	for i, commit := range slices.Backward(h.Commits) {
		switch dimension {
		case Author:
			key := strings.ToLower(cmp.Or(commit.Email, commit.Author))
			if authors[key] == "" {
				authors[key] = commit.Author + " <" + commit.Email + ">"
			}
			names[i] = authors[key]
		case Week:
			day := commit.Time.UTC()
			names[i] = day.AddDate(0, 0, -(int(day.Weekday())+6)%7).Format(time.DateOnly)
		}
	}
	return names
}

func rowName(dimension Dimension, row Row) string {
	switch {
	case dimension == File:
		return row.Path
	case dimension == Folder:
		if folder, _, nested := strings.Cut(row.Path, "/"); nested {
			return folder
		}
		return "."
	case row.Owner.Kind != record.AI:
		return NoAgent
	case dimension == Agent:
		return row.Owner.Agent
	case dimension == Model:
		return cmp.Or(row.Owner.Model, UnknownModel)
	}
	return row.Owner.Session
}

type membership struct {
	group  *Group
	commit int
}

type tally struct {
	history *History
	groups  map[string]*Group
	counted map[membership]bool
}

// group returns the named group, with the commit counted in it once.
func (t tally) group(name string, commit int) *Group {
	group := t.groups[name]
	if group == nil {
		group = &Group{Name: name}
		t.groups[name] = group
	}
	if member := (membership{group, commit}); !t.counted[member] {
		t.counted[member] = true
		group.Commits++
		switch t.history.Commits[commit].Basis {
		case attribution.Recorded:
			group.Recorded++
		case attribution.Derived:
			group.Derived++
		}
	}
	return group
}

func (g *Group) addLines(row Row) {
	added := &g.UnknownAdded
	removed := &g.UnknownRemoved
	alive := &g.UnknownAlive
	switch row.Owner.Kind {
	case record.AI:
		added = &g.AIAdded
		removed = &g.AIRemoved
		alive = &g.AIAlive
	case record.Human:
		added = &g.HumanAdded
		removed = &g.HumanRemoved
		alive = &g.HumanAlive
	}
	g.add(row.Unobserved)
	g.CommitCostUSD += row.CostUSD
	*added += row.Added
	*removed += row.Removed
	*alive += row.Alive
}

func (g *Group) addSession(h *History, session string) {
	g.Sessions++
	g.Generated += h.Generated[session]
	if usage, known := h.Usage[session]; known {
		g.SessionsWithUsage++
		g.Input += usage.Input
		g.Output += usage.Output
		g.CacheRead += usage.CacheRead
		g.CacheWrite += usage.CacheWrite
		g.CostUSD += usage.CostUSD
		g.Unpriced += usage.Unpriced
	}
}
