package objects

import (
	"context"
	"hash/crc32"
	"maps"

	"github.com/trace/trace/attribution/internal/background"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// Difference has the lines of both versions of a file, without most of those that they share. A version that is not text has none.
type Difference struct {
	Old, New lines.Text
	Missing  bool
}

// Differences is for files that are not likely to be needed whole. Of many, another core reads half.
func (s *Store) Differences(ctx context.Context, changes []Change) map[Change]Difference {
	s.PrefetchBlobs(ctx, changes)
	own, spare := s.shareOut(changes)
	all := map[Change]Difference{}
	if len(spare) > 0 {
		fromSpare := background.Start(func() map[Change]Difference { return s.git.sparePacks.differences(ctx, spare) })
		s.addDifferences(ctx, all, own)
		maps.Copy(all, fromSpare())
	}
	s.addDifferences(ctx, all, changes)
	return all
}

// shareOut always gives a file to the same reader, since its versions are deltas of each other.
func (s *Store) shareOut(changes []Change) (own, spare []Change) {
	const worthACore = 8
	if len(changes) < worthACore || s.git == nil || !s.git.readsFiles() {
		return changes, nil
	}
	for _, change := range changes {
		if crc32.ChecksumIEEE([]byte(change.Path))%2 == 0 {
			spare = append(spare, change)
		} else {
			own = append(own, change)
		}
	}
	return own, spare
}

// addDifferences reads those of some changes that are not there yet.
func (s *Store) addDifferences(ctx context.Context, all map[Change]Difference, changes []Change) {
	for _, change := range changes {
		if _, known := all[change]; known {
			continue
		}
		oldData, hasOld := s.dataOf(ctx, &s.rooms[0], change.Old)
		newData, hasNew := s.dataOf(ctx, &s.rooms[1], change.New)
		old, new := differing(oldData, newData)
		all[change] = Difference{Old: old, New: new, Missing: !hasOld || !hasNew}
	}
}

func (s *Store) dataOf(ctx context.Context, room *[]byte, blob string) ([]byte, bool) {
	data, excluded, err := s.textIn(ctx, room, blob)
	return data, err == nil && excluded != record.Missing
}

// differences leaves out the changes whose versions are not both text in a pack.
func (p *packs) differences(ctx context.Context, changes []Change) map[Change]Difference {
	var rooms [2][]byte
	all := map[Change]Difference{}
	for n := 0; n < len(changes) && ctx.Err() == nil; n++ {
		before, hasOld := p.textIn(&rooms[0], changes[n].Old)
		after, hasNew := p.textIn(&rooms[1], changes[n].New)
		if hasOld && hasNew {
			old, new := differing(before, after)
			all[changes[n]] = Difference{Old: old, New: new}
		}
	}
	return all
}
