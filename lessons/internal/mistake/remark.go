package mistake

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// opening is what a correction starts with, before it says anything.
	opening = lazy(`(?i)^(?:(?:no+|nope|nah|wait|stop|wrong|actually|hmm+|ugh+|argh+|hey|again|remember|note|btw|fyi|ok(?:ay)?|please)\s*[,.!:;–—-]+\s*|` +
		`(?:please|pls|plz|actually|nope|btw|fyi|(?:can|could) you|i (?:told|asked) you to|i said|remember to)\s+)+`)
	objects = lazy(`(?i)^\W*(?:no|nope|nah|stop|wait|wrong|ugh|again|don'?t|do not|never|not that|actually|use|avoid|always|` +
		`(?:please|pls|plz) (?:don'?t|do not|use|avoid|stop)|i (?:told you|said)|you (?:should|need to|have to|must)|why (?:are|did|do) you)\b`)
	// passing words make a remark hold only for the moment.
	passing = lazy(`(?i)\b(?:for now|yet|this time|right now|later|hold on|one sec|let me|let'?s|i'll|i will|i'm going to|already|never ?mind|first|go ahead)\b|^(?:now|then|next|also|try)\b`)
	// question is a real one. "can you use pnpm?" and "why are you using npm?" are not.
	question = lazy(`(?i)(?:^|, )(?:is|are|does|do (?:we|you|i)|did|should|would|what|where|which|how|when|who)\b[^.!]*\?`)
	forbids  = lazy(`(?i)(?:^|[.,;:!-] )(?:don'?t|do not|never|stop)\b|\b(?:not allowed|off limits|only (?:runs?|in|from|via|through)|go(?:es)? through|` +
		`dangerous|drops|(?:wipe|destroy|erase|overwrite|lose)s?|prod|production)\b`)
	// aboutWork words tell a rule for the agent from a requirement of the product, such as "never show a price of zero".
	aboutWork = lazy(`(?i)\b(?:commit|branch|push|merg|rebas|test|lint|format|comment|docstring|import|dependenc|package|librar|migration|code|file|` +
		`script|command|emoji|english|spell|indent|quote|semicolon|style|convention|naming|deploy|install|review)\w*|\b(?:prs?|pull requests?|docs|types?|tabs|ask|write|edit|run)\b|(?:^|\s)\.\w`)
	// keepsOff is a reason that holds for any change to a file.
	keepsOff = lazy(`(?i)generated|vendored|by hand|manually|read.only|off limits|\b(?:don'?t|do not|never|stop) (?:ever )?(?:edit|touch|modif|chang)\w*(?: (?:this|that|the|these|those))?(?: \w*files?\b|\s*[,.;!]|$| \S+[./]\w)`)
	// bannedStep is a step of git or of a release, forbidden as such. "don't commit that" is about one file.
	bannedStep = lazy(`(?i)\b(?:don'?t|(?:do|must|should) not|never|stop|no) (?:ever )?(?:force.)?(push|commit|amend|rebase|merge|squash|stash|reset|deploy|publish)(?:t?ing)?` +
		`(?:\s*[,.;!]|$| (?:without|unless|until|to|on|directly|anything|yourself|for me|and|or|commits)\b)`)
)

// remark is what a person said about a call.
type remark struct {
	Rule
	// words are as they were typed, and said lacks their opening.
	words, said string
}

func readRemark(words string) remark {
	words = strings.ReplaceAll(oneLine(words), "’", "'")
	// An agent may put quotes round a prompt from its command line.
	if len(words) > 1 && strings.Count(words, `"`) == 2 && words[0] == '"' && words[len(words)-1] == '"' {
		words = strings.Trim(words, `" `)
	}
	said := opening().ReplaceAllString(words, "")
	return remark{Rule: ReadRule(said), words: words, said: said}
}

// mayLast reports whether a remark could be a rule at all.
func (r remark) mayLast() bool {
	// A longer message is a new task.
	const longest = 400
	if len(strings.Fields(r.words)) < 2 || r.said == "" || len(r.words) > longest || question().MatchString(r.said) {
		return false
	}
	return r.Standing || !passing().MatchString(r.words)
}

// isObjection reports whether the words alone show a correction.
func (r remark) isObjection() bool {
	namesBoth := r.Avoid != "" && r.Prefer != ""
	return objects().MatchString(r.words) || forbids().MatchString(r.said) || r.Standing || namesBoth
}

// isWorkRule reports whether a remark tells the agent how to work from now on.
func (r remark) isWorkRule() bool {
	return r.Standing && (saysItsReach(r.said) || aboutWork().MatchString(r.said) || IsProgram(r.Prefer) || r.Avoid != "")
}

func (r remark) names(word string) bool { return holdsWord(r.words, word) }

// holdsWord ignores case.
func holdsWord(text, word string) bool {
	holds, _ := regexp.MatchString(`(?i)(?:^|[^\w-])`+regexp.QuoteMeta(word)+`(?:$|[^\w-])`, text) // only invalid UTF-8 does not compile
	return holds
}

// sentence gives a text a capital and a full stop.
func sentence(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	word := strings.Fields(s)[0]
	if !IsProgram(word) && !strings.ContainsAny(word, "._/") {
		s = string(unicode.ToUpper(first)) + s[size:]
	}
	return strings.TrimRight(s, ".!? ") + "."
}

var (
	// sentenceEnd leaves the dot of "git add ." alone.
	sentenceEnd = lazy(`\b[.!?]+ `)
	prohibition = lazy(`(?i)^(?:don'?t|do not|never|stop)\b`)
)

// gist returns the sentence that forbids something, or else the first, without its full stop.
func gist(s string) string {
	sentences := slices.DeleteFunc(sentenceEnd().Split(s, -1), func(part string) bool { return part == "" })
	if len(sentences) == 0 {
		return s
	}
	chosen := max(0, slices.IndexFunc(sentences, prohibition().MatchString))
	return strings.TrimSuffix(sentence(sentences[chosen]), ".")
}
