package program

import (
	"bytes"
	"context"
	"go/token"
	"slices"
	"strings"
)

// addCallers adds the declarations in queue, and those that mention them in turn.
func (w *Workspace) addCallers(ctx context.Context, focus *Focus, queue []*declaration, word string) {
	// "policies" has the stem "polic", which is in Policy too.
	stem := bytes.ToLower([]byte(strings.TrimRight(withoutSeparators.Replace(word), "ies")))
	seen := map[*declaration]bool{}
	for ; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		d := queue[0]
		if seen[d] || d.kind == token.TYPE || d.makesClient() {
			continue
		}
		seen[d] = true
		if d.file.source.role == Provider {
			focus.callers = append(focus.callers, d)
		}
		if d.definesResource() {
			continue
		}
		for _, name := range d.namesBeside(word) {
			focus.names = append(focus.names, name)
			sure, doubtful := sortUsers(d, w.users(d, name), stem)
			queue = append(queue, sure...)
			focus.doubtful = append(focus.doubtful, doubtful...)
		}
	}
}

// sortUsers tells the users of a method from those of another with its name. Many types have
// a Get, so a user must show more: that it imports the package, or mentions the stem of the call's word.
func sortUsers(d *declaration, users []*declaration, stem []byte) (sure, doubtful []*declaration) {
	const few = 24 // more users than this show that the name is a common one
	if d.receiver == "" {
		return users, nil
	}
	pkg := d.file.source
	importing := slices.DeleteFunc(slices.Clone(users), func(user *declaration) bool { return !user.file.sees(pkg) })
	if len(users) > few {
		users = importing
	}
	for _, user := range users {
		isOwn := user.file.source.role == Provider
		isSibling := user.receiver == d.receiver && user.file.source == pkg
		isOneOfFew := len(importing) <= few && slices.Contains(importing, user)
		switch {
		case isOneOfFew, isSibling, isOwn && bytes.Contains(bytes.ToLower(user.text()), stem):
			sure = append(sure, user)
		case isOwn && d.yields():
			doubtful = append(doubtful, user)
		}
	}
	return sure, doubtful
}

// namesBeside narrows a group to the names on the lines that hold word, if some do.
func (d *declaration) namesBeside(word string) (names []string) {
	for line := range bytes.Lines(d.text()) {
		if len(d.names) > 1 && bytes.Contains(line, []byte(word)) {
			if name, _ := nextWord(line); slices.Contains(d.names, name) {
				names = append(names, name)
			}
		}
	}
	if names == nil {
		return d.names
	}
	return names
}

// users returns the declarations that may get a value from d. Those that only
// name a function that yields none, as a resource names its Read, are left out.
func (w *Workspace) users(d *declaration, name string) (users []*declaration) {
	yields := d.yields()
	for _, f := range w.filesThatMayUse(d, name) {
		if !f.mayHaveWord(name) {
			continue
		}
		users = append(users, mentions([]*file{f}, name, func(text []byte, at int) bool {
			end := at + len(name)
			isCall := end < len(text) && text[end] == '('
			return isWordAt(text, at, end) && (yields || isCall) && f.refersTo(d, at)
		})...)
	}
	return users
}

// filesThatMayUse includes all of the provider for an exported method, since calling one takes no import.
func (w *Workspace) filesThatMayUse(d *declaration, name string) []*file {
	pkg := d.file.source
	files := slices.Clone(pkg.files())
	if !token.IsExported(name) {
		return files
	}
	isMethod := d.receiver != ""
	for _, importer := range pkg.importers {
		isSDK := importer.role == Library && importer.distance <= 1
		if isSDK || importer.role == Provider && !isMethod {
			files = append(files, importer.files()...)
		}
	}
	if isMethod {
		files = append(files, slices.DeleteFunc(slices.Clone(w.own), func(f *file) bool { return f.source == pkg })...)
	}
	return files
}

func (f *file) mayHaveWord(word string) bool {
	if f.words == nil {
		f.words = wordsOf(f.text)
	}
	return f.words.mayHave(word)
}

// refersTo reports whether the name of d, at an offset, can mean d. It goes by what comes before the name.
func (f *file) refersTo(d *declaration, at int) bool {
	pkg := d.file.source
	isSelected := f.text[at-1] == '.'
	if d.receiver != "" {
		return isSelected
	}
	if !isSelected {
		return f.source == pkg || slices.Contains(f.imports()["."], pkg)
	}
	start := at - 1
	for start > 0 && isWordByte(f.text[start-1]) {
		start--
	}
	return slices.Contains(f.imports()[string(f.text[start:at-1])], pkg)
}

// mentions returns the declarations with an occurrence of word that counts.
func mentions(files []*file, word string, counts func(text []byte, at int) bool) (found []*declaration) {
	var last *declaration
	for _, f := range files {
		for at := range occurrences(f.text, word) {
			if d := f.declarationAt(at); d != nil && d != last && len(d.names) > 0 && counts(f.text, at) {
				found = append(found, d)
				last = d
			}
		}
	}
	return found
}
