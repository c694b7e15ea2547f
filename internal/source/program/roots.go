package program

import (
	"context"
	"strings"
)

// Roots are declarations of the provider to load together.
type Roots struct {
	declarations []*declaration
	has          map[*declaration]bool
	size         int
	// whole means that they are all of it.
	whole bool
}

// These bound the roots' source in bytes, and with that the time and memory of one load.
const (
	rootBudget = 3 << 20
	// keyBudget is what each key may add of the code that mentions it, where the whole provider does not fit.
	keyBudget = 256 << 10
)

// add takes declarations only if they all fit.
func (r *Roots) add(more []*declaration, budget int) bool {
	size := r.size
	count := len(r.declarations)
	if r.has == nil {
		r.has = map[*declaration]bool{}
	}
	for _, d := range more {
		if !r.has[d] && len(d.names) > 0 {
			r.has[d] = true
			size += d.size()
			r.declarations = append(r.declarations, d)
		}
	}
	if size <= budget {
		r.size = size
		return true
	}
	for _, d := range r.declarations[count:] {
		delete(r.has, d)
	}
	r.declarations = r.declarations[:count]
	return false
}

// Include adds the callers of a call, and reports whether there was room. The first always has it.
func (r *Roots) Include(focus *Focus) bool {
	if r.size == 0 {
		for _, d := range focus.callers {
			r.add([]*declaration{d}, rootBudget)
		}
		return true
	}
	return r.add(focus.callers, rootBudget)
}

// Widen fills the room that is left: with the whole provider, or else with the code that
// mentions each key, which finds a reader whose request has no name in the source.
func (w *Workspace) Widen(ctx context.Context, r *Roots, keys []string) {
	const mostReaders = 200 // a key that more code mentions, such as "id", tells nothing
	r.whole = r.add(declarationsOf(w.own), rootBudget)
	if r.whole {
		return
	}
	for _, key := range keys {
		if readers := w.readersOf(key); len(readers) <= mostReaders {
			focus := &Focus{}
			w.addCallers(ctx, focus, readers, key)
			r.add(focus.callers, min(rootBudget, r.size+keyBudget))
		}
	}
}

// readersOf returns the provider's declarations that spell a key.
func (w *Workspace) readersOf(key string) (readers []*declaration) {
	for _, spelling := range spellings(key) {
		isWhole := func(text []byte, at int) bool { return text[at] == '"' || isWordAt(text, at+1, at+len(spelling)) }
		readers = append(readers, mentions(w.own, spelling, isWhole)...)
	}
	return readers
}

// spellings returns a key as a string, a field and a getter would have it.
func spellings(key string) []string {
	field := ""
	for _, word := range strings.FieldsFunc(key, func(r rune) bool { return r == '_' || r == '-' }) {
		field += strings.ToUpper(word[:1]) + word[1:]
	}
	return []string{`"` + key + `"`, "." + field, ".Get" + field}
}

func declarationsOf(files []*file) (all []*declaration) {
	for _, f := range files {
		all = append(all, f.declarations...)
	}
	return all
}

// Everything divides the whole provider into loads.
func (w *Workspace) Everything() []*Roots {
	all := []*Roots{{}}
	for _, f := range w.own {
		// A function's caller is most often in its file.
		if !all[len(all)-1].add(f.declarations, rootBudget) {
			all = append(all, &Roots{})
			all[len(all)-1].add(f.declarations, len(f.text))
		}
	}
	return all
}
