package coldjson

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// decoder reads valid JSON. Its methods return false at a type that is not
// plain, or at a spelling that the encoder would not write. What they have
// stored by then, encoding/json stores again.
type decoder struct {
	rest string
}

func (d *decoder) value(v reflect.Value) bool {
	if v.Type() == timeType {
		quoted := d.quoted()
		return quoted != "" && v.Addr().Interface().(*time.Time).UnmarshalJSON([]byte(quoted)) == nil
	}
	if custom(v.Type()) {
		return false
	}
	switch v.Kind() {
	case reflect.String:
		text, ok := d.text()
		if ok {
			v.SetString(text)
		}
		return ok
	case reflect.Bool:
		on := d.take("true")
		if !on && !d.take("false") {
			return false
		}
		v.SetBool(on)
		return true
	case reflect.Int, reflect.Int64:
		return d.number(v)
	case reflect.Pointer:
		if !strings.HasPrefix(d.rest, "{") {
			return false
		}
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return d.value(v.Elem())
	case reflect.Slice:
		return v.IsNil() && (d.take("null") || d.items(v))
	case reflect.Map:
		return v.IsNil() && v.Type().Key().Kind() == reflect.String && !custom(v.Type().Key()) && (d.take("null") || d.entries(v))
	case reflect.Struct:
		return d.fields(v)
	default:
		return false
	}
}

func (d *decoder) take(token string) (found bool) {
	d.rest, found = strings.CutPrefix(d.rest, token)
	return found
}

// quoted takes a string with its quotes, or nothing.
func (d *decoder) quoted() (literal string) {
	if !strings.HasPrefix(d.rest, `"`) {
		return ""
	}
	end := 1
	for ; d.rest[end] != '"'; end++ {
		if d.rest[end] == '\\' {
			end++
		}
	}
	literal, d.rest = d.rest[:end+1], d.rest[end+1:]
	return literal
}

func (d *decoder) text() (string, bool) {
	literal := d.quoted()
	if literal == "" {
		return "", false
	}
	if inner := literal[1 : len(literal)-1]; verbatim(inner) {
		return inner, true
	}
	var text string
	err := json.Unmarshal([]byte(literal), &text)
	return text, err == nil
}

func (d *decoder) number(v reflect.Value) bool {
	end := max(strings.IndexAny(d.rest, ",]}"), 0)
	number, err := strconv.ParseInt(d.rest[:end], 10, v.Type().Bits())
	if err == nil {
		d.rest = d.rest[end:]
		v.SetInt(number)
	}
	return err == nil
}

func (d *decoder) list(open, end string, item func() bool) bool {
	if !d.take(open) {
		return false
	}
	for first := true; !d.take(end); first = false {
		if !first && !d.take(",") || !item() {
			return false
		}
	}
	return true
}

func (d *decoder) items(v reflect.Value) bool {
	items := reflect.MakeSlice(v.Type(), 0, 1)
	ok := d.list("[", "]", func() bool {
		items = reflect.Append(items, reflect.Zero(v.Type().Elem()))
		return d.value(items.Index(items.Len() - 1))
	})
	if ok {
		v.Set(items)
	}
	return ok
}

func (d *decoder) entries(v reflect.Value) bool {
	entries := reflect.MakeMap(v.Type())
	ok := d.list("{", "}", func() bool {
		key, ok := d.text()
		entry := reflect.New(v.Type().Elem()).Elem()
		if ok = ok && d.take(":") && d.value(entry); ok {
			entries.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), entry)
		}
		return ok
	})
	if ok {
		v.Set(entries)
	}
	return ok
}

// fields takes each name at most once, in the struct's order.
func (d *decoder) fields(v reflect.Value) bool {
	fields, ok := appendFields(make([]field, 0, 16), v)
	return ok && d.list("{", "}", func() bool {
		name, _ := d.text()
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		if i < 0 {
			return false
		}
		value := fields[i].value
		fields = fields[i+1:]
		return d.take(":") && d.value(value)
	})
}
