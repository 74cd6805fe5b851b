package controlplane

import (
	"math"
	"slices"

	"github.com/trace/trace/evidence"
)

const (
	// batchLimit keeps inline materials, which are in base64 twice over, within a message of 4 MiB.
	batchLimit = 2100 << 10
	// materialOverhead allows for a material's name, digest and annotations.
	materialOverhead = 2 << 10
)

type queuedSet struct {
	Upload
	*evidence.Set
}

// batch is the sets of one attestation. They share a target.
type batch struct {
	sets   []queuedSet
	extras extras
}

// extras says how many of a session's specs and skills are sent.
type extras int

const (
	allExtras extras = iota
	extrasThatFit
	noExtras
)

func (e extras) room() int64 {
	switch e {
	case allExtras:
		return math.MaxInt64
	case extrasThatFit:
		return batchLimit - inlineLimit
	}
	return 0
}

// weight is the most that a material adds to a message. A larger one is cut, left out or stored apart.
func weight(m evidence.Material) int64 { return min(m.Size, inlineLimit) + materialOverhead }

func (b batch) weight() (sum int64) {
	for _, set := range b.sets {
		for _, m := range set.Materials {
			sum += weight(m)
		}
	}
	return sum
}

func (b batch) target() Target { return b.sets[0].Target }

func (b batch) halves() []batch {
	middle := len(b.sets) / 2
	return []batch{{sets: b.sets[:middle]}, {sets: b.sets[middle:]}}
}

// batches puts each set into the first batch of its target that has room.
func batches(sets []queuedSet) []batch {
	var all []batch
	for _, set := range sets {
		alone := batch{sets: []queuedSet{set}}
		i := slices.IndexFunc(all, func(b batch) bool {
			return b.target() == set.Target && b.weight()+alone.weight() <= batchLimit
		})
		if i < 0 {
			all = append(all, alone)
		} else {
			all[i].sets = append(all[i].sets, set)
		}
	}
	return all
}
