package stats

import "maps"

// Join adds the history of another repository, whose name is put before its paths. The result has no Blames.
func (h *History) Join(name string, other *History) {
	for _, row := range other.Rows {
		row.Commit += len(h.Commits)
		row.Path = name + ":" + row.Path
		h.Rows = append(h.Rows, row)
	}
	h.Commits = append(h.Commits, other.Commits...)
	for _, file := range other.LeftOut {
		file.Path = name + ":" + file.Path
		h.LeftOut = append(h.LeftOut, file)
	}
	if h.Usage == nil {
		h.Usage = map[string]Usage{}
		h.Generated = map[string]int{}
	}
	maps.Copy(h.Usage, other.Usage)
	for session, lines := range other.Generated {
		h.Generated[session] += lines
	}
}
