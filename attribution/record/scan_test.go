package record

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheScannerAgreesWithEncodingJSON(t *testing.T) {
	id := strings.Repeat("a", 40)
	note, err := json.Marshal(wireRecord{
		Format: format, Version: version, Commit: id, Tree: id, Time: 1700000000,
		Owners: []Owner{{Kind: Human}, {Kind: AI, Session: "s", Agent: "a", Model: "m", Call: "c"}},
		Files: []wireFile{{Path: "é.go"}, {
			Path: "b.go", Old: id, Blob: id, Lines: 20, Sources: []wireSource{{-1, "c.go", id}},
			Kept: [][]int{{1, 10, 0, 1}}, Added: [][]int{{11, 15, 0}, {16, 20, 1}}, Removed: [][]int{{11, 11, 1}},
			Sums: []Sums{{Start: 1, Data: []byte("12345678")}}, RemovedSums: []byte("1234567812345678"),
		}},
		LeftOut:   []LeftOut{{"go.sum", Lockfile}},
		Generated: map[string]Counts{"s": {5, 1}, "t": {}},
	})
	require.NoError(t, err)
	note = append(note, '\n')
	_, ok := scan(note)
	require.True(t, ok, "what Encode writes takes the fast way")

	const characters = "\"\\,:[]{}-0 9a=.e\n\x00\xff"
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		at := random.IntN(len(note))
		put := []byte{characters[random.IntN(len(characters))]}
		changed := slices.Concat(note[:at], put[:random.IntN(2)], note[at+random.IntN(2):])
		if scanned, ok := scan(changed); ok {
			var decoded wireRecord
			decoder := json.NewDecoder(bytes.NewReader(changed))
			decoder.DisallowUnknownFields()
			require.NoError(t, decoder.Decode(&decoded), string(changed))
			require.Equal(t, decoded, scanned)
		}
	}
}
