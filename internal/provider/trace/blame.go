package trace

import (
	"debug/buildinfo"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/lazy"
)

// plumbing matches the functions that a provider's panic passes through, but that are never to blame:
// those of Go's own library, of the plugin SDKs and of gRPC.
var plumbing = lazy.Regexp(`^(?:panic$|` +
	`(?:runtime|internal|reflect|encoding|strings|strconv|bytes|sync|fmt|sort|slices|maps|math|time|regexp|` +
	`net|os|io|log)[./]|` +
	`github\.com/hashicorp/(?:terraform-plugin-|go-cty|go-plugin|terraform/)|github\.com/zclconf/|` +
	`github\.com/pulumi/(?:pulumi/|pulumi-go-provider|pulumi-terraform-bridge/|terraform-plugin-)|` +
	`github\.com/grpc-ecosystem/|go\.opentelemetry\.io/|google\.golang\.org/)`)

// module says which packages of a binary are the provider's own.
type module struct {
	path string
	// main is the import path of the package that stacks call main.
	main string
}

// moduleOf reads a binary's build information. Some builds show none.
func moduleOf(binary string) module {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return module{}
	}
	return module{path: info.Main.Path, main: info.Path}
}

// blame returns the provider's line that a panic passed through, relative to its
// module, and then the SDK's if it began there. No folder of the build machine is in either.
func (m module) blame(stack []frame) []frame {
	isPlumbing := func(f frame) bool { return plumbing().MatchString(f.function) && !m.owns(f) }
	stack, isBridged := belowBridge(stack)
	stack = slices.DeleteFunc(slices.Clone(stack), isPlumbing)
	if len(stack) == 0 {
		return nil
	}
	if m.path == "" || isBridged && !m.owns(stack[len(stack)-1]) {
		m.path = m.guessFrom(stack[len(stack)-1])
	}
	if own := slices.IndexFunc(stack, m.owns); own > 0 {
		return []frame{m.locate(stack[own]), m.locate(stack[0])}
	}
	return []frame{m.locate(stack[0])}
}

// belowBridge returns the frames of the Terraform provider that Pulumi's bridge has called, or else all of them.
func belowBridge(stack []frame) (frames []frame, isBridged bool) {
	// The frames before the last panic are those of whoever caught it, and passed it on.
	for i, f := range slices.Backward(stack) {
		if f.function == "panic" {
			stack = stack[i:]
			break
		}
	}
	isInSDK := func(f frame) bool { return strings.HasPrefix(f.function, "github.com/hashicorp/terraform-plugin-") }
	isInBridge := func(f frame) bool { return strings.Contains(f.function, "/pulumi-terraform-bridge/") }
	bridge := slices.IndexFunc(stack, isInBridge)
	if bridge < 0 || !slices.ContainsFunc(stack[:bridge], isInSDK) {
		return stack, false
	}
	return stack[:bridge], true
}

var majorVersion = lazy.Regexp(`^v\d+$`)

// guessFrom takes the module from the frame that the plugin SDK called, which is the provider's own.
func (m module) guessFrom(outermost frame) string {
	const hostOwnerName = 3
	pkg, _ := m.split(outermost)
	elements := strings.Split(pkg, "/")
	namesProvider := func(element string) bool { return strings.HasPrefix(element, "terraform-provider-") }
	length := slices.IndexFunc(elements, namesProvider) + 1
	if length == 0 {
		length = min(hostOwnerName, len(elements))
	}
	if length < len(elements) && majorVersion().MatchString(elements[length]) {
		length++
	}
	return strings.Join(elements[:length], "/")
}

// split returns a frame's package, and its function within that.
func (m module) split(f frame) (pkg, function string) {
	name, _, _ := strings.Cut(f.function, "[") // type arguments have slashes too
	afterSlash := strings.LastIndexByte(name, '/') + 1
	last, function, _ := strings.Cut(f.function[afterSlash:], ".")
	pkg = strings.ReplaceAll(f.function[:afterSlash]+last, "%2e", ".")
	if pkg == "main" && m.path != "" && strings.HasPrefix(m.main, m.path) {
		pkg = m.main
	}
	return pkg, function
}

func (m module) owns(f frame) bool {
	pkg, _ := m.split(f)
	return pkg == "main" || m.path != "" && strings.HasPrefix(pkg+"/", m.path+"/")
}

// locate names a frame's file as it is on any machine.
func (m module) locate(f frame) frame {
	pkg, function := m.split(f)
	file := path.Join(pkg, path.Base(f.file))
	_, cached, inCache := strings.Cut(f.file, "/pkg/mod/")
	switch {
	case pkg == "main":
		file = path.Base(f.file)
	case m.owns(f):
		file = strings.TrimPrefix(file, m.path+"/")
	case inCache:
		file = cached
	case !path.IsAbs(f.file) && strings.Contains(f.file, "@"):
		file = f.file // it was built with -trimpath
	}
	return frame{function: function, file: file, line: f.line}
}

// Program is a provider whose panics are to be blamed. It is safe for concurrent use.
type Program struct {
	findModule sync.Once
	module     module
}

// Panic returns the text and the lines of the panic in a Go program's output, if it has one.
// source is the folder of its code, from which a line is quoted, and may be empty.
func (p *Program) Panic(output, binary, source string) (text string, sites []finding.Site) {
	text, stack := parsePanic(output)
	if len(stack) == 0 {
		return text, nil
	}
	p.findModule.Do(func() { p.module = moduleOf(binary) })
	for i, f := range p.module.blame(stack) {
		site := finding.Site{File: f.file, Line: f.line, Function: f.function, InSDK: i > 0}
		if source != "" && !site.InSDK {
			site.Quote(linesOf(filepath.Join(source, f.file)))
		}
		sites = append(sites, site)
	}
	return text, sites
}

// linesOf has none for a file that is not there. A site then only lacks its code.
func linesOf(file string) []string {
	return strings.Split(strings.ReplaceAll(string(disk.ReadSmall(file)), "\r\n", "\n"), "\n")
}
