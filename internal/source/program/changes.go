package program

import (
	"bytes"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
)

// Reach is what a change to a provider's code can affect.
type Reach struct {
	Types []schema.ID
	// Everything is set if some of the change could not be traced to types alone.
	Everything bool
}

// ReachOf follows the declarations that differ up to the resources and data sources that use them. earlier has the
// text that each changed file had, by its name below Dir. That is empty for a new file.
func (w *Workspace) ReachOf(earlier map[string][]byte) (reach Reach) {
	queue, isKnown := w.changedDeclarations(earlier)
	reach.Everything = !isKnown
	seen := map[*declaration]bool{}
	for ; len(queue) > 0 && !reach.Everything; queue = queue[1:] {
		d := queue[0]
		if seen[d] {
			continue
		}
		seen[d] = true
		owners := w.ownersOf(d)
		users := w.dependents(d, len(owners) > 0)
		reach.Types = append(reach.Types, owners...)
		// What nothing names may be called through an interface, or be main itself.
		reach.Everything = len(owners)+len(users) == 0
		queue = append(queue, users...)
	}
	return reach
}

// changedDeclarations reports false if a change is not in a declaration of the provider as it is now.
func (w *Workspace) changedDeclarations(earlier map[string][]byte) (changed []*declaration, isKnown bool) {
	for name, text := range earlier {
		i := slices.IndexFunc(w.own, func(f *file) bool { return f.name == filepath.Join(w.Dir, name) })
		if i < 0 {
			return nil, false
		}
		now := w.own[i]
		before := split(&file{text: text})
		spellings := map[string]bool{}
		for _, d := range before {
			spellings[d.spelling()] = true
			// Without a method or an init, the code that is left may still compile, and do something else.
			isGone := !slices.ContainsFunc(now.declarations, d.isNamedAs)
			if isGone && (d.receiver != "" || slices.Contains(d.names, "init")) {
				return nil, false
			}
		}
		importsDiffer := len(text) > 0 && swapsImport(before, now.declarations)
		for _, d := range now.declarations {
			isNamed := slices.ContainsFunc(d.names, func(name string) bool { return name != "_" })
			if isNamed && (importsDiffer || !spellings[d.spelling()]) {
				changed = append(changed, d)
			}
		}
	}
	return changed, true
}

func (d *declaration) isNamedAs(other *declaration) bool {
	return d.receiver == other.receiver && slices.Equal(d.names, other.names)
}

// swapsImport reports whether a file has lost one import and gained another, which may then go by the same name.
func swapsImport(before, after []*declaration) bool {
	hasMore := func(these, those []*declaration) bool {
		known := importsIn(those)
		return slices.ContainsFunc(importsIn(these), func(path string) bool { return !slices.Contains(known, path) })
	}
	return hasMore(before, after) && hasMore(after, before)
}

func importsIn(declarations []*declaration) (paths []string) {
	for _, d := range declarations {
		if d.kind != token.IMPORT {
			continue
		}
		for kind, literal := range tokens(d.text()) {
			if kind == token.STRING {
				paths = append(paths, literal)
			}
		}
	}
	return paths
}

var (
	constructorList = lazy.Regexp(`\[\]func\(\) (?:resource\.Resource|datasource\.DataSource)\b`)
	// registration is a line of a registry that names one type's constructor.
	registration = lazy.Regexp(`(?m)^\s*(?:"\w+":\s*[\w.]+\(\)|[\w.]+),\s*$`)
	// literalOf matches the name of a type of which a value is made.
	literalOf = lazy.Regexp(`return &?(\w+)\{`)
)

// isRegistry reports whether a declaration lists the provider's types.
func (d *declaration) isRegistry() bool {
	return constructorList().Match(d.text()) || d.isResourceTable()
}

// spelling leaves out layout and comments, and a registry's entries, since adding a type changes no other.
func (d *declaration) spelling() string {
	text := d.text()
	if d.isRegistry() {
		text = registration().ReplaceAll(text, nil)
	}
	var spelled strings.Builder
	for kind, literal := range tokens(text) {
		spelled.WriteString(kind.String() + literal + " ")
	}
	return spelled.String()
}

// ownersOf returns the types of which a declaration is a callback, the implementation or the constructor.
func (w *Workspace) ownersOf(d *declaration) []schema.ID {
	pkg := d.file.source.PkgPath
	switch {
	case d.receiver != "":
		return w.owners()[d.receiverKey()]
	case d.kind == token.TYPE && len(d.names) == 1:
		return w.owners()[functionKey{pkg: pkg, receiver: d.names[0]}]
	case d.kind != token.FUNC || d.isRegistry():
		return nil
	}
	owners := slices.Clone(w.owners()[functionKey{pkg: pkg, name: d.names[0]}])
	for _, field := range callback().FindAllSubmatch(d.text(), -1) {
		owners = append(owners, w.owners()[functionKey{pkg: pkg, name: string(field[1])}]...)
	}
	for _, made := range literalOf().FindAllSubmatch(d.text(), -1) {
		owners = append(owners, w.owners()[functionKey{pkg: pkg, receiver: string(made[1])}]...)
	}
	return owners
}

// dependents returns the declarations that may do something else when d does.
func (w *Workspace) dependents(d *declaration, isOwned bool) (users []*declaration) {
	if d.receiver != "" {
		// A method is also one of each type that embeds its receiver.
		for _, receiver := range d.file.source.named(d.receiver) {
			users = append(users, slices.DeleteFunc(w.mentioners(receiver), func(user *declaration) bool {
				return !user.embeds(d.receiver)
			})...)
		}
	}
	isCalledByPlugin := isOwned && d.receiver != "" && bytes.Contains(d.header(), []byte("Response"))
	if !isCalledByPlugin {
		users = append(users, w.mentioners(d)...)
	}
	if isOwned {
		return slices.DeleteFunc(users, (*declaration).isRegistry)
	}
	return users
}

func (d *declaration) embeds(name string) bool {
	embedded := regexp.MustCompile(`(?m)[{\n]\s*\*?(?:\w+\.)?` + name + `(?:\[.*\])?\s*(?:$|//|\})`)
	return d.kind == token.TYPE && embedded.Match(d.text())
}

// mentioners returns the provider's other declarations that have one of the names of d.
func (w *Workspace) mentioners(d *declaration) (users []*declaration) {
	for _, name := range d.names {
		for _, f := range w.own {
			if name == "_" || !f.mayHaveWord(name) {
				continue
			}
			users = append(users, mentions([]*file{f}, name, func(text []byte, at int) bool {
				return at > 0 && isWordAt(text, at, at+len(name)) && f.refersTo(d, at)
			})...)
		}
	}
	return slices.DeleteFunc(users, func(user *declaration) bool {
		return user == d || slices.Equal(user.names, []string{"_"})
	})
}
