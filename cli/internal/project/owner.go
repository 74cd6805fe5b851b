package project

import (
	"cmp"

	"github.com/trace/trace/attribution"
)

// DescribeOwner says who owns some lines, and on what grounds.
func DescribeOwner(r attribution.Range) string {
	text := string(r.Kind)
	switch {
	case r.Kind == attribution.Human && Caveat(r) == "":
		text += ": recording was on, and no agent wrote this line"
	case r.Kind == attribution.Unknown:
		text += ", because " + r.Reason.Text()
	}
	if basis := DescribeBasis(r); basis != "" {
		text += " (" + basis + ")"
	}
	return text
}

// DescribeBasis says where an owner comes from, unless that is the commit's own record.
func DescribeBasis(r attribution.Range) string {
	switch {
	case r.Basis == attribution.Replayed:
		return "replayed from an old transcript, not observed"
	case r.Basis == attribution.Imported:
		return "imported from another tool's notes, not observed"
	case r.Basis == attribution.Vouched:
		return "vouched for by " + cmp.Or(r.Signer, "a person") + ", not observed"
	case r.Declared != "":
		return "the commit declares " + r.Declared + " as its author"
	case r.Derived:
		return "recognised in the record of another commit"
	}
	return ""
}

// Caveat is the word or two that a gutter adds to an owner that was not observed, or "".
func Caveat(r attribution.Range) string {
	switch {
	case r.Basis == attribution.Vouched:
		return " (vouched by " + cmp.Or(r.Signer, "a person") + ")"
	case r.Basis == attribution.Replayed || r.Basis == attribution.Imported:
		return " (" + string(r.Basis) + ")"
	case r.Declared != "":
		return " (declared " + r.Declared + ")"
	}
	return ""
}

// DescribeSuspect names the call that may have written unknown lines, or gives "".
func DescribeSuspect(r attribution.Range) string {
	suspect, possible := r.PossibleAI()
	if !possible || r.Kind != attribution.Unknown {
		return ""
	}
	text := cmp.Or(suspect.Agent, "an agent")
	if suspect.Session != "" {
		text += ", session " + suspect.Session
	}
	if suspect.Call != "" {
		text += ", call " + suspect.Call
	}
	return text
}

// Fact is a labelled value.
type Fact struct{ Label, Value string }

// Facts lists what the records say of a line. A value may be "".
func (e Explanation) Facts() []Fact {
	facts := []Fact{{"Owner", DescribeOwner(e.Range)}}
	if e.Kind == attribution.Unknown {
		facts = append(facts, Fact{"Suspect", DescribeSuspect(e.Range)}, Fact{"Remedy", e.Reason.Remedy()})
	}
	return append(facts, Fact{"Commit", e.CommitTitle}, Fact{"Agent", e.Agent}, Fact{"Model", e.Model}, Fact{"Session", e.Session})
}
