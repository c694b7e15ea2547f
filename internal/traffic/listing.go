package traffic

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/traffic/route"
)

// collectionOf names what a request creates a member of, or lists. It is the same for POST /vm, PUT /vms/a and
// GET /vms/list, and for the operations CreateQueue and ListQueues.
func collectionOf(call schema.Call, s step) string {
	name := s.path
	words := naming.Words(withoutService(call.Operation))
	switch {
	case len(words) > 0:
		name = strings.Join(words[1:], "")
	case call.Method == http.MethodPut || route.IsKeyword(path.Base(name)):
		name = path.Dir(name)
	}
	return strings.TrimRight(strings.TrimSuffix(name, path.Ext(name)), "iesy") // policy and policies
}

// noteCreated starts to expect a new object in the lists of its collection.
func (b *behaviours) noteCreated(collection string, w *write) {
	const mostExpected = 16 // so that a test with thousands of writes does not take quadratic time
	if len(w.names) > 0 {
		all := b.created[collection]
		b.created[collection] = append(all[max(0, len(all)-mostExpected+1):], w)
	}
}

// noteListed looks for the objects that the test has created in the answer to a read of their collection.
func (a answer) noteListed(collection string) {
	for _, w := range a.created[collection] {
		if a.body() == nil {
			return
		}
		key := outcomeKey{write: w, kind: schema.Listed}
		holder, isListed := a.body().holderOf(w.names)
		isAskedFor := slices.ContainsFunc(w.names, func(name string) bool { return strings.Contains(a.URL, name) })
		mayBeFilteredOut := a.at.At.Query != "" && !isAskedFor
		switch {
		case isListed:
			a.note(key, schema.Listed, a.below(nil, holder.keys...))
		case !mayBeFilteredOut:
			a.note(key, schema.NotListed, nil)
		}
	}
}

// holderOf returns the outermost place that has one of some names, if the body has them all.
func (v *value) holderOf(names []string) (holder place, hasAll bool) {
	missing := slices.Clone(names)
	for p := range v.places {
		if !p.holds(missing...) {
			continue
		}
		if holder.value == nil {
			holder = p
		}
		missing = slices.DeleteFunc(missing, func(name string) bool { return p.holds(name) })
		if len(missing) == 0 {
			return holder, true
		}
	}
	return place{}, false
}
