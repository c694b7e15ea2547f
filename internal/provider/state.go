package provider

import (
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
)

// A value of a state is an Object, a Map, a []any, a string, a Number, a bool, Unknown or nil.
// A set is a list in a fixed order.
type (
	// Object has the keys that its schema declares.
	Object map[string]any
	// Map has keys that the user chose, which no report may show.
	Map map[string]any
	// Number is spelled in decimal, with every digit.
	Number string
	// Unknown is a value that only an apply can tell.
	Unknown struct{}
)

// MarshalJSON writes the number as it is spelled.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(n), nil }

// JSON spells the state, or is nil for none.
func (o Object) JSON() []byte {
	if o == nil {
		return nil
	}
	// Every kind of value above has a spelling.
	text, _ := json.Marshal(o, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return text
}

// Differences returns the paths at which two states differ, in order, such as "name" and "rule[*].port".
// A path leaves out indexes and the keys of maps, and ends at the last attribute: a tag that differs is "tags".
func Differences(a, b Object) []string {
	if reflect.DeepEqual(a, b) {
		return nil // as most are, and go-cmp is slow
	}
	var reporter pathReporter
	cmp.Equal(a, b, cmp.Reporter(&reporter))
	slices.Sort(reporter.differing)
	return slices.Compact(reporter.differing)
}

// pathReporter follows go-cmp through two states.
type pathReporter struct {
	path      cmp.Path
	differing []string
}

func (r *pathReporter) PushStep(step cmp.PathStep) { r.path = append(r.path, step) }
func (r *pathReporter) PopStep()                   { r.path = r.path[:len(r.path)-1] }

func (r *pathReporter) Report(result cmp.Result) {
	if !result.Equal() {
		r.differing = append(r.differing, attributePath(r.path))
	}
}

func attributePath(path cmp.Path) string {
	// pending holds the steps since the last attribute, which count only if another follows.
	var spelled, pending string
	for i, step := range path {
		switch step := step.(type) {
		case cmp.SliceIndex:
			pending += "[*]"
		case cmp.MapIndex:
			if path.Index(i-1).Type() == reflect.TypeFor[Map]() {
				pending += ".*"
				continue
			}
			spelled += pending + "." + step.Key().String()
			pending = ""
		}
	}
	return strings.TrimPrefix(spelled, ".")
}

// Overlap reports whether two paths of Differences are the same, or one lies within the other.
func Overlap(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	rest, found := strings.CutPrefix(b, a)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// WithoutBlanks returns a state without its nulls, empty values, zeros and falses.
// Providers turn these into one another from one read to the next, and mean no change by it.
func (o Object) WithoutBlanks() Object {
	kept := Object{}
	for name, value := range o {
		if rest := withoutBlanks(value); rest != nil {
			kept[name] = rest
		}
	}
	return kept
}

func withoutBlanks(value any) any {
	switch v := value.(type) {
	case Object:
		return v.WithoutBlanks()
	case Map:
		if len(v) == 0 {
			return nil
		}
	case []any:
		if len(v) == 0 {
			return nil
		}
		elements := make([]any, len(v))
		for i := range v {
			elements[i] = withoutBlanks(v[i])
		}
		return elements
	case string, Number, bool:
		if v == "" || v == Number("0") || v == false {
			return nil
		}
	}
	return value
}

// WithTexts returns a state in which each string has gone through a function.
func (o Object) WithTexts(change func(string) string) Object {
	if o == nil {
		return nil
	}
	return withTexts(o, change).(Object)
}

func withTexts(value any, change func(string) string) any {
	members := func(m map[string]any) map[string]any {
		changed := map[string]any{}
		for key, member := range m {
			changed[key] = withTexts(member, change)
		}
		return changed
	}
	switch v := value.(type) {
	case string:
		return change(v)
	case Object:
		return Object(members(v))
	case Map:
		return Map(members(v))
	case []any:
		elements := make([]any, len(v))
		for i := range v {
			elements[i] = withTexts(v[i], change)
		}
		return elements
	}
	return value
}

// WithoutComputed returns the part of a state that only a configuration sets.
func (a Attributes) WithoutComputed(state Object) Object {
	kept := Object{}
	for name, value := range state {
		if !a[name].Computed {
			kept[name] = a[name].Nested.withoutComputedIn(value)
		}
	}
	return kept
}

func (a Attributes) withoutComputedIn(value any) any {
	switch v := value.(type) {
	case Object:
		return a.WithoutComputed(v)
	case []any:
		elements := make([]any, len(v))
		for i := range v {
			elements[i] = a.withoutComputedIn(v[i])
		}
		return elements
	}
	return value
}
