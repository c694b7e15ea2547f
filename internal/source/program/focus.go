package program

import (
	"bytes"
	"context"
	"go/token"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/drift/drift/internal/source/model"
)

// Call describes a request, for finding the code that makes it without loading any.
type Call struct {
	// Word is in the string that names the request: its operation, or the last fixed segment of its route.
	Word string
	// Match says how much of the request a string that holds Word spells, and is 0 if it is not the request's.
	Match func(literal string) int
	// Whole is what Match gives for a string that spells all of it.
	Whole int
	// Segments are those of its route, one of which may be the name of its SDK's package.
	Segments []string
	// Operation means that Word is one.
	Operation bool
}

// Focus is the provider's code that can get the response of a call.
type Focus struct {
	// Operations are the call's names in an SDK whose operations are modelled.
	Operations []string
	// makers make the call, or call what does. doubtful ones only use a method with the name of a maker.
	makers, doubtful []*declaration
	// names are those of the makers, in the provider and in its SDKs.
	names []string
}

// Locate finds the declarations that name each call, and goes up from them to all that mention those.
func (w *Workspace) Locate(ctx context.Context, calls []Call) []*Focus {
	seeds := w.seeds(ctx, calls)
	foci := make([]*Focus, len(calls))
	for i, call := range calls {
		focus := &Focus{}
		if call.Operation {
			focus.Operations = []string{call.Word}
		}
		tiers := map[int][]*declaration{}
		for _, d := range seeds[i] {
			if !model.HasOperations(d.file.source.PkgPath) {
				match := call.bestMatch(d.text())
				if slices.Contains(call.Segments, d.file.source.Name) {
					match *= 2
				}
				tiers[match] = append(tiers[match], d)
			} else if operation := model.OperationDeclaredBy(d.receiver) + model.OperationDeclaredBy(d.names[0]); operation != "" {
				focus.Operations = append(focus.Operations, operation)
			}
		}
		for _, operation := range focus.Operations {
			w.climb(ctx, focus, mentions(w.own, operation, func([]byte, int) bool { return true }), call.Word)
		}
		for _, match := range slices.Backward(slices.Sorted(maps.Keys(tiers))) {
			tier := &Focus{}
			w.climb(ctx, tier, tiers[match], call.Word)
			focus.takeTier(tier)
		}
		foci[i] = focus
	}
	return foci
}

// takeTier adds the makers that a weaker match has found. If there are better ones and these are many, they are only doubts.
func (f *Focus) takeTier(tier *Focus) {
	size := 0
	for _, d := range tier.makers {
		size += d.end - d.start
	}
	if len(f.makers) > 0 && size > keyBudget {
		tier.makers, tier.doubtful = nil, append(tier.doubtful, tier.makers...)
	}
	f.Join(tier)
}

// seeds reads each file once, and keeps only the packages in which it finds something.
func (w *Workspace) seeds(ctx context.Context, calls []Call) [][]*declaration {
	var mutex sync.Mutex
	found := map[*source]bool{}
	searched := slices.DeleteFunc(slices.Clone(w.sources), func(s *source) bool {
		return s.distance > 1 || s.role == Plumbing && (!model.HasOperations(s.PkgPath) || !slices.ContainsFunc(calls, func(c Call) bool { return !c.Operation }))
	})
	inParallel(ctx, searched, func(s *source) {
		holds := s.role == Provider || slices.ContainsFunc(s.GoFiles, func(name string) bool {
			text, _ := os.ReadFile(name) // what cannot be read names nothing
			return slices.ContainsFunc(calls, func(call Call) bool { return call.bestMatch(text) > 0 })
		})
		if holds {
			s.files()
		}
		mutex.Lock()
		defer mutex.Unlock()
		found[s] = holds
	})
	seeds := make([][]*declaration, len(calls))
	for _, s := range searched {
		for i := 0; i < len(calls) && found[s] && ctx.Err() == nil; i++ {
			seeds[i] = append(seeds[i], mentions(s.files(), calls[i].Word, func(text []byte, at int) bool { return calls[i].matchAt(text, at) > 0 })...)
		}
	}
	return seeds
}

func (c Call) bestMatch(text []byte) (best int) {
	for at := range occurrences(text, c.Word) {
		best = max(best, c.matchAt(text, at))
	}
	return best
}

