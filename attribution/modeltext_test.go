package attribution_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The model's files are a head and some functions, which are mostly the same few lines.
// A line with a serial number names its author. Any other line is by the author
// of the head or function that it stands in, so the truth needs no diff.

// Authors beside the sessions X and Y and the person H.
const (
	// unproven is a person without Trace, one who saves during a command, or a program: never AI.
	unproven = "h"
	// unrecorded is an agent that nothing records: never human.
	unrecorded = "a"
)

var serialNumber = regexp.MustCompile(`_(\d+)`)

// authors knows who wrote what.
type authors struct {
	bySerial []string
	// rivals holds, for a function, the authors of older ones that were deleted at its place.
	// No observer can tell whether their common lines were kept or typed again.
	rivals map[string]string
	// deletedBeside marks those places, by their neighbours.
	deletedBeside map[string]string
	// arrival orders the functions by when they came into their file.
	arrival  map[string]int
	arrivals int
}

func newAuthors() authors {
	return authors{rivals: map[string]string{}, deletedBeside: map[string]string{}, arrival: map[string]int{}}
}

func (a *authors) next(who string) int {
	a.bySerial = append(a.bySerial, who)
	return len(a.bySerial) - 1
}

func (a *authors) head(who string) string {
	return "// Copyright Acme Ltd\n// Licensed under the MIT licence\nimport fs from 'fs'\nimport path from 'path'\nimport { db, log } from './shared'\n\n" +
		fmt.Sprintf("const table_%d = 'rows'\n\n", a.next(who))
}

func (a *authors) statement(who string) string {
	return fmt.Sprintf("  const row = db.get('key_%d', id)\n", a.next(who))
}

func (a *authors) function(who string, shape int) string {
	bodies := []string{
		"  if (!row) {\n    return null\n  }\n  return row\n",
		"  log.debug('loaded')\n\n  return row\n",
		"  for (const item of row) {\n    log.debug(item)\n  }\n  return row\n",
	}
	return fmt.Sprintf("function load_%d(id) {\n", a.next(who)) + a.statement(who) + bodies[shape%len(bodies)] + "}\n\n"
}

// parts returns the head of a file, and then each function.
func parts(text string) []string {
	list := strings.Split(text, "function ")
	for n := 1; n < len(list); n++ {
		list[n] = "function " + list[n]
	}
	return list
}

func nameOf(part string) string { return serialNumber.FindString(part) }

// of returns the author of the first serial number in a text, or "".
func (a *authors) of(text string) string {
	var serial int
	if _, err := fmt.Sscanf(nameOf(text), "_%d", &serial); err != nil {
		return ""
	}
	return a.bySerial[serial]
}

// noteRivals compares two versions of a file.
func (a *authors) noteRivals(old, new []string) {
	has := func(list []string, part string) bool {
		return slices.ContainsFunc(list, func(other string) bool { return nameOf(other) == nameOf(part) })
	}
	for n, part := range old {
		if has(new, part) {
			continue
		}
		deleted := a.of(part) + a.deletedBeside[nameOf(part)]
		for _, step := range []int{-1, 1} {
			for k := n + step; k >= 0 && k < len(old); k += step {
				addAuthors(a.deletedBeside, old[k], deleted)
				if a.arrival[nameOf(old[k])] > a.arrival[nameOf(part)] {
					addAuthors(a.rivals, old[k], deleted)
				} else if has(new, old[k]) {
					break
				}
			}
		}
	}
	for n, part := range new {
		if has(old, part) {
			continue
		}
		a.arrivals++
		a.arrival[nameOf(part)] = a.arrivals
		if n > 0 {
			addAuthors(a.deletedBeside, part, a.deletedBeside[nameOf(new[n-1])])
			addAuthors(a.rivals, part, a.deletedBeside[nameOf(new[n-1])])
		}
	}
}

func addAuthors(byName map[string]string, part, added string) {
	for _, author := range added {
		if !strings.ContainsRune(byName[nameOf(part)], author) {
			byName[nameOf(part)] += string(author)
		}
	}
}

// allows reports whether blame's letter is true of a line by one of some authors.
func allows(possible string, letter byte) bool {
	return letter == 'u' || strings.IndexByte(possible, letter) >= 0 || (letter == 'H' && strings.Contains(possible, unproven))
}
