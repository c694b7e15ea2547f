package scaffold

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/module"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/support/process"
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
func (p *plan) addModels(ctx context.Context, r *repository) {
	const mostURLs = 3
	var scripts []string
	for _, flow := range r.flows {
		scripts = append(scripts, flow.file)
	}
	scripts = append(append(scripts, slices.DeleteFunc(slices.Clone(r.files), func(name string) bool { return !isBuildScript(name) })...), generatorSettings(".")...)
	for _, sdk := range r.sdks(ctx) {
		address, _ := sdk.origin()
		if files := sdk.models(r); len(files) > 0 && address != "" {
			git := &config.Git{URL: address, Files: files}
			p.addModel(ctx, r, modelProbe{Git: git, what: phrase.Few(files, 2) + " in " + git.URL}, &config.Probe{Git: git})
		} else {
			scripts = append(scripts, generatorSettings(sdk.Dir)...)
		}
	}
	var addresses []string
	for _, name := range scripts {
		for line := range strings.Lines(readText(name)) {
			if filepath.Ext(name) != ".go" || strings.HasPrefix(line, "//go:generate") {
				addresses = append(addresses, modelURLs(line)...)
			}
		}
	}
	addresses = collect.Distinct(addresses)
	for _, address := range addresses[:min(len(addresses), mostURLs)] {
		p.addModel(ctx, r, modelProbe{URL: address, what: address}, &config.Probe{Files: []string{address}})
	}
}

func (p *plan) addModel(ctx context.Context, r *repository, planned modelProbe, trial *config.Probe) {
	r.progress("reading " + planned.what)
	trial.Timeout = config.Duration(downloadTimeout)
	switch seen := r.observer.Run(ctx, trial); {
	case len(seen.Errors) > 0 && planned.Git == nil:
		p.passOver("what may be the vendor's model, which could not be read: %v", seen.Errors[0])
		return
	case len(seen.Errors) > 0:
		planned.Off = "it could not be read just now: " + seen.Errors[0].Error()
	case len(seen.Sets) != 1 || !seen.Sets[0].Kind.Declared():
		return // the name only looked like a model's
	}
	planned.Name = p.name("vendor", "")
	p.Models = append(p.Models, planned)
}

var (
	buildScript = regexp.MustCompile(`(?i)(?:^|/)(?:(?:gnu)?makefile|justfile|taskfile\.ya?ml|[^/]*\.(?:sh|mk)|[^/]*(?:gen|generate|main|tools)\.go|\.stats\.ya?ml)$`)
	anyURL      = regexp.MustCompile(`https?://[\w.:-]+/[\w./%@~+=-]*\w`)
	modelName   = regexp.MustCompile(`(?i)(?:open-?api|swagger|discovery|smithy|api-docs|\boas|\bspecs?\b).*\.(?:json|ya?ml)$|\.graphqls?$`)
)

func isBuildScript(name string) bool {
	return buildScript.MatchString(filepath.ToSlash(name)) && !isFixture(name)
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

// modelURLs leaves out an address that a variable completes, or that holds credentials or a query.
func modelURLs(line string) (addresses []string) {
	for _, at := range anyURL.FindAllStringIndex(line, -1) {
		if address := line[at[0]:at[1]]; modelName.MatchString(address) && !strings.ContainsAny(line[at[1]:min(at[1]+1, len(line))], "?$") {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// sdk is a module that the provider requires, as `go mod download` describes it.
type sdk struct {
	Path, Dir string
	Origin    struct{ VCS, URL, Subdir string }
}

// sdks downloads the direct requirements that bear the provider's name.
func (r *repository) sdks(ctx context.Context) (found []sdk) {
	if r.module.name == "" {
		return nil
	}
	bare := func(text string) string { return notInName.ReplaceAllString(strings.ToLower(text), "") }
	for _, required := range r.module.file.Require {
		name := required.Mod.Path
		if required.Indirect || pluginLibrary.MatchString(name) || !strings.Contains(bare(strings.TrimPrefix(name, "github.com/")), bare(strings.TrimSuffix(r.module.name, "-beta"))) {
			continue
		}
		r.progress("downloading " + name)
		if downloaded, err := download(ctx, required.Mod); err == nil && downloaded.Dir != "" {
			found = append(found, downloaded)
		}
	}
	return found
}

// download runs outside the provider's module, whose go.sum it would otherwise write to.
func download(ctx context.Context, version module.Version) (downloaded sdk, err error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	cmd := process.Command(ctx, config.Defaults().Environment(nil), "go", "mod", "download", "-json", "--", version.String())
	defer cmd.Kill()
	cmd.Dir = os.TempDir()
	output, err := cmd.Output()
	if err != nil {
		return sdk{}, err
	}
	err = json.Unmarshal(output, &downloaded)
	return downloaded, err
}

// origin returns no URL unless the module's path or its proxy says where it lives.
func (s sdk) origin() (repository, folder string) {
	if s.Origin.VCS == "git" {
		return s.Origin.URL, s.Origin.Subdir
	}
	unversioned, _, _ := module.SplitPathVersion(s.Path)
	if parts := strings.SplitN(unversioned, "/", 4); len(parts) >= 3 && parts[0] == "github.com" {
		return "https://" + strings.Join(parts[:3], "/"), strings.Join(parts[3:], "")
	}
	return "", ""
}

// models lists, from the top of the SDK's repository, the models in its module. Where
// it has many, as an SDK of many services does, they are those of the packages that the provider imports.
func (s sdk) models(r *repository) (files []string) {
	const few = 4
	byFormat := map[document.Name][]string{}
	_ = fs.WalkDir(os.DirFS(s.Dir), ".", func(name string, entry fs.DirEntry, err error) error { // what cannot be read is no model
		if err == nil && entry.Type().IsRegular() && probe.IsDataFile(name) && !isFixture(name) {
			if is := observe.FormatOf(filepath.Join(s.Dir, name)); format.IsModel(is) {
				byFormat[is] = append(byFormat[is], name)
			}
		}
		return nil
	})
	for _, is := range slices.Sorted(maps.Keys(byFormat)) {
		if len(byFormat[is]) > len(files) {
			files = byFormat[is]
		}
	}
	if len(files) > few {
		imported := r.imports(s.Path)
		files = slices.DeleteFunc(files, func(name string) bool { return !imported[path.Join(s.Path, path.Dir(name))] })
	}
	_, folder := s.origin()
	for i, name := range files {
		files[i] = path.Join(folder, name)
	}
	return files
}

// imports returns the packages of a module that the repository's code names.
func (r *repository) imports(modulePath string) map[string]bool {
	imported := map[string]bool{}
	mention := regexp.MustCompile(`"(` + regexp.QuoteMeta(modulePath) + `/[^"]*)"`)
	for _, name := range r.files {
		if filepath.Ext(name) == ".go" {
			for _, match := range mention.FindAllStringSubmatch(readText(name), -1) {
				imported[match[1]] = true
			}
		}
	}
	return imported
}
