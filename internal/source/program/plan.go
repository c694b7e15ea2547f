package program

import (
	"bytes"
	"context"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
			size = size + d.end - d.start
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

// Include adds the makers of a call, and reports whether there was room. The first always has it.
func (r *Roots) Include(focus *Focus) bool {
	if r.size == 0 {
		for _, d := range focus.makers {
			r.add([]*declaration{d}, rootBudget)
		}
		return true
	}
	return r.add(focus.makers, rootBudget)
}

// Widen fills the room that is left: with the whole provider, or else with the code that
// mentions each key, which finds a reader whose request has no name in the source.
func (w *Workspace) Widen(ctx context.Context, r *Roots, keys []string) {
	r.whole = r.add(declarationsOf(w.own), rootBudget)
	if r.whole {
		return
	}
	for _, key := range keys {
		var readers []*declaration
		for _, spelling := range spellings(key) {
			readers = append(readers, mentions(w.own, spelling, func(text []byte, at int) bool { return isWordAt(text, at+1, at+len(spelling)) || text[at] == '"' })...)
		}
		const mostReaders = 200
		if focus := (&Focus{}); len(readers) <= mostReaders {
			w.climb(ctx, focus, readers, key)
			r.add(focus.makers, min(rootBudget, r.size+keyBudget))
		}
	}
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

// Unloaded names a file that may read a key of a call's response, and that p does not hold; or is empty.
func (p *Program) Unloaded(focus *Focus, key string) string {
	key = plain([]byte(key))
	reads := func(f *file) bool {
		if f.plain == "" {
			f.plain = plain(f.text)
		}
		return strings.Contains(f.plain, key)
	}
	if len(focus.makers) == 0 && !p.whole {
		return "the rest of the provider"
	}
	for _, d := range focus.makers {
		if d.kind == token.FUNC && !p.slice.kept[d] && !d.file.helpsTests() {
			return p.relative(d.file.name)
		}
	}
	for _, d := range focus.doubtful {
		if d.kind == token.FUNC && !p.slice.kept[d] && reads(d.file) {
			return p.relative(d.file.name)
		}
	}
	for _, f := range p.unlisted() {
		if reads(f) && (len(focus.names) == 0 || slices.ContainsFunc(focus.names, func(name string) bool { return bytes.Contains(f.text, []byte(name+"(")) })) {
			return p.relative(f.name)
		}
	}
	return ""
}

// plain spells text so that a key and a field that is named after it are the same.
func plain(text []byte) string {
	return strings.NewReplacer("-", "", "_", "").Replace(string(bytes.ToLower(text)))
}

func (w *Workspace) relative(name string) string {
	relative, _ := filepath.Rel(w.Dir, name) // both are absolute
	return filepath.ToSlash(relative)
}

// findUnlisted returns the Go files of the provider's repository that are in no listed
// package: those under a build tag, in a nested module, or outside the folder that was named.
func (w *Workspace) findUnlisted() (unlisted []*file) {
	top := w.Dir
	listed := map[string]bool{}
	for _, f := range w.own {
		listed[f.name] = true
	}
	for _, s := range w.sources {
		if s.role == Provider && s.Module.Dir != "" && strings.HasPrefix(w.Dir, s.Module.Dir) {
			top = s.Module.Dir
		}
		for i := 0; i < len(s.GoFiles) && s.role == Library; i++ {
			listed[s.GoFiles[i]] = true
		}
	}
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error { // what cannot be read is not built either
		switch base := filepath.Base(name); {
		case err != nil || entry.IsDir() && name != top && (base == "vendor" || base == "testdata" || base[0] == '.' || base[0] == '_'):
			return fs.SkipDir
		case !listed[name] && strings.HasSuffix(base, ".go") && !strings.HasSuffix(base, "_test.go"):
			f := &file{name: name}
			f.text, _ = os.ReadFile(name)
			f.declarations = split(f)
			if !f.helpsTests() {
				unlisted = append(unlisted, f)
			}
		}
		return nil
	})
	return unlisted
}
