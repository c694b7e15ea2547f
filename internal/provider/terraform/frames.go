package terraform

import (
	"debug/buildinfo"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Module says which packages of a binary are the provider's own.
type Module struct {
	path string
	// main is the import path of the package that stacks call main.
	main string
}

// ModuleOf reads a binary's build information. A packed binary shows none.
func ModuleOf(binary string) Module {
	build, err := buildinfo.ReadFile(binary)
	if err != nil {
		return Module{}
	}
	return Module{build.Main.Path, build.Path}
}

// Blame returns the provider's line that a panic passed through, relative to its
// module, and then the SDK's if it began there. No folder of the build machine is in either.
func (m Module) Blame(stack []Frame) []Frame {
	stack = slices.DeleteFunc(slices.Clone(stack), func(f Frame) bool { return plumbing.MatchString(f.Function) && !m.owns(f) })
	if len(stack) == 0 {
		return nil
	}
	if m.path == "" {
		m.path = m.guessFrom(stack[len(stack)-1])
	}
	if own := slices.IndexFunc(stack, m.owns); own > 0 {
		return []Frame{m.locate(stack[own]), m.locate(stack[0])}
	}
	return []Frame{m.locate(stack[0])}
}

// guessFrom takes the module from the frame that the plugin SDK called, which is the provider's own.
func (m Module) guessFrom(outermost Frame) string {
	const hostOwnerName = 3
	pkg, _ := m.split(outermost)
	elements := strings.Split(pkg, "/")
	length := slices.IndexFunc(elements, func(element string) bool { return strings.HasPrefix(element, "terraform-provider-") }) + 1
	if length == 0 {
		length = min(hostOwnerName, len(elements))
	}
	if length < len(elements) && majorVersion.MatchString(elements[length]) {
		length++
	}
	return strings.Join(elements[:length], "/")
}

var majorVersion = regexp.MustCompile(`^v\d+$`)

// split returns a frame's package, and its function within that.
func (m Module) split(f Frame) (pkg, function string) {
	name, _, _ := strings.Cut(f.Function, "[") // type arguments have slashes too
	slash := strings.LastIndexByte(name, '/') + 1
	last, function, _ := strings.Cut(f.Function[slash:], ".")
	pkg = strings.ReplaceAll(f.Function[:slash]+last, "%2e", ".")
	if pkg == "main" && strings.HasPrefix(m.main, m.path) && m.path != "" {
		pkg = m.main
	}
	return pkg, function
}

func (m Module) owns(f Frame) bool {
	pkg, _ := m.split(f)
	return pkg == "main" || m.path != "" && strings.HasPrefix(pkg+"/", m.path+"/")
}

func (m Module) locate(f Frame) Frame {
	pkg, function := m.split(f)
	file := path.Join(pkg, path.Base(f.File))
	_, cached, inCache := strings.Cut(f.File, "/pkg/mod/")
	switch {
	case pkg == "main":
		file = path.Base(f.File)
	case m.owns(f):
		file = strings.TrimPrefix(file, m.path+"/")
	case inCache:
		file = cached
	case !path.IsAbs(f.File) && strings.Contains(f.File, "@"):
		file = f.File
	}
	return Frame{Function: function, File: file, Line: f.Line}
}
