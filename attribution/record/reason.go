package record

import "cmp"

// Reason says why a line is [Unknown].
type Reason string

// The reasons. A record from a later release may hold others.
const (
	ReasonNoRecord        Reason = "no-record"
	ReasonBeforeInit      Reason = "before-init"
	ReasonDuringCall      Reason = "during-call"
	ReasonOpenCall        Reason = "open-call"
	ReasonOverLimit       Reason = "over-limit"
	ReasonUnrecordedAgent Reason = "unrecorded-agent"
	ReasonDisabled        Reason = "disabled"
	ReasonMoved           Reason = "moved"
	ReasonRewritten       Reason = "rewritten"
	ReasonFromGit         Reason = "from-git"
	ReasonDamaged         Reason = "damaged"
	ReasonMissingHistory  Reason = "missing-history"
	ReasonExcluded        Reason = "excluded"
	ReasonNotStated       Reason = "not-stated"
)

// Suspect is a recorded call that may have written an [Unknown] line. It is no proof of anything.
// Where several calls may have, the names that they do not share are empty.
type Suspect struct {
	Session string `json:"session,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Model   string `json:"model,omitempty"`
	Call    string `json:"call,omitempty"`
}

// Owner returns the unknown owner that has this reason and no suspect.
func (r Reason) Owner() Owner { return Owner{Kind: Unknown, Reason: r} }

// Doubted returns the owner of a line that o may have written, without proof. An agent's call becomes its suspect.
func (o Owner) Doubted(reason Reason) Owner {
	doubted := Owner{Kind: Unknown, Reason: reason, Suspect: o.Suspect}
	if o.Kind == AI {
		doubted.Suspect = Suspect{Session: o.Session, Agent: o.Agent, Model: o.Model, Call: o.Call}
	}
	return doubted
}

// PossibleAI returns the call that wrote a line or may have written it, as an [AI] owner.
func (o Owner) PossibleAI() (Owner, bool) {
	if o.Kind == AI {
		return o, true
	}
	s := o.Suspect
	if s == (Suspect{}) {
		return Owner{}, false
	}
	return Owner{Kind: AI, Session: s.Session, Agent: s.Agent, Model: s.Model, Call: s.Call}, true
}

// Text says the reason in plain words, as a clause that can follow "because".
func (r Reason) Text() string {
	text, _ := r.words()
	return text
}

// Remedy says how to have fewer such lines, or is "" where nothing can be done.
func (r Reason) Remedy() string {
	_, remedy := r.words()
	return remedy
}

func (r Reason) words() (text, remedy string) {
	switch cmp.Or(r, ReasonNotStated) {
	case ReasonNoRecord:
		return "the commit has no record here", "trace sync fetches teammates' records, and trace import reads old transcripts"
	case ReasonBeforeInit:
		return "the text was written before recording began", "trace import reads old transcripts"
	case ReasonDuringCall:
		return "the file changed while an agent's call ran, and the call does not hold the text", "mark generated and vendored files linguist-generated in .gitattributes"
	case ReasonOpenCall:
		return "the file changed while an agent's call was interrupted, unfinished or in the background", ""
	case ReasonOverLimit:
		return "a call changed more than Trace compares at once", "put build output and data folders in .gitignore"
	case ReasonUnrecordedAgent:
		return "an agent was at work that Trace did not record", "trace doctor checks each agent's hooks"
	case ReasonDisabled:
		return "recording was switched off", "unset TRACE_DISABLE"
	case ReasonMoved:
		return "the text may have been moved, copied or put back, which cannot be told from writing it", ""
	case ReasonRewritten:
		return "a formatter, a git hook or a filter may have written the text", ""
	case ReasonFromGit:
		return "git may have brought the text in from another commit", "run trace sync before you rebase or pick a teammate's commits"
	case ReasonDamaged:
		return "a record or a part of the journal cannot be read", "trace doctor says which"
	case ReasonMissingHistory:
		return "this clone lacks a part of the history", "fetch it without --depth or --filter"
	case ReasonExcluded:
		return "the file is binary, oversized, generated or a lockfile", ""
	case ReasonNotStated:
		return "the record gives no owner, and does not say why", ""
	}
	return "the record gives a reason that this release does not know", "upgrade Trace"
}
