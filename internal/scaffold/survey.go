package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsimple"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/har"
	"github.com/drift/drift/internal/format/openapi"
	"github.com/drift/drift/internal/format/pulumi"
	"github.com/drift/drift/internal/format/vcr"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/stream"
)

// plan is what the templates are filled from.
type plan struct {
	Config, Source string
	Minute         int
	Probes         []probePlan
	Live           []liveProbe
	// Host and Header are where recordings went, and what carried their credential.
	Host, Header string
	// Variables are those that the live probes need, besides the URL and the token.
	Variables []string
	NeedsCLI  bool
	Found     []string

	names map[string]bool
}

type probePlan struct {
	Name string
	// Off says why the probe is switched off, if it is.
	Off      string
	Files    []string
	Provider config.Terraform
}

var (
	providerModule = regexp.MustCompile(`terraform-provider-|hashicorp/terraform|pulumi/pulumi`)
	notInName      = regexp.MustCompile(`[^a-z0-9]+`)
	fillerWords    = []string{"internal", "services", "service", "testdata", "fixtures", "cassettes", "test", "tests", "pkg", "cmd"}
)

func survey(ctx context.Context, progress func(string)) (*plan, error) {
	p := &plan{names: map[string]bool{}}
	for _, dir := range []string{"provider", "."} {
		if module, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil && providerModule.Match(module) {
			p.Source = dir
		}
	}
	if p.Source != "" {
		p.Found = append(p.Found, "Found a provider's Go module in "+p.Source+"/")
	}
	progress("looking for recordings and schemas")
	found, err := observe.Discover(".", vcr.Format.Name, har.Format.Name, openapi.Format.Name, pulumi.Format.Name)
	if err != nil {
		return nil, err
	}
	// Recordings share a probe with their folder; a schema has its own.
	groups := map[string][]observe.Found{}
	for _, file := range found {
		key := strings.TrimSuffix(file.Path, filepath.Ext(file.Path))
		if file.Format == vcr.Format.Name || file.Format == har.Format.Name {
			key = filepath.Dir(file.Path)
		}
		groups[key] = append(groups[key], file)
	}
	observer := observe.New(config.Defaults(), nil)
	defer observer.Close()
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		progress("reading " + key)
		p.addFiles(key, groups[key], observer.ReadAll(ctx, groups[key]))
	}
	if len(found) > 0 {
		p.Found = append(p.Found, fmt.Sprintf("Found %s, for %s", report.Plural(len(found), "recording or schema file"), report.Plural(len(groups), "probe")))
	}
	if len(p.Live) > 0 {
		p.Found = append(p.Found, "Proposed "+report.Plural(len(p.Live), "live probe")+", switched off")
	}
	p.addLockedProviders()
	return p, ctx.Err()
}

// name makes a probe's name, unique so far, out of a path.
func (p *plan) name(from, fallback string) string {
	words := slices.DeleteFunc(notInName.Split(strings.ToLower(from), -1), func(word string) bool { return word == "" || slices.Contains(fillerWords, word) })
	base := cmp.Or(strings.Join(words[max(0, len(words)-6):], "-"), fallback)
	name := base
	for n := 2; p.names[name]; n++ {
		name = fmt.Sprint(base, "-", n)
	}
	p.names[name] = true
	return name
}

func (p *plan) addFiles(key string, files []observe.Found, seen observe.Observation) {
	planned := probePlan{Name: p.name(key, "recordings"), Files: patterns(files)}
	switch {
	case len(seen.Errors) > 0:
		planned.Off = seen.Errors[0].Error()
	case len(seen.Sets) != 1 || !seen.Sets[0].HasTree():
		planned.Off = "none of its responses is JSON"
	default:
		p.propose(seen.Sets[0], files[0])
	}
	if p.Probes = append(p.Probes, planned); planned.Off != "" {
		p.Found = append(p.Found, "Switched off "+planned.Name+": "+planned.Off)
	}
}

// patterns names the files of one folder by a glob, so that later ones count
// too, unless that would take in other files.
func patterns(files []observe.Found) []string {
	var names []string
	for _, file := range files {
		names = append(names, strings.ReplaceAll(filepath.ToSlash(file.Path), "${", "$${"))
	}
	if files[0].Format != vcr.Format.Name && files[0].Format != har.Format.Name {
		return names
	}
	dir, base := path.Split(names[0])
	entries, _ := os.ReadDir(filepath.Dir(files[0].Path)) // it was walked a moment ago
	for _, ending := range []string{base[max(0, strings.Index(base, ".")):], path.Ext(base)} {
		var matches []string
		for _, entry := range entries {
			if strings.HasSuffix(strings.ToLower(entry.Name()), strings.ToLower(ending)) {
				matches = append(matches, dir+entry.Name())
			}
		}
		if slices.Equal(matches, names) {
			return []string{dir + "*" + ending}
		}
	}
	return names
}

type lockFile struct {
	Providers []struct {
		Address string   `hcl:"address,label"`
		Version string   `hcl:"version"`
		Rest    hcl.Body `hcl:",remain"`
	} `hcl:"provider,block"`
	Rest hcl.Body `hcl:",remain"`
}

var defaultRegistry = regexp.MustCompile(`^registry\.(?:terraform\.io|opentofu\.org)/`)

func (p *plan) addLockedProviders() {
	var files []string
	_ = probe.Walk(".", func(name string) { // Discover has walked it without an error
		if filepath.Base(name) == ".terraform.lock.hcl" {
			files = append(files, name)
		}
	})
	known := map[string]bool{}
	for _, name := range files {
		var lock lockFile
		data, err := stream.ReadFile(name, stream.MiB)
		if err == nil {
			err = hclsimple.Decode(name, data, nil, &lock)
		}
		if err == nil && len(lock.Providers) == 0 {
			err = errors.New("no provider is found in it; `terraform init` writes it again")
		}
		if err != nil {
			p.Found = append(p.Found, fmt.Sprintf("Skipped %s: %v", name, err))
		}
		for _, locked := range lock.Providers {
			source := defaultRegistry.ReplaceAllString(locked.Address, "")
			if known[source] {
				continue
			}
			// The point is to hear of the next release, which a pin would rule out.
			planned := probePlan{Name: p.name("provider-"+path.Base(source), ""), Provider: config.Terraform{Source: source, Version: ">= " + locked.Version}}
			if p.Source != "" && filepath.Dir(name) != "." {
				planned.Off = "it is only used by " + filepath.ToSlash(filepath.Dir(name))
			}
			known[source], p.NeedsCLI, p.Probes = true, true, append(p.Probes, planned)
			p.Found = append(p.Found, "Found the provider "+source+" in "+name)
		}
	}
}
