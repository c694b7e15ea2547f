package scaffold

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/lazy"
)

// varFile is a file of values for a root module's variables.
type varFile struct {
	// path is from the top of the repository, and name from the module.
	path, name string
	// sets names the module's variables that it has values for.
	sets []string
}

var (
	varFileName = lazy.Regexp(`\.tfvars(?:\.json)?$`)
	// automaticName matches the files that the CLI reads without being told to.
	automaticName = lazy.Regexp(`^(?:terraform|[^/]*\.auto)\.tfvars(?:\.json)?$`)
	sampleName    = lazy.Regexp(`(?i)(?:^|[^a-z])(?:example|sample|template)s?[^a-z]`)
)

func isVarFile(name string) bool { return varFileName().MatchString(name) }

// environment returns the name of what the file is for: prod, for both prod.tfvars and prod/terraform.tfvars.
func (v varFile) environment() string {
	stem := varFileName().ReplaceAllString(filepath.Base(v.path), "")
	if stem == "terraform" {
		return filepath.Base(filepath.Dir(v.path))
	}
	return stem
}

func (v varFile) competesWith(other varFile) bool {
	isShared := func(name string) bool { return slices.Contains(other.sets, name) }
	return v.path != other.path && slices.ContainsFunc(v.sets, isShared)
}

// varFiles are those of one root module, by how a plan gets them.
type varFiles struct {
	// automatic need no argument. shared go into every plan, since no other file has their variables.
	automatic, shared []varFile
	// alternatives set the same variables, so each is for an environment of its own.
	alternatives []varFile
}

// readVarFiles leaves out samples, and files that set no variable of the module, such as a backend's settings.
func (p *proposal) readVarFiles(f *folder) (files varFiles) {
	var named []varFile
	for _, path := range f.varFiles {
		name, _ := filepath.Rel(f.dir, path) // it was found below
		file := varFile{path: path, name: filepath.ToSlash(name)}
		isAutomatic := automaticName().MatchString(file.name)
		if !isAutomatic && (isFixture(file.name) || sampleName().MatchString(file.name)) {
			continue
		}
		assigned, err := tfconfig.AssignedVariables(path)
		if err != nil {
			p.passOver("%v", err)
		}
		file.sets = slices.DeleteFunc(assigned, func(name string) bool {
			_, isDeclared := f.Variables[name]
			return !isDeclared
		})
		switch {
		case isAutomatic:
			files.automatic = append(files.automatic, file)
		case len(file.sets) > 0:
			named = append(named, file)
		}
	}
	for _, file := range named {
		if slices.ContainsFunc(named, file.competesWith) {
			files.alternatives = append(files.alternatives, file)
		} else {
			files.shared = append(files.shared, file)
		}
	}
	return files
}

// unassigned lists the variables that have no default, and no value in any of the files.
func (f *folder) unassigned(files []varFile) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.Variables)), func(name string) bool {
		sets := func(file varFile) bool { return slices.Contains(file.sets, name) }
		return f.Variables[name] || slices.ContainsFunc(files, sets)
	})
}

// selectedWorkspace returns the one that `workspace select` has chosen here, or "" for the default one.
func (f *folder) selectedWorkspace() string {
	name := strings.TrimSpace(readText(filepath.Join(tfconfig.DataDir(f.dir), "environment")))
	if name == "default" {
		return ""
	}
	return name
}

// hasWorkspace knows the local ones, and of a backend's only the one that is selected.
func (f *folder) hasWorkspace(name string) bool {
	isLocal := disk.IsDir(filepath.Join(f.dir, workspacesFolder, name))
	return name != "" && (isLocal || name == f.selectedWorkspace())
}
