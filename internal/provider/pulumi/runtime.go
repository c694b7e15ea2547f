package pulumi

import (
	"embed"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/process"
)

// hooks are loaded by Node and Python before a provider that is written for them.
//
//go:embed hooks
var hooks embed.FS

// interpreterVariable matches those that say how Node or Python runs on this machine. A replay needs them too.
var interpreterVariable = lazy.Regexp(
	`^(?:NODE_(?:PATH|OPTIONS)|PYTHON(?:PATH|HOME|USERBASE)|VIRTUAL_ENV|PYENV_\w+|PULUMI_PYTHON_CMD|LD_LIBRARY_PATH)$`)

// withHooks returns an environment that loads the hooks below a folder.
func withHooks(env process.Environment, dir string) process.Environment {
	env = process.Inherited().Where(interpreterVariable().MatchString).With(env)
	dir = filepath.Join(dir, "hooks")
	preload := "--require " + strconv.Quote(filepath.Join(dir, "preload.cjs"))
	env["NODE_OPTIONS"] = strings.TrimSpace(preload + " " + env["NODE_OPTIONS"])
	env["PYTHONPATH"] = strings.Join(append([]string{dir}, filepath.SplitList(env["PYTHONPATH"])...),
		string(filepath.ListSeparator))
	env["PYTHONDONTWRITEBYTECODE"] = "1" // nothing is written in the project
	env["GOTRACEBACK"] = "single"
	return env
}

// throughProxy completes the environment of a plugin that has been rerouted.
// A script may have any address in its code, so those of this machine go to the proxy too, but for the engine's.
func throughProxy(env process.Environment) process.Environment {
	return env.With(process.Environment{
		"DRIFT_PROXY": env["HTTP_PROXY"], "NO_PROXY": "", "no_proxy": "", "no_grpc_proxy": "127.0.0.1",
	})
}

// Project is what drift needs of a Pulumi.yaml.
type Project struct {
	Name string `yaml:"name"`
	Main string `yaml:"main"`
	// Runtime is a language's name, or has that and its options.
	Runtime any `yaml:"runtime"`
	Plugins struct {
		Providers []struct{ Name, Path string } `yaml:"providers"`
	} `yaml:"plugins"`
}

// ProjectFile returns the file that makes a folder a project, or "".
func ProjectFile(dir string) string {
	for _, name := range []string{"Pulumi.yaml", "Pulumi.yml", "Pulumi.json"} {
		if file := filepath.Join(dir, name); disk.IsFile(file) {
			return file
		}
	}
	return ""
}

// ReadProject gives what it can of the project in a folder. The CLI says what is wrong with one.
func ReadProject(dir string) (project Project) {
	_ = yaml.Unmarshal(disk.ReadSmall(ProjectFile(dir)), &project)
	return project
}

// workDir returns the folder in which the engine starts the plugins of a project.
func (p Project) workDir(dir string) string {
	if main := disk.Resolve(dir, p.Main); dir != "" && disk.IsDir(main) {
		return main
	}
	return dir
}

// environment returns the variables that the engine gives them.
func (p Project) environment(dir string) process.Environment {
	env := process.Environment{"PULUMI_PROJECT": p.Name, "PULUMI_NODEJS_PROJECT": p.Name}
	runtime, _ := p.Runtime.(map[string]any)
	options, _ := runtime["options"].(map[string]any)
	for name, value := range options {
		env["PULUMI_RUNTIME_"+strings.ToUpper(name)] = fmt.Sprint(value)
	}
	if virtualenv, isSet := options["virtualenv"].(string); isSet {
		env["PULUMI_RUNTIME_VIRTUALENV"] = disk.Resolve(dir, virtualenv)
	}
	return env
}
