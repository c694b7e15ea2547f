package scaffold

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/tfconfig"
)

// workspacesFolder is where the local backend keeps the state of each workspace but the default one.
const workspacesFolder = "terraform.tfstate.d"

// folder is one that has Terraform's files.
type folder struct {
	tfconfig.Outline
	dir  string
	lock tfconfig.Lock
	// hasConfiguration is false where there is only a state or a lock file.
	hasConfiguration bool
	states           []string
	// varFiles are in it, or in a folder below that has no configuration of its own.
	varFiles []string
	// isCalled is set if another folder has it as a module.
	isCalled bool
}

// addFolders proposes the probes of each root module, and of each lock file.
func (p *proposal) addFolders(ctx context.Context, r *repository) {
	folders := p.readFolders(r.files)
	hasRoot := slices.ContainsFunc(folders, (*folder).isRoot)
	for _, f := range folders {
		p.addReleases(lockedProviders(f.lock), f.dir)
		switch {
		case f.isFixture():
		case f.isRoot() && !r.module.builds():
			p.addPlans(ctx, r, f)
		case f.isRoot():
			p.addRefreshes(ctx, r, f) // a plan would run a release, and not this repository's code
		case !f.hasConfiguration && !hasRoot:
			p.addRefreshes(ctx, r, f) // beside a root module, such a state is likely to be its own
		case f.hasConfiguration && !f.isChild() && !r.module.builds():
			p.passOver("%s/, which has no backend, state, lock file or provider block: "+
				"if it is a root module, give it a `plan` probe", filepath.ToSlash(f.dir))
		}
	}
}

func (p *proposal) readFolders(files []string) (sorted []*folder) {
	folders := findFolders(files)
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		f := folders[dir]
		var errs []error
		f.Outline, errs = tfconfig.ReadOutline(dir)
		for _, called := range f.Calls {
			if child := folders[called]; child != nil && child != f {
				child.isCalled = true
			}
		}
		var err error
		f.lock, err = tfconfig.ReadLock(dir)
		if err != nil {
			p.passOver("%v", err)
		}
		if !f.isFixture() {
			for _, err := range errs {
				p.passOver("%v", err)
			}
		}
		sorted = append(sorted, f)
	}
	return sorted
}

func findFolders(files []string) map[string]*folder {
	folders := map[string]*folder{}
	at := func(dir string) *folder {
		if folders[dir] == nil {
			folders[dir] = &folder{dir: dir}
		}
		return folders[dir]
	}
	for _, name := range files {
		switch {
		case tfconfig.IsFile(name):
			at(filepath.Dir(name)).hasConfiguration = true
		case filepath.Base(name) == tfconfig.LockFileName:
			at(filepath.Dir(name))
		case isState(name):
			f := at(ownerOfState(name))
			f.states = append(f.states, name)
		}
	}
	for _, name := range files {
		if f := nearestConfiguration(folders, name); f != nil && isVarFile(name) {
			f.varFiles = append(f.varFiles, name)
		}
	}
	return folders
}

// isState is false for the empty file that a move to a remote backend leaves behind.
func isState(name string) bool {
	if filepath.Ext(name) != ".tfstate" {
		return false
	}
	info, err := os.Stat(name)
	return err == nil && info.Size() > 0
}

func ownerOfState(name string) string {
	dir := filepath.Dir(name)
	if above := filepath.Dir(dir); filepath.Base(above) == workspacesFolder {
		return filepath.Dir(above)
	}
	return dir
}

func nearestConfiguration(folders map[string]*folder, name string) *folder {
	for name != "." {
		name = filepath.Dir(name)
		if f := folders[name]; f != nil && f.hasConfiguration {
			return f
		}
	}
	return nil
}

// hasRemoteState reports whether a backend holds the state somewhere else than in a file here.
func (f *folder) hasRemoteState() bool { return f.Backend != "" && f.Backend != tfconfig.LocalBackend }

// isFixture reports whether the folder describes nothing real.
func (f *folder) isFixture() bool {
	isExample := strings.HasPrefix(strings.ToLower(f.dir), "example")
	isApplied := isExample && len(f.states) > 0
	// An environment may be called "test".
	isEnvironment := !isExample && !isFixture(f.dir) && f.hasRemoteState()
	return isFixture(f.dir+"/") && !isApplied && !isEnvironment
}

// isChild goes by the calls, and by the folder that Terraform's conventions keep for modules.
func (f *folder) isChild() bool {
	return f.isCalled || slices.Contains(strings.Split(filepath.ToSlash(f.dir), "/"), "modules")
}

// isRoot reports whether somebody runs plans in the folder. A child module may have a lock file or a provider block
// too, but it has no state.
func (f *folder) isRoot() bool {
	hasState := f.Backend != "" || len(f.states) > 0
	isSetUp := len(lockedProviders(f.lock))+len(f.Providers)+len(f.varFiles) > 0
	return f.hasConfiguration && !f.isFixture() && (hasState || isSetUp && !f.isChild())
}
