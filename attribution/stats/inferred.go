package stats

import (
	"slices"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
)

// Unobserved counts the added lines of which something is said that no hook saw.
type Unobserved struct {
	// Replayed and Imported lines are a part of the AI's.
	Replayed int `json:"replayed_lines_added"`
	Imported int `json:"imported_lines_added"`
	// Vouched lines count for the owner that was vouched for.
	Vouched int `json:"vouched_lines_added"`
	// Declared lines are a part of the unknown ones: an agent is their commit's author.
	Declared int `json:"declared_lines_added"`
}

func (u *Unobserved) add(other Unobserved) {
	u.Replayed += other.Replayed
	u.Imported += other.Imported
	u.Vouched += other.Vouched
	u.Declared += other.Declared
}

// Known is the number of added lines whose owner is known.
func (g Group) Known() int { return g.AIAdded + g.HumanAdded }

// addedSpans returns the lines that a commit added to a file, with the inferred owners in place.
func addedSpans(commit attribution.Commit, file record.File) []attribution.Inference {
	spans := make([]attribution.Inference, 0, len(file.Added))
	inferred := slices.DeleteFunc(slices.Clone(commit.Inferred), func(i attribution.Inference) bool { return i.Path != file.Path })
	for _, span := range file.Added {
		for _, inference := range inferred {
			inference.Start = max(inference.Start, span.Start)
			inference.End = min(inference.End, span.End)
			if inference.Start > inference.End {
				continue
			}
			if inference.Start > span.Start {
				spans = append(spans, attribution.Inference{Span: record.Span{Start: span.Start, End: inference.Start - 1, Owner: span.Owner}})
			}
			spans = append(spans, inference)
			span.Start = inference.End + 1
		}
		if span.Len() > 0 {
			spans = append(spans, attribution.Inference{Span: span})
		}
	}
	return spans
}

// countBasis notes on what grounds a row has some added lines.
func (r *Row) countBasis(commit attribution.Commit, span attribution.Inference) {
	switch {
	case span.Basis == attribution.Replayed:
		r.Replayed += span.Len()
	case span.Basis == attribution.Imported:
		r.Imported += span.Len()
	case span.Basis == attribution.Vouched:
		r.Vouched += span.Len()
	case span.Kind == record.Unknown && commit.Declared != "":
		r.Declared += span.Len()
	}
}

// basisOf is that of the commit's record, or else of its inferred owners.
func basisOf(commit attribution.Commit) attribution.Basis {
	if commit.Basis == attribution.Unrecorded && len(commit.Inferred) > 0 {
		return commit.Inferred[0].Basis
	}
	return commit.Basis
}

// LowerBound reports whether an import leaves only a lower bound for the AI's share.
// It proves no line human, so the share of the known lines would always be all.
func (g Group) LowerBound() bool {
	return g.HumanAdded == 0 && g.UnknownAdded > 0 && g.Replayed+g.Imported > 0
}
