package scaffold

import (
	"cmp"
	"path/filepath"

	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/disk"
)

// projectSetup is the step of the scheduled workflow that installs a project's dependencies and plugins.
type projectSetup struct {
	Dir      string
	Language language
	// Commands come before `pulumi install`, and provide what it calls.
	Commands []string
}

// language is a runtime for the workflow to install. GoMod has Go's version.
type language struct{ Name, GoMod string }

func (j project) setup() projectSetup {
	s := projectSetup{Dir: filepath.ToSlash(j.dir), Language: language{Name: j.Runtime.Name}}
	options := j.Runtime.Options
	tool := cmp.Or(options.Toolchain, options.PackageManager)
	uses := func(name, lockFile string) bool { return tool == name || tool == "" && j.nearest(lockFile) != "" }
	switch s.Language.Name {
	case "go":
		s.Language.GoMod = j.nearest("go.mod")
	case "nodejs":
		for _, manager := range [][2]string{{"pnpm", "pnpm-lock.yaml"}, {"bun", "bun.lock"}} {
			if uses(manager[0], manager[1]) {
				s.Commands = append(s.Commands, "npm install --global "+manager[0])
			}
		}
	case "python":
		switch {
		case uses("uv", "uv.lock"):
			s.Commands = []string{"pipx install uv"}
		case uses("poetry", "poetry.lock"):
			s.Commands = []string{"pipx install poetry"}
		case options.Virtualenv == "" && disk.IsFile(filepath.Join(j.dir, "requirements.txt")):
			s.Commands = []string{"pip install -r requirements.txt"}
		}
	}
	return s
}

// Languages lists those that the scheduled workflow must install for Pulumi's projects.
func (p *proposal) Languages() (languages []language) {
	for _, s := range p.Projects {
		languages = append(languages, s.Language)
	}
	return collect.DistinctBy(languages, func(l language) string { return l.Name })
}
