package session

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/prices"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	cacheFile    = "summaries.json"
	cacheVersion = 1
)

// cache keeps redacted summaries between runs. Losing it costs only time.
type cache struct {
	Version int               `json:"version"`
	Entries map[string]cached `json:"sessions"`

	w         workspace.Workspace
	rules     string
	prices    prices.Table
	badPrices error
	changed   bool
}

type cached struct {
	Key     string  `json:"key"`
	Summary Summary `json:"summary"`
}

// openCache takes a name for the rules of redaction.
func openCache(w workspace.Workspace, rules string) *cache {
	c := &cache{w: w, rules: rules}
	if w.Dir == "" || workspace.ReadJSON(w.Private(cacheFile), cacheVersion, c) != nil || c.Entries == nil {
		c.Version = cacheVersion
		c.Entries = map[string]cached{}
	}
	c.prices, c.badPrices = prices.Load(w.Env) // With a bad override, the sessions get the built-in prices too.
	return c
}

// key covers all that a summary depends on: its files, the rules of redaction and its models' prices.
func (c *cache) key(state string, summary Summary) string {
	text := fmt.Appendln(nil, state, c.rules, "unpriced")
	for _, model := range summary.Model.Used {
		cost, _ := c.prices.Cost(model, agent.Tokens{Input: 1009, Output: 2003, CacheRead: 3001, CacheWrite: 4001, CacheWrite1h: 5003})
		text = fmt.Appendln(text, cost)
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

func (c *cache) get(id, state string) (Summary, bool) {
	entry, ok := c.Entries[id]
	return entry.Summary, ok && entry.Key == c.key(state, entry.Summary)
}

func (c *cache) put(id, state string, summary Summary) {
	c.Entries[id] = cached{c.key(state, summary), summary}
	c.changed = true
}

func (c *cache) keepOnly(sortedIDs []string) {
	maps.DeleteFunc(c.Entries, func(id string, _ cached) bool {
		_, kept := slices.BinarySearch(sortedIDs, id)
		c.changed = c.changed || !kept
		return !kept
	})
}

// save writes nothing into a repository that has no trace directory.
func (c *cache) save() {
	if _, err := os.Stat(c.w.Dir); err == nil && c.changed {
		c.changed = workspace.WriteJSON(c.w.Private(cacheFile), c) != nil
	}
}

func (r *Reader) warnOfPrices() {
	if err := r.cache().badPrices; err != nil {
		r.warn("%v: the built-in prices are used", err)
	}
}

// DropSummaries removes the cache of summaries, which holds the first prompt of sessions that may be gone.
func DropSummaries(w workspace.Workspace) error { return os.RemoveAll(w.Private(cacheFile)) }
