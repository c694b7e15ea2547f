package mutate

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
)

// Answer is a recorded exchange, with its body parsed once for all edits.
type Answer struct {
	*traffic.Exchange
	Parsed *edit.Body
}

// Parse returns an exchange as an answer. ok is false if its body is neither JSON nor XML.
func Parse(e *traffic.Exchange) (answer Answer, ok bool) {
	answer = Answer{Exchange: e, Parsed: edit.Parse(e.Body)}
	return answer, answer.Parsed != nil
}

// Counterpart returns the value that lies where one of another answer does, or nil.
func (a Answer) Counterpart(v *edit.Value) *edit.Value {
	switch {
	case a.Parsed == nil:
		return nil
	case v.Parent == nil:
		return a.Parsed.Root
	}
	parent := a.Counterpart(v.Parent)
	if parent == nil {
		return nil
	}
	hasOtherKey := func(sibling *edit.Value) bool { return sibling.Key != v.Key }
	nth := slices.Index(slices.DeleteFunc(slices.Clone(v.Parent.Children), hasOtherKey), v)
	if alike := slices.DeleteFunc(slices.Clone(parent.Children), hasOtherKey); nth < len(alike) {
		return alike[nth]
	}
	return nil
}

// Edit is what is done to one answer. What it leaves unset stays as it was recorded.
type Edit struct {
	Splices []edit.Splice
	// Body, if set, takes the place of the whole body.
	Body   *[]byte
	Status int
	// Header has the headers to replace. One with no values is removed.
	Header http.Header
}

// ChangesNothing reports whether the edit is empty, as one is that has no place in an answer.
func (e Edit) ChangesNothing() bool {
	return len(e.Splices) == 0 && e.Body == nil && e.Status == 0 && len(e.Header) == 0
}

// With returns a copy of the exchange after some edits.
func (a Answer) With(edits ...Edit) *traffic.Exchange {
	changed := *a.Exchange
	changed.ResponseHeader = http.Header{}
	maps.Copy(changed.ResponseHeader, a.ResponseHeader)
	var splices []edit.Splice
	for _, e := range edits {
		splices = append(splices, e.Splices...)
	}
	if len(splices) > 0 {
		changed.Body = a.Parsed.With(splices...)
	}
	for _, e := range edits {
		if e.Body != nil {
			changed.Body = *e.Body
		}
		changed.Status = cmp.Or(e.Status, changed.Status)
		maps.Copy(changed.ResponseHeader, e.Header)
	}
	maps.DeleteFunc(changed.ResponseHeader, func(_ string, values []string) bool { return len(values) == 0 })
	return &changed
}

func spliced(splices ...edit.Splice) Edit { return Edit{Splices: splices} }

// replaced puts another spelling in a value's place.
func (a Answer) replaced(v *edit.Value, spelling string) Edit {
	return spliced(a.Parsed.Replace(v, spelling))
}
