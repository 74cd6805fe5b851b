package modeltext

import (
	"slices"
	"strings"
)

// segment is a stretch of a script. Data is what the script may write: a string or a here-document. The rest is code.
type segment struct {
	text string
	data bool
}

// scanner finds the data in a script of any common language. A mistake of its makes code of data
// or data of code, and either way a line must still stand in the script to be traced.
type scanner struct {
	rest     string
	line     string // the code of the current line so far
	printing bool   // the code is the bare arguments of echo or the like
	heredoc  string // the tag of a here-document that starts on the next line
	segments []segment
}

func scan(script string) []segment {
	s := scanner{rest: script}
	for s.rest != "" {
		s.next()
	}
	return s.segments
}

func (s *scanner) take(n int, data bool) {
	n = min(n, len(s.rest))
	s.segments = append(s.segments, segment{s.rest[:n], data})
	if !data && len(s.line) < maxCodeLine {
		s.line += s.rest[:n]
	}
	s.rest = s.rest[n:]
}

const maxCodeLine = 1 << 10

func (s *scanner) next() {
	startsWord := s.line == "" || strings.HasSuffix(s.line, " ") || strings.HasSuffix(s.line, "\t")
	isComment := strings.HasPrefix(s.rest, "#") || strings.HasPrefix(s.rest, "// ")
	switch first := s.rest[0]; {
	case first == '\n':
		s.endLine()
	case isComment && startsWord && !s.printing:
		comment, _, _ := strings.Cut(s.rest, "\n")
		s.rest = s.rest[len(comment):]
	case strings.HasPrefix(s.rest, `"""`), strings.HasPrefix(s.rest, `'''`):
		s.quoted(s.rest[:3])
	case first == '"', first == '\'', first == '`':
		s.quoted(s.rest[:1])
	case strings.HasPrefix(s.rest, "<<"):
		s.openHeredoc()
	case strings.IndexByte(";|&>", first) >= 0:
		s.printing = false
		s.take(1, false)
	case first == '\\':
		s.take(2, s.printing)
	case s.printing:
		s.take(1+indexOrEnd(s.rest[1:], "\n\"'`;|&><"), true)
	case first == ' ' || first == '\t':
		s.take(1, false)
	default:
		word := s.rest[:1+indexOrEnd(s.rest[1:], " \t\n\"'`;|&><\\")]
		s.take(len(word), false)
		s.printing = slices.Contains([]string{"echo", "printf", "sed", "gsed", "rm"}, strings.TrimLeft(word, "@("))
	}
}

func indexOrEnd(text, chars string) int {
	if i := strings.IndexAny(text, chars); i >= 0 {
		return i
	}
	return len(text)
}

func (s *scanner) quoted(quote string) {
	s.take(len(quote), false)
	end := 0
	for end < len(s.rest) && !strings.HasPrefix(s.rest[end:], quote) {
		if s.rest[end] == '\\' {
			end++
		}
		end++
	}
	// The string after -c or -e is a script of its own.
	option := strings.TrimSpace(strings.TrimSuffix(s.line, quote))
	isScript := namesInterpreter(s.line) && (strings.HasSuffix(option, " -c") || strings.HasSuffix(option, " -e"))
	if onlyReads(lastCommand(s.line)) {
		s.rest = s.rest[min(end, len(s.rest)):]
	} else {
		s.body(end, isScript)
	}
	s.take(len(quote), false)
}

func (s *scanner) body(n int, isScript bool) {
	if !isScript {
		s.take(n, true)
		return
	}
	n = min(n, len(s.rest))
	s.segments = append(s.segments, scan(strings.ReplaceAll(s.rest[:n], `\"`, `"`))...)
	s.rest = s.rest[n:]
}

func (s *scanner) openHeredoc() {
	tag := strings.TrimLeft(s.rest[2:], `-~ '"\`)
	tag = tag[:indexOrEnd(tag, " \t\r\n'\";|&<>)")]
	neverEnds := !strings.Contains(s.rest, "\n"+tag) && !strings.Contains(s.rest, "\t"+tag)
	if tag == "" || neverEnds {
		s.take(2, false)
		return
	}
	s.heredoc = tag
	opener := strings.Index(s.rest, tag) + len(tag)
	if strings.ContainsAny(s.rest[:opener], `'"`) {
		opener++
	}
	s.take(opener, false)
}

func (s *scanner) endLine() {
	// Only the command that reads the here-document counts, not one before it on the line.
	reader, _, _ := strings.Cut(s.line, "<<")
	isScript := namesInterpreter(lastCommand(reader))
	s.take(1, false)
	if s.heredoc != "" {
		end := 0
		for line := range strings.Lines(s.rest) {
			if strings.TrimSpace(line) == s.heredoc {
				break
			}
			end += len(line)
		}
		s.body(end, isScript)
	}
	s.line = ""
	s.printing = false
	s.heredoc = ""
}

func lastCommand(line string) string { return line[strings.LastIndexAny(line, ";&|")+1:] }

func namesInterpreter(code string) bool {
	return slices.ContainsFunc(strings.Fields(code), func(word string) bool {
		name := strings.TrimRight(word[strings.LastIndexByte(word, '/')+1:], "0123456789.")
		return slices.Contains([]string{"python", "node", "ruby", "php", "bash", "sh", "zsh", "deno", "bun"}, name)
	})
}
