package coldjson

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// encoder's methods return false for a value that is not small and plain.
type encoder struct {
	out []byte
}

func (e *encoder) value(v reflect.Value) bool {
	if v.Type() == timeType {
		text, err := v.Interface().(time.Time).MarshalJSON()
		e.out = append(e.out, text...)
		return err == nil
	}
	if len(e.out) > maxSize || custom(v.Type()) {
		return false
	}
	switch v.Kind() {
	case reflect.String:
		return e.text(v.String())
	case reflect.Bool:
		e.out = strconv.AppendBool(e.out, v.Bool())
		return true
	case reflect.Int, reflect.Int64:
		e.out = strconv.AppendInt(e.out, v.Int(), 10)
		return true
	case reflect.Pointer:
		return !v.IsNil() && v.Elem().Kind() == reflect.Struct && e.value(v.Elem())
	case reflect.Slice:
		return v.Type().Elem().Kind() != reflect.Uint8 && (e.null(v) || e.list('[', ']', v.Len(), func(i int) bool { return e.value(v.Index(i)) }))
	case reflect.Map:
		return v.Type().Key().Kind() == reflect.String && v.Len() < maxSize/16 && (e.null(v) || e.entries(v))
	case reflect.Struct:
		return e.fields(v)
	default:
		return false
	}
}

func (e *encoder) text(text string) bool {
	if verbatim(text) {
		e.out = append(append(append(e.out, '"'), text...), '"')
		return true
	}
	quoted, err := json.Marshal(text)
	e.out = append(e.out, quoted...)
	return err == nil
}

func (e *encoder) null(v reflect.Value) bool {
	if v.IsNil() {
		e.out = append(e.out, "null"...)
	}
	return v.IsNil()
}

func (e *encoder) list(open, end byte, count int, item func(int) bool) bool {
	e.out = append(e.out, open)
	for i := range count {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		if !item(i) {
			return false
		}
	}
	e.out = append(e.out, end)
	return true
}

func (e *encoder) member(name string, v reflect.Value) bool {
	ok := e.text(name)
	e.out = append(e.out, ':')
	return ok && e.value(v)
}

func (e *encoder) entries(v reflect.Value) bool {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	return e.list('{', '}', len(keys), func(i int) bool { return e.member(keys[i].String(), v.MapIndex(keys[i])) })
}

func (e *encoder) fields(v reflect.Value) bool {
	fields, ok := appendFields(make([]field, 0, 16), v)
	fields = slices.DeleteFunc(fields, func(f field) bool { return f.omitEmpty && empty(f.value) })
	return ok && e.list('{', '}', len(fields), func(i int) bool { return e.member(fields[i].name, fields[i].value) })
}

func empty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map, reflect.Array:
		return v.Len() == 0
	case reflect.Struct, reflect.Func, reflect.Chan:
		return false
	default:
		return v.IsZero()
	}
}
