package scaffold

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/phrase"
)

// modelProbe is what the vendor publishes: files of a git repository, or else a URL.
type modelProbe struct {
	Name, Off string
	Git       *config.Git
	URL       string

	what string
}

const downloadTimeout = time.Minute

// addModels reads each model that the repository or its SDK names, so that none is proposed that does not work.
func (p *proposal) addModels(ctx context.Context, r *repository) {
	const mostURLs = 3
	var scripts []string
	for _, flow := range r.flows {
		scripts = append(scripts, flow.file)
	}
	for _, name := range r.files {
		if isBuildScript(name) {
			scripts = append(scripts, name)
		}
	}
	scripts = append(scripts, generatorSettings(".")...)
	for _, sdk := range r.sdks(ctx) {
		address, _ := sdk.origin()
		if files := sdk.models(r); len(files) > 0 && address != "" {
			git := &config.Git{URL: address, Files: files}
			what := phrase.Few(files, 2) + " in " + git.URL
			p.addModel(ctx, r, modelProbe{Git: git, what: what}, &config.Probe{Git: git})
		} else {
			scripts = append(scripts, generatorSettings(sdk.Dir)...)
		}
	}
	addresses := modelURLsIn(scripts)
	for _, address := range addresses[:min(len(addresses), mostURLs)] {
		p.addModel(ctx, r, modelProbe{URL: address, what: address}, &config.Probe{Files: []string{address}})
	}
}

func (p *proposal) addModel(ctx context.Context, r *repository, proposed modelProbe, source *config.Probe) {
	r.progress("reading " + proposed.what)
	source.Timeout = config.Duration(downloadTimeout)
	seen := r.observer.Run(ctx, source, observe.Known{})
	switch {
	case len(seen.Errors) > 0 && proposed.Git == nil:
		p.passOver("what may be the vendor's model, which could not be read: %v", seen.Errors[0])
		return
	case len(seen.Errors) > 0:
		proposed.Off = "it could not be read just now: " + seen.Errors[0].Error()
	case len(seen.Sets) != 1 || !seen.Sets[0].Kind.Declared():
		return // the name only looked like a model's
	}
	proposed.Name = p.name("vendor", "")
	p.Models = append(p.Models, proposed)
}

var (
	buildScript = lazy.Regexp(`(?i)(?:^|/)(?:(?:gnu)?makefile|justfile|taskfile\.ya?ml|` +
		`[^/]*\.(?:sh|mk)|[^/]*(?:gen|generate|main|tools)\.go|\.stats\.ya?ml)$`)
	anyURL    = lazy.Regexp(`https?://[\w.:-]+/[\w./%@~+=-]*\w`)
	modelName = lazy.Regexp(
		`(?i)(?:open-?api|swagger|discovery|smithy|api-docs|\boas|\bspecs?\b).*\.(?:json|ya?ml)$`)
)

func isBuildScript(name string) bool {
	return buildScript().MatchString(filepath.ToSlash(name)) && !isFixture(name)
}

// generatorSettings lists the scripts at the top of a module, and the settings that generators hide one level down.
func generatorSettings(dir string) (names []string) {
	for _, pattern := range []string{"*", "scripts/*", ".*/workflow.yaml"} {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are valid
		for _, match := range matches {
			if isBuildScript(match) || strings.HasSuffix(match, "/workflow.yaml") {
				names = append(names, filepath.Join(dir, match))
			}
		}
	}
	return names
}

// modelURLsIn reads scripts whole, and of Go files only the go:generate lines.
func modelURLsIn(scripts []string) (addresses []string) {
	for _, name := range scripts {
		for line := range strings.Lines(readText(name)) {
			if filepath.Ext(name) != ".go" || strings.HasPrefix(line, "//go:generate") {
				addresses = append(addresses, modelURLs(line)...)
			}
		}
	}
	return collect.Distinct(addresses)
}

// modelURLs leaves out an address that a variable completes, or that holds credentials or a query.
func modelURLs(line string) (addresses []string) {
	for _, at := range anyURL().FindAllStringIndex(line, -1) {
		address := line[at[0]:at[1]]
		rest := line[at[1]:]
		goesOn := strings.HasPrefix(rest, "?") || strings.HasPrefix(rest, "$")
		namesModel := modelName().MatchString(address) || document.NamedAsGraphQL(address)
		if namesModel && !goesOn {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
