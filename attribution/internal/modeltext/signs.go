package modeltext

import (
	"slices"
	"strings"
)

// These signs can only keep a line from being traced: with one that is missing here, lines are unknown and never wrong.

// showsWriting reports whether a script has any sign that it writes a file. The messages of one that only tests prove nothing.
func showsWriting(script string) bool {
	lower := strings.ToLower(script)
	signs := []string{
		"write", "dump", "save", "append", "patch", "apply", "tee ", "sponge", "inplace", "in-place", "file=", "fprint", "_contents",
		"-content", "out-file", " set ", "to_csv", "to_json", "replace",
	}
	if containsAny(lower, signs...) || substitutes(lower) {
		return true
	}
	parts := strings.Split(lower, ">")
	for n := 1; n < len(parts); n++ {
		isArrow := strings.HasSuffix(parts[n-1], "=") || strings.HasSuffix(parts[n-1], "-")
		target := strings.TrimSpace(parts[n])
		if !isArrow && target != "" && target[0] != '&' && !strings.HasPrefix(target, "/dev/") {
			return true
		}
	}
	return false
}

// substitutes reports whether a script has a sign that it replaces text in place.
func substitutes(script string) bool {
	inPlace := containsAny(script, "sed ", "perl ", "awk ", "yq ", "ruby ") && containsAny(script, " -i", "i -", "i '", `i "`, "-pi", "--in-place")
	return inPlace || containsAny(script, "replace", "sub(", "sd ", "ed -s", "ex -s")
}

// onlyReads reports whether the strings of a command are patterns or messages, and so no text for a file.
func onlyReads(command string) bool {
	fields := strings.Fields(command)
	if len(fields) == 0 {
		return false
	}
	if fields[0] == "git" {
		return !slices.Contains(fields, "apply") && !slices.Contains(fields, "am") && !slices.Contains(fields, "config")
	}
	return slices.Contains([]string{"ag", "curl", "egrep", "gh", "grep", "jj", "pytest", "rg"}, fields[0])
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
