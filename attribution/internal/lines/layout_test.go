package lines

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLayoutKeepsEveryLine(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		old, new string
		want     Mapping
	}{
		{`a = 'x'|b = 'it\'s'`, `a = "x";|b = "it's";`, Mapping{0, 1}},
		{`f(x => x + 1)|})`, `f((x) => x + 1);|});`, Mapping{0, 1}},
		{`o = {'a': 1}`, `o = { a: 1 };`, Mapping{0}},
		{`if (x > 1):|return (a, b)`, `if x > 1:|return a, b`, Mapping{0, 1}},
		{`v = a * b % c + d && e`, `v = (((a * b) % c) + d) && e`, Mapping{0}},
		{`call('a', 'b')|next()`, `call(|"a",|"b",|);|next();`, Mapping{0, 0, 0, 0, 1}},
		{`ok = first and second|z()`, `ok = (|first|and second|)|z()`, Mapping{0, 0, 0, 0, 1}},
		{`return <a>|<b/>|</a>|}`, `return (|<a>|<b />|</a>|);|}`, Mapping{0, 0, 1, 2, 2, 3}},
		{`if (a) go()|z()`, `if (a) {|go();|}|z();`, Mapping{0, 0, 0, 1}},
		{`a = 1; b = 2`, `a = 1|b = 2`, Mapping{0, 0}},
		{`x = 'a'|def f():|pass`, `x = "a"|||def f():|pass`, Mapping{0, 0, 0, 1, 2}},
		{`import sys|import os|from a import c, b`, `import os|import sys||from a import b, c`, Mapping{1, 0, 0, 2}},
		{`import sys, os|go()`, `import os|import sys|go()`, Mapping{0, 0, 1}},
		{`import (|"os"|"fmt"|)`, `import (|"fmt"|"os"|)`, Mapping{0, 2, 1, 3}},
		{
			`{|"cells": [|"source": "a = 1\n\n  b = \u00e9",|"id": "x",|"execution_count": 3`,
			`{|"cells": [|"execution_count": null,|"id": "0",|"source": [|"a = 1\n",|"\n",|"  b = é"|]`,
			Mapping{0, 1, 4, 3, 2, 2, 2, 2, 2},
		},
		{`{|"cells": [|"source": "a = 1\nb = 2"`, `{|"cells": [|"source": [|"a = 1\n",|"b = 3"`, Mapping{0, 1, 2, 2, None}},
	} {
		assert.Equal(t, c.want, Align(text(c.old), text(c.new)).Mapping, c.new)
	}
}

func TestEditsThatLookLikeLayout(t *testing.T) {
	t.Parallel()
	for old, new := range map[string]string{
		`v = a + b * c`:      `v = (a + b) * c`,
		`v = a - b - c`:      `v = a - (b - c)`,
		`if not a and b:`:    `if not (a and b):`,
		`v = await f().x`:    `v = (await f()).x`,
		`v = make`:           `v = make()`,
		`v = 1`:              `v = "1"`,
		`f(a, b)`:            `f((a, b))`,
		`f(g(a), b)`:         `f(g(a, b))`,
		`f(a)`:               `f({a})`,
		`say("Hello world")`: `say("Hello, world")`,
		`say("name")`:        `say("{name}")`,
		`Well then we go`:    `Well, then we go`,
		`import a as b`:      `import b as a`,
		`from a import b, c`: `from a import b, d`,
		`from a import b`:    `from c import b`,
		`mid = lo + hi // 2`: `mid = (lo + hi) // 2`,
		`v = ok ? a : b`:     `v = ok ? "a" : b`,
		`case a:`:            `case "a":`,
	} {
		assert.Equal(t, Mapping{None}, Align(text(old), text(new)).Mapping, new)
	}
}

func TestStockLinesMakeNoRenameOrMove(t *testing.T) {
	t.Parallel()
	const head = "# Copyright Acme|# Licensed under MIT|import json|import logging|import os|"
	const guard = "|if __name__ == '__main__':|main()"
	replaced := Carry([]Pair{{Old: text(head + "one()" + guard), Deleted: true}, {New: text(head + "two()" + guard), Created: true}})
	assert.Len(t, replaced[1].Fresh(), 8)
	assert.Len(t, replaced[0].Removed(), 8)
	renamed := Carry([]Pair{{Old: text(head), Deleted: true}, {New: text(head), Created: true}})
	assert.Empty(t, renamed[1].Fresh())
}

func TestShortRunMovesAsAWhole(t *testing.T) {
	t.Parallel()
	const run = "TIMEOUT_SECONDS = 30|RETRY_LIMIT = 5"
	carried := Carry([]Pair{{Old: text("a|" + run + "|b"), New: text("a|b")}, {New: text(run), Created: true}})
	assert.Equal(t, []Origin{{0, 1}, {0, 2}}, carried[1].Origins)
	assert.Equal(t, []bool{false, false}, carried[1].Strict)
}

func TestRepetitiveRows(t *testing.T) {
	t.Parallel()
	for _, kinds := range []int{2, 40} {
		random := rand.New(rand.NewPCG(1, uint64(kinds)))
		old := make(Text, 20000)
		for i := range old {
			old[i] = fmt.Sprint("row", random.IntN(kinds))
		}
		new := slices.Concat(old[:1], old[4000:9000], old[9005:len(old)-1])
		mapping := Diff(old, new)
		assert.Empty(t, mapping.Fresh(), "rows were only deleted")
		assert.Equal(t, 6000, mapping[2001])

		new = slices.Insert(new, 7000, "added")
		assert.Equal(t, []int{7000}, Diff(old, new).Fresh())
	}
}

func BenchmarkSplit(b *testing.B) {
	data, err := os.ReadFile("carry.go")
	require.NoError(b, err)
	data = []byte(strings.Repeat(string(data), 10))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		Split(data)
	}
}

func TestCommonLinesStayWithTheirFunction(t *testing.T) {
	t.Parallel()
	const tail = "|if (!row) {|return null|}|return row|}||"
	swapped := Carry([]Pair{{Old: text("one()|a = 1" + tail + "two()|b = 2" + tail), New: text("two()|b = 2" + tail + "one()|a = 1" + tail)}})[0]
	for j, origin := range swapped.Origins {
		assert.Equal(t, (j+8)%16, origin.Line)
	}
	extended := Align(text("one()|a = 1"+tail), text("one()|a = 2"+tail+"two()"+tail))
	assert.Equal(t, []int{1, 8, 9, 10, 11, 12, 13, 14}, extended.Mapping.Fresh())
}
