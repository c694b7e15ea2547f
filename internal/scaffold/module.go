package scaffold

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/support/lazy"
)

// providerModule is the Go module of the provider that the repository holds. It is zero if there is none.
type providerModule struct {
	dir string
	// name is the provider's type, such as vault.
	name string
	// main is the folder of its main package, if it is a Terraform provider.
	main string
	file *modfile.File
}

var (
	pluginLibrary = lazy.Regexp(`terraform-provider-|hashicorp/terraform|pulumi/pulumi`)
	providerName  = lazy.Regexp(`(?:terraform-provider|pulumi)-([\w-]+)`)
)

// builds reports whether drift can build and run it.
func (m providerModule) builds() bool { return m.main != "" }

var servesPlugin = lazy.Regexp(`(?ms)^package main\b.*\b(?:plugin|providerserver|tf[56]server)\.Serve\(`)

// mainOf returns the top of a module if that is a provider, or else the highest folder below it that serves one.
func mainOf(dir string, goFiles []string) (main string) {
	if terraform.IsSource(dir) {
		return dir
	}
	if !strings.Contains(readText(filepath.Join(dir, "go.mod")), "hashicorp/terraform-plugin-") {
		return ""
	}
	for _, name := range goFiles {
		folder := filepath.ToSlash(filepath.Dir(name))
		isBelow := dir == "." || strings.HasPrefix(folder, dir+"/")
		isHigher := main == "" || strings.Count(folder, "/") < strings.Count(main, "/")
		if isBelow && isHigher && !isFixture(name) && servesPlugin().MatchString(readText(name)) {
			main = folder
		}
	}
	return main
}

func findModule(goFiles []string) (m providerModule) {
	for _, dir := range []string{"provider", "."} {
		text := readText(filepath.Join(dir, "go.mod"))
		file, err := modfile.ParseLax("go.mod", []byte(text), nil)
		if err != nil || file.Module == nil || !pluginLibrary().MatchString(text) {
			continue
		}
		m = providerModule{dir: dir, main: mainOf(dir, goFiles), file: file}
		top, _ := os.Getwd() // without it, only the module names the provider
		if match := providerName().FindStringSubmatch(file.Module.Mod.Path + " " + filepath.Base(top)); match != nil {
			m.name = strings.ToLower(match[1])
		}
	}
	return m
}

// addOwnReads has the repository's provider read its data sources, where no state or server gives it more.
func (p *proposal) addOwnReads(r *repository) {
	runsOwnProvider := func(probe refreshProbe) bool { return probe.Provider.Build != "" && probe.Off == "" }
	if !r.module.builds() || p.Server != nil || slices.ContainsFunc(p.Refreshes, runsOwnProvider) {
		return
	}
	proposed := refreshProbe{Name: p.name("reads", ""), AllData: true}
	proposed.Provider.Build = r.module.main
	proposed.settings = r.ownSettings()
	if len(proposed.Needs()) == 0 {
		proposed.Off = "neither its documentation nor its source names a variable for its credentials; " +
			"add them under env or config"
	}
	p.Refreshes = append(p.Refreshes, proposed)
}

var (
	indexPage      = lazy.Regexp(`^(?:website/)?docs/index\.`)
	testSupport    = lazy.Regexp(`test|sweep`)
	environmentUse = lazy.Regexp(`(?:Getenv|LookupEnv|EnvDefaultFunc)\((?:\[\]string\{)?("[^)}]*)`)
)

// findSettings goes by the provider's front page, and by the variables that its code reads.
func (r *repository) findSettings() settings {
	var texts []string
	for _, name := range r.files {
		if indexPage().MatchString(filepath.ToSlash(name)) {
			texts = append(texts, readText(name))
		}
	}
	for _, name := range r.goFiles() {
		isForTests := strings.HasSuffix(name, "_test.go") || testSupport().MatchString(filepath.Dir(name))
		if !isForTests && !isFixture(name) {
			for _, use := range environmentUse().FindAllStringSubmatch(readText(name), -1) {
				texts = append(texts, use[1])
			}
		}
	}
	return ownSettingsIn(strings.Join(texts, "\n"), r.module.name)
}
