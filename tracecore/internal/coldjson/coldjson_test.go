package coldjson

import (
	"encoding/json"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type label string

type head struct {
	Version int   `json:"version"`
	Label   label `json:"label,omitempty"`
}

type plain struct {
	head
	Time   time.Time       `json:"time"`
	On     bool            `json:"on,omitempty"`
	Sizes  map[label]int64 `json:"sizes,omitempty"`
	Words  [][]string      `json:"words"`
	Heads  []head          `json:"heads,omitempty"`
	ByName map[string]head `json:"by_name"`
	Next   *plain          `json:"next,omitempty"`
	hidden int
}

const sample = `{"version":-1,"label":"a \"b\" \u003e é\n","time":"2026-01-02T03:04:05.6Z","on":true,"sizes":{"a":1,"b":9223372036854775807},` +
	`"words":[["x",""],[],null],"heads":[{"version":2}],"by_name":{"\u0026":{"version":0}},` +
	`"next":{"version":3,"time":"0001-01-01T00:00:00Z","words":null,"by_name":null}}`

func TestPlainValuesNeedNoFallback(t *testing.T) {
	var value plain
	require.True(t, (&decoder{rest: sample}).value(reflect.ValueOf(&value).Elem()))
	var e encoder
	require.True(t, e.value(reflect.ValueOf(&value)))
	assert.Equal(t, sample, string(e.out))
}

// agree compares both directions with encoding/json, from equal start values.
func agree(t *testing.T, data []byte, start func() any) {
	t.Helper()
	got, want := start(), start()
	require.Equal(t, json.Unmarshal(data, want), Unmarshal(data, got))
	require.Equal(t, want, got)
	wantText, wantErr := json.Marshal(want)
	gotText, gotErr := Marshal(got)
	require.Equal(t, wantErr, gotErr)
	require.Equal(t, string(wantText), string(gotText))
}

func FuzzSameAsStandard(f *testing.F) {
	for _, seed := range []string{
		sample, sample + "\n", sample[:90], "", "null", "7", " {}", `{"version": 1}`, `{"version":1 }`, `{"version":1.5}`, `{"version":"1","on":true}`,
		`{"version":99999999999999999999}`, `{"VERSION":1}`, `{"on":false,"version":1}`, `{"on":null}`, `{"on":1}`, `{"other":[1],"on":true}`,
		`{"heads":[{"label":"a"}],"heads":[{"version":1}]}`, `{"sizes":{"a":1,"a":2},"sizes":{"b":1}}`, `{"sizes":{"a":"x"}}`, `{"words":[[1]]}`,
		`{"time":"soon","on":true}`, `{"time":null}`, `{"next":null}`, `{"next":7}`, `{"label":"\ud800\\"}`, "{\"label\":\"\xff\"}", `{"label":null}`,
		`{"label":"` + strings.Repeat("x", maxSize) + `","on":true}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		agree(t, data, func() any { return new(plain) })
		agree(t, data, func() any {
			return &plain{head{1, label(data)}, time.Time{}, true, map[label]int64{"z": 1}, nil, []head{{4, "y"}}, nil, &plain{On: true}, 5}
		})
	})
}

type shout string

func (s *shout) UnmarshalText(text []byte) error {
	*s = shout(strings.ToUpper(string(text)))
	return nil
}

func TestOtherTypesGoToTheStandard(t *testing.T) {
	for data, example := range map[string]any{
		`{"Name":"a"}`: struct{ Name string }{},
		`{"version":1}`: struct {
			head
			Outer int `json:"version"`
		}{},
		`{"version":2}`: struct{ *head }{},
		`{"a":"1"}`: struct {
			A int `json:"a,string"`
		}{},
		`{"-":1}`: struct {
			A int `json:"-"`
		}{},
		`["YQ==",""]`:   [][]byte{},
		`[1.5]`:         []float64{},
		`["12"]`:        []json.Number{},
		`["a"]`:         []shout{},
		`{"a":true}`:    map[shout]bool{},
		`{"1":true}`:    map[int]bool{},
		`["192.0.2.1"]`: []netip.Addr{},
		`[{"a":1}]`:     []any{},
		`[{"b":1}]`:     []json.RawMessage{},
	} {
		agree(t, []byte(data), func() any { return reflect.New(reflect.TypeOf(example)).Interface() })
	}
}

func TestWhatCannotBeSpelledIsAnError(t *testing.T) {
	loop := &plain{}
	loop.Next = loop
	for _, value := range []any{loop, math.NaN(), time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)} {
		_, err := Marshal(value)
		require.Error(t, err)
	}
	assert.Error(t, Unmarshal([]byte("{}"), plain{}))
}
