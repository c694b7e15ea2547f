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

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/module"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/support/process"
)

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
	bare := func(text string) string { return notInName().ReplaceAllString(strings.ToLower(text), "") }
	vendor := bare(strings.TrimSuffix(r.module.name, "-beta"))
	for _, required := range r.module.file.Require {
		name := required.Mod.Path
		bearsName := strings.Contains(bare(strings.TrimPrefix(name, "github.com/")), vendor)
		if required.Indirect || pluginLibrary().MatchString(name) || !bearsName {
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
	env := config.Defaults().Environment(nil)
	cmd := process.Command(ctx, env, "go", "mod", "download", "-json", "--", version.String())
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
	// What cannot be read is no model.
	_ = fs.WalkDir(os.DirFS(s.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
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
		isUnused := func(name string) bool { return !imported[path.Join(s.Path, path.Dir(name))] }
		files = slices.DeleteFunc(files, isUnused)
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
	for _, name := range r.goFiles() {
		for _, match := range mention.FindAllStringSubmatch(readText(name), -1) {
			imported[match[1]] = true
		}
	}
	return imported
}
