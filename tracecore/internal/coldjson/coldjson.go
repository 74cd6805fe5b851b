// Package coldjson gives the results of encoding/json, sooner in a process
// that has just started.
//
// encoding/json prepares each struct type on first use, which is about 5% of
// a hook's whole time. This package walks small, plain values directly, and
// leaves every other value or spelling to encoding/json.
package coldjson

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
)

// maxSize is about where the preparation of encoding/json begins to pay.
const maxSize = 4 << 10

var timeType = reflect.TypeFor[time.Time]()

// Marshal is [json.Marshal].
func Marshal(v any) ([]byte, error) {
	if e := (encoder{out: make([]byte, 0, 512)}); v != nil && e.value(reflect.ValueOf(v)) {
		return e.out, nil
	}
	return json.Marshal(v)
}

// Unmarshal is [json.Unmarshal].
func Unmarshal(data []byte, v any) error {
	target := reflect.ValueOf(v)
	if len(data) <= maxSize && target.Kind() == reflect.Pointer && !target.IsNil() && json.Valid(data) {
		if d := (decoder{rest: string(data)}); d.value(target.Elem()) {
			return nil
		}
	}
	return json.Unmarshal(data, v)
}

// custom reports whether a type spells itself.
func custom(t reflect.Type) bool {
	if t.PkgPath() == "" && t.Kind() != reflect.Struct {
		return false
	}
	switch reflect.Zero(reflect.PointerTo(t)).Interface().(type) {
	case json.Marshaler, json.Unmarshaler, encoding.TextMarshaler, encoding.TextUnmarshaler, *json.Number:
		return true
	}
	return false
}

type field struct {
	name      string
	omitEmpty bool
	value     reflect.Value
}

// appendFields lists a struct's fields, if each has a plain name of its own in its tag.
func appendFields(fields []field, v reflect.Value) (_ []field, ok bool) {
	for i := range v.NumField() {
		declared := v.Type().Field(i)
		name, option, _ := strings.Cut(declared.Tag.Get("json"), ",")
		switch {
		case declared.Anonymous:
			if declared.Tag != "" || declared.Type.Kind() != reflect.Struct {
				return nil, false
			}
			if fields, ok = appendFields(fields, v.Field(i)); !ok {
				return nil, false
			}
		case !declared.IsExported():
		case name == "", strings.ContainsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && r != '_' }),
			option != "" && option != "omitempty", slices.ContainsFunc(fields, func(f field) bool { return f.name == name }):
			return nil, false
		default:
			fields = append(fields, field{name, option != "", v.Field(i)})
		}
	}
	return fields, true
}

// verbatim reports whether a string is spelled as it is.
func verbatim(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' || r > '~' || r == '"' || r == '\\' || r == '<' || r == '>' || r == '&'
	})
}