// matchAt looks at the string literal around an occurrence of the word, which has no space in it.
func (c Call) matchAt(text []byte, at int) int {
	const bounds = "\"` \t\n"
	start := bytes.LastIndexAny(text[:at], bounds)
	end := at + bytes.IndexAny(text[at:], bounds)
	if start < 0 || end <= at || text[start] != text[end] || text[start] != '"' && text[start] != '`' {
		return 0
	}
	return c.Match(string(text[start+1 : end]))
}

// mentions returns the declarations with an occurrence of word that counts.
func mentions(files []*file, word string, counts func(text []byte, at int) bool) (found []*declaration) {
	for _, f := range files {
		for at := range occurrences(f.text, word) {
			if d := f.declarationAt(at); d != nil && len(d.names) > 0 && (len(found) == 0 || found[len(found)-1] != d) && counts(f.text, at) {
				found = append(found, d)
			}
		}
	}
	return found
}

// climb adds the declarations in queue, and those that mention them in turn.
func (w *Workspace) climb(ctx context.Context, focus *Focus, queue []*declaration, word string) {
	stem := bytes.ToLower([]byte(strings.TrimRight(strings.NewReplacer("-", "", "_", "").Replace(word), "ies")))
	seen := map[*declaration]bool{}
	for ; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		d := queue[0]
		if seen[d] || d.kind == token.TYPE || d.makesClient() {
			continue
		}
		seen[d] = true
		if d.file.source.role == Provider {
			focus.makers = append(focus.makers, d)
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

// sortUsers tells the users of a method from those of another with its name. Many types
// have a Get, so a user must show more: that it imports the package, or mentions what the call is about.
func sortUsers(d *declaration, users []*declaration, stem []byte) (sure, doubtful []*declaration) {
	const few = 24
	if d.receiver == "" {
		return users, nil
	}
	seeing := slices.DeleteFunc(slices.Clone(users), func(user *declaration) bool { return !user.file.sees(d.file.source) })
	if len(users) > few {
		users = seeing
	}
	for _, user := range users {
		switch isOwn := user.file.source.role == Provider; {
		case len(seeing) <= few && slices.Contains(seeing, user), user.receiver == d.receiver && user.file.source == d.file.source, isOwn && bytes.Contains(bytes.ToLower(user.text()), stem):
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
	pkg := d.file.source
	isMethod := d.receiver != ""
	yields := d.yields()
	files := slices.Clone(pkg.files())
	for _, importer := range pkg.importers {
		if token.IsExported(name) && (importer.role == Library && importer.distance <= 1 || importer.role == Provider && !isMethod) {
			files = append(files, importer.files()...)
		}
	}
	if isMethod && token.IsExported(name) {
		files = append(files, slices.DeleteFunc(slices.Clone(w.own), func(f *file) bool { return f.source == pkg })...)
	}
	for _, f := range files {
		if f.words == nil {
			f.words = wordsOf(f.text)
		}
		if !f.words.mayHave(name) {
			continue
		}
		users = append(users, mentions([]*file{f}, name, func(text []byte, at int) bool {
			end := at + len(name)
			return isWordAt(text, at, end) && (yields || end < len(text) && text[end] == '(') && (isMethod && text[at-1] == '.' || !isMethod && f.namesMember(pkg, at))
		})...)
	}
	return users
}

// namesMember reports whether the word at an offset is one of a package's own declarations, by what comes before it.
func (f *file) namesMember(pkg *source, at int) bool {
	if f.text[at-1] != '.' {
		return f.source == pkg || slices.Contains(f.imports()["."], pkg)
	}
	start := at - 1
	for start > 0 && isWordByte(f.text[start-1]) {
		start--
	}
	return slices.Contains(f.imports()[string(f.text[start:at-1])], pkg)
}

func isWordAt(text []byte, start, end int) bool {
	return (start == 0 || !isWordByte(text[start-1])) && (end == len(text) || !isWordByte(text[end]))
}

// Join adds what another name of the same call has found.
func (f *Focus) Join(other *Focus) {
	f.Operations = append(f.Operations, other.Operations...)
	f.names = append(f.names, other.names...)
	f.makers, f.doubtful = append(f.makers, other.makers...), append(f.doubtful, other.doubtful...)
}

// Names reports whether a function of that name is among those that make the call.
func (f *Focus) Names(function string) bool { return slices.Contains(f.names, function) }
