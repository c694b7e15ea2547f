package trace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/lazy"
)

// Script is a provider in JavaScript or Python.
type Script struct {
	// Dir is the folder of its source.
	Dir string
	// Serialised is its code, if it is a dynamic provider in JavaScript.
	Serialised string
}

var (
	// runtimeFile matches the files of Node, of Python's own library, of Pulumi and of gRPC, which are never to blame.
	runtimeFile = lazy.Regexp(`^node:|^<frozen |/[Ll]ib/python[\d.]+/(?:[^/]+/)?[^/]+$|` +
		`/(?:@pulumi/(?:pulumi|cmd|provider|runtime)|@grpc|pulumi/(?:dynamic|provider|runtime)|site-packages/grpc)/`)
	// libraryFile captures the name of a file among the installed packages.
	libraryFile = lazy.Regexp(`.*/(?:node_modules|site-packages|dist-packages)/(.+)$`)
)

// Blame returns the provider's line that an exception passed through, and then the library's if it began there.
// It has none where the provider has no part in it.
func (s Script) Blame(e Exception) []finding.Site {
	var stack []frame
	for _, f := range e.stack {
		f.file = strings.ReplaceAll(f.file, `\`, "/")
		isInstalledModule := strings.Contains(path.Base(path.Dir(f.file)), "-packages")
		if isInstalledModule || !runtimeFile().MatchString(f.file) {
			stack = append(stack, f)
		}
	}
	if len(stack) == 0 {
		return nil
	}
	own := slices.IndexFunc(stack, func(f frame) bool { return !libraryFile().MatchString(f.file) })
	if own <= 0 {
		return []finding.Site{s.locate(stack[0])}
	}
	inLibrary := s.locate(stack[0])
	inLibrary.InSDK = true
	return []finding.Site{s.locate(stack[own]), inLibrary}
}

// locate names a frame's file as it is on any machine.
func (s Script) locate(f frame) finding.Site {
	site := finding.Site{File: path.Base(f.file), Line: f.line, Function: strings.TrimPrefix(f.function, "Object.")}
	if match := libraryFile().FindStringSubmatch(f.file); match != nil {
		site.File = match[1]
		return site
	}
	if f.file == finding.DynamicProvider {
		return s.locateSerialised(site)
	}
	// Python's serialised code has the path that it had on the machine which ran it first.
	folders := strings.Split(f.file, "/")
	for i := range folders {
		name := strings.Join(folders[i:], "/")
		if file := filepath.Join(s.Dir, name); filepath.IsLocal(name) && disk.IsFile(file) {
			site.File = path.Clean(name)
			site.Quote(linesOf(file))
			break
		}
	}
	return site
}

// serialisersOwn matches the lines that the serialiser writes around the user's, which have the captured values.
// One of them fails where it requires a package that is not installed.
var serialisersOwn = lazy.Regexp(`^with ?\(|\b__\w+`)

// locateSerialised quotes only the statement, since the lines around it have the values that the code has captured.
func (s Script) locateSerialised(site finding.Site) finding.Site {
	site.Quote(strings.Split(s.Serialised, "\n"))
	site.Excerpt = nil
	site.ExcerptLine = 0
	site.Function = "" // the serialiser has made it up
	if serialisersOwn().MatchString(site.Code) {
		site.Code = ""
	}
	if file, line := s.find(site.Code); file != "" {
		site.File = file
		site.Line = line
		site.Quote(linesOf(filepath.Join(s.Dir, file)))
	}
	return site
}

// scriptFile matches the names of the files that a provider may be written in.
var scriptFile = lazy.Regexp(`\.[cm]?[jt]s$`)

// find returns the place of a serialised statement in the source, if there is just one.
func (s Script) find(statement string) (file string, line int) {
	// The serialiser returns each function, so that its first and last lines gain a little.
	statement = strings.TrimSuffix(strings.TrimPrefix(statement, "return "), ";")
	if statement == "" {
		return "", 0
	}
	places := 0
	for _, name := range scriptsIn(s.Dir) {
		for i, text := range linesOf(filepath.Join(s.Dir, name)) {
			if strings.Contains(strings.Join(strings.Fields(text), " "), statement) {
				places++
				file = name
				line = i + 1
			}
		}
	}
	if places != 1 {
		return "", 0
	}
	return file, line
}

// scriptsIn gives up on a folder with more files than a program has.
func scriptsIn(dir string) (names []string) {
	const mostVisited = 5000
	visited := 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // none is found then
		visited++
		switch {
		case err != nil:
			return fs.SkipDir
		case visited > mostVisited:
			names = nil
			return fs.SkipAll
		case entry.IsDir() && name != "." && (entry.Name() == "node_modules" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case scriptFile().MatchString(name):
			names = append(names, name)
		}
		return nil
	})
	return names
}
