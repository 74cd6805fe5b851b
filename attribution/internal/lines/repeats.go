package lines

import (
	"hash/fnv"
	"slices"
	"strconv"
)

// runLength is how many rows in a row are taken together where single rows repeat.
const runLength = 24

// matchRepeats matches a region in which too many lines are equal to try all pairs.
// Runs of lines that occur once on each side anchor it.
func (d *differ) matchRepeats(r region, depth int) {
	runs := differ{old: runKeys(d.old[r.oldStart:r.oldEnd]), new: runKeys(d.new[r.newStart:r.newEnd])}
	var anchors []pair
	for _, p := range rising(runs.uniquePairs(nil, region{0, len(runs.old), 0, len(runs.new)})) {
		if d.old[r.oldStart+p.old] == d.new[r.newStart+p.new] {
			anchors = append(anchors, pair{r.oldStart + p.old, r.newStart + p.new})
		}
	}
	if len(anchors) > 0 && depth < maxDepth {
		d.matchBetween(r, anchors, depth)
	} else {
		d.matchEqual(r)
	}
	mapping := d.mapping[r.newStart:r.newEnd]
	if slices.Contains(mapping, None) {
		copy(mapping, d.asDeletion(r))
	}
}

// runKeys gives each line a key that stands for the run that it starts.
func runKeys(text Text) Text {
	keys := make(Text, max(0, len(text)-runLength+1))
	hash := fnv.New64a()
	for i := range keys {
		hash.Reset()
		for _, key := range text[i : i+runLength] {
			hash.Write([]byte(key))
		}
		keys[i] = strconv.FormatUint(hash.Sum64(), 36)
	}
	return keys
}

// asDeletion returns the mapping of a region from which lines were only deleted, or else nil.
func (d *differ) asDeletion(r region) Mapping {
	var mapping Mapping
	i := r.oldStart
	for _, key := range d.new[r.newStart:r.newEnd] {
		skipped := slices.Index(d.old[i:r.oldEnd], key)
		if skipped < 0 {
			return nil
		}
		mapping = append(mapping, i+skipped)
		i += skipped + 1
	}
	return mapping
}
