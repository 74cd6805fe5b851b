package journal

import "time"

// Content names one version of a file. It is "" for a file that does not
// exist, a hash from [Journal.Save], "git:" and a blob id for content that
// git already holds, or [Unread].
type Content string

// Unread stands for a binary, oversized or unreadable file.
const Unread Content = "unread"

// GitBlob names the content of a blob.
func GitBlob(id string) Content { return Content("git:" + id) }

// Claim says which of a change's new lines are the call's.
type Claim string

// The claims.
const (
	// ClaimAll gives the call every line that changed.
	ClaimAll Claim = "all"
	// ClaimInput gives the call only the added lines that Change.Wrote holds,
	// and the removed lines that Change.Replaced holds. The rest is a person's.
	ClaimInput Claim = "input"
	// ClaimTraced gives the call the lines whose text can be traced to
	// Fact.Sources. It may have written the others too, so they are unknown.
	ClaimTraced Claim = "traced"
	// ClaimOnlyTraced is ClaimTraced for a call that, by all signs, was not
	// running when the file was saved. Lines that cannot be traced are a person's.
	ClaimOnlyTraced Claim = "only-traced"
	// ClaimDoubt makes the lines that changed unknown.
	ClaimDoubt Claim = "doubt"
	// ClaimNone marks content that was only moved, or brought in by git: its lines keep their owners.
	ClaimNone Claim = "none"
)

// Fact says that one call of one session turned some contents into others.
// A call that commits on its way, or runs in the background, can have several.
type Fact struct {
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	Agent   string    `json:"agent"`
	Model   string    `json:"model,omitempty"`
	Call    string    `json:"call,omitempty"`
	Tool    string    `json:"tool,omitempty"`
	// Root is the working tree. Linked worktrees share one journal.
	Root    string   `json:"root"`
	Changes []Change `json:"changes"`
	// Compared marks changes that were found by comparing the whole working
	// tree. A file call that ran meanwhile may claim its own lines again.
	Compared bool `json:"compared,omitempty"`
	// Brought lists the commits, stashes included, from which git may have
	// brought lines in while the call ran. Those lines are never the call's.
	Brought []string `json:"brought,omitempty"`
	// AtHand lists commits from which git may have brought lines in unseen, as
	// inside a script. Lines that they hold are in doubt. Only older versions write it.
	AtHand []string `json:"at_hand,omitempty"`
	// Made lists the commits that the call made. They may hold versions between Before and After.
	Made []string `json:"made,omitempty"`
	// Sources is the model's text, for [ClaimTraced].
	Sources []Source `json:"sources,omitempty"`
	// Open marks a call whose end was not seen.
	Open bool `json:"open,omitempty"`
	// Refused marks a call that was refused or else interrupted. It makes no line AI.
	Refused bool `json:"refused,omitempty"`
}

// SourceKind says how a call came by a text.
type SourceKind string

// The kinds of source.
const (
	// SourceInput is text that the call was given.
	SourceInput SourceKind = "input"
	// SourceScript is a command, or a script that it runs. What it writes stands in its strings.
	SourceScript SourceKind = "script"
	// SourceDraft is a file that the session wrote, and that the call may have read.
	SourceDraft SourceKind = "draft"
)

// Source is a text to which a call's lines can be traced.
type Source struct {
	Kind    SourceKind `json:"kind"`
	Content Content    `json:"content,omitempty"`
	// Path stands in for Content, for a file of the checkout: only the lines that the session wrote in it count.
	Path string `json:"path,omitempty"`
}

// Change is what happened to one file.
type Change struct {
	// Path is relative to the root, with forward slashes.
	Path string `json:"path"`
	// From is the path that Before belongs to, after a move or a copy.
	From   string  `json:"from,omitempty"`
	Before Content `json:"before,omitempty"`
	After  Content `json:"after,omitempty"`
	Claim  Claim   `json:"claim"`
	// Wrote and Replaced are the new and old text of the call's input, for [ClaimInput].
	Wrote    Content `json:"wrote,omitempty"`
	Replaced Content `json:"replaced,omitempty"`
	// Target is set when the command itself says that it writes this file.
	Target bool `json:"target,omitempty"`
	// Late marks a change that the facts of other calls have overtaken. After is not the file's latest version.
	Late bool `json:"late,omitempty"`
}
