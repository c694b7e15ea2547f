package program

import (
	"bytes"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Unloaded looks for code that p does not hold, and that may read a key of a call's response.
// It names the file, or the rest of the provider if the call was found nowhere.
func (p *Program) Unloaded(focus *Focus, key string) (where string, found bool) {
	if len(focus.callers) == 0 && !p.whole {
		return "the rest of the provider", true
	}
	isUnloaded := func(d *declaration) bool { return d.kind == token.FUNC && !p.slice.kept[d] }
	for _, d := range focus.callers {
		if isUnloaded(d) && !d.file.helpsTests() {
			return p.relative(d.file.name), true
		}
	}
	for _, d := range focus.doubtful {
		if isUnloaded(d) && d.file.mayRead(key) {
			return p.relative(d.file.name), true
		}
	}
	for _, f := range p.unlisted() {
		isCalled := func(name string) bool { return bytes.Contains(f.text, []byte(name+"(")) }
		if f.mayRead(key) && (len(focus.names) == 0 || slices.ContainsFunc(focus.names, isCalled)) {
			return p.relative(f.name), true
		}
	}
	return "", false
}

func (f *file) mayRead(key string) bool {
	if f.folded == "" {
		f.folded = folded(f.text)
	}
	return strings.Contains(f.folded, folded([]byte(key)))
}

// folded spells text so that a key and a field that is named after it are the same: "day_kind" and DayKind.
func folded(text []byte) string { return withoutSeparators.Replace(string(bytes.ToLower(text))) }

var withoutSeparators = strings.NewReplacer("-", "", "_", "")

func (w *Workspace) relative(name string) string {
	relative, _ := filepath.Rel(w.Dir, name) // both are absolute
	return filepath.ToSlash(relative)
}

// findUnlisted returns the Go files of the provider's repository that are in no listed
// package: those under a build tag, in a nested module, or outside the folder that was named.
func (w *Workspace) findUnlisted() (unlisted []*file) {
	top := w.moduleDir()
	listed := w.listedFiles()
	// The walk never fails, since what cannot be read is not built either.
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && name != top && isIgnoredByGo(entry.Name()) {
			return fs.SkipDir
		}
		if listed[name] || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		f := &file{name: name}
		f.text, _ = os.ReadFile(name)
		f.declarations = split(f)
		if !f.helpsTests() {
			unlisted = append(unlisted, f)
		}
		return nil
	})
	return unlisted
}

func isIgnoredByGo(folder string) bool {
	return folder == "vendor" || folder == "testdata" || folder[0] == '.' || folder[0] == '_'
}

// moduleDir returns the top of the module that Dir lies in.
func (w *Workspace) moduleDir() string {
	top := w.Dir
	for _, s := range w.sources {
		if s.role == Provider && s.Module.Dir != "" && strings.HasPrefix(w.Dir, s.Module.Dir) {
			top = s.Module.Dir
		}
	}
	return top
}

func (w *Workspace) listedFiles() map[string]bool {
	listed := map[string]bool{}
	for _, f := range w.own {
		listed[f.name] = true
	}
	for _, s := range w.sourcesWhere(func(s *source) bool { return s.role == Library }) {
		for _, name := range s.GoFiles {
			listed[name] = true
		}
	}
	return listed
}
