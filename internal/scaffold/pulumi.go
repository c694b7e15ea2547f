package scaffold

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
)

// The variables that lead Pulumi's CLI to a stack, and open its secrets.
const (
	accessToken = "PULUMI_ACCESS_TOKEN"
	passphrase  = "PULUMI_CONFIG_PASSPHRASE"
	backendURL  = "PULUMI_BACKEND_URL"
)

// project is a folder with a Pulumi.yaml, and as much of that file as says how to run it.
type project struct {
	Name           string
	Runtime        runtime
	Backend        struct{ URL string }
	StackConfigDir string `yaml:"stackConfigDir"`

	dir string
}

// runtime is a project's language.
type runtime struct {
	Name    string
	Options struct{ Toolchain, PackageManager, Virtualenv string }
}

// UnmarshalYAML also takes the name alone.
func (r *runtime) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&r.Name)
	}
	type mapping runtime
	return node.Decode((*mapping)(r))
}

// stackFile is as much of a Pulumi.STACK.yaml as says which credentials the stack needs. Only the keys of Config count.
type stackFile struct {
	EncryptionSalt, SecretsProvider string
	Config                          map[string]yaml.Node
}

var (
	projectFileName = lazy.Regexp(`^Pulumi\.ya?ml$`)
	// stackFileName captures the stack. Pulumi.STACK.deploy.yaml has the settings of Pulumi Deployments.
	stackFileName = lazy.Regexp(`^Pulumi\.([\w.-]+?)(\.deploy)?\.ya?ml$`)
)

func readYAML(name string, into any) error {
	data, err := stream.ReadFile(name, stream.MiB)
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(data, into); err != nil {
		return stream.Locate(name, stream.ExplainYAML(err, data))
	}
	return nil
}

// readProjects leaves out those of tests and examples.
func (p *proposal) readProjects(files []string) (projects []project) {
	for _, name := range files {
		if !projectFileName().MatchString(filepath.Base(name)) || isFixture(name) {
			continue
		}
		found := project{dir: filepath.Dir(name)}
		if err := readYAML(name, &found); err != nil {
			p.passOver("%v", err)
			continue
		}
		projects = append(projects, found)
	}
	return collect.DistinctBy(projects, func(found project) string { return found.dir })
}

// stackFiles has the file of each stack, by its name.
func (j project) stackFiles() map[string]string {
	dir := filepath.Join(j.dir, j.StackConfigDir)
	entries, _ := os.ReadDir(dir) // there need be none
	files := map[string]string{}
	for _, entry := range entries {
		if match := stackFileName().FindStringSubmatch(entry.Name()); match != nil && match[2] == "" {
			files[match[1]] = filepath.Join(dir, entry.Name())
		}
	}
	return files
}

// nearest returns the file of a name in the project's folder or the closest one above it, or is empty.
func (j project) nearest(name string) string {
	for dir := j.dir; ; dir = filepath.Dir(dir) {
		if file := filepath.Join(dir, name); disk.IsFile(file) {
			return filepath.ToSlash(file)
		}
		if dir == "." {
			return ""
		}
	}
}

// addStacks gives each stack of each project a probe.
func (p *proposal) addStacks(ctx context.Context, r *repository, projects []project) {
	if r.module.builds() || r.module.name != "" {
		return // in a provider's repository they are its tests, and a preview would run a release
	}
	for _, j := range projects {
		files := j.stackFiles()
		if len(files) == 0 {
			p.passOver("%s/, which has no Pulumi.STACK.yaml: give each of its stacks a `plan` probe, with its `stack`",
				filepath.ToSlash(j.dir))
			continue
		}
		for _, stack := range slices.Sorted(maps.Keys(files)) {
			p.addStack(ctx, r, j, stack, files[stack])
		}
		p.Projects = append(p.Projects, j.setup())
	}
}

func (p *proposal) addStack(ctx context.Context, r *repository, j project, stack, file string) {
	probe := planProbe{Name: p.name(j.dir+" "+stack, stack), Dir: filepath.ToSlash(j.dir), Stack: stack}
	probe.what = "the API's answers in a refresh of the stack " + stack + " in " + probe.Dir + "/"
	var stored stackFile
	if err := readYAML(file, &stored); err != nil {
		probe.Off = err.Error()
	}
	probe.add(p.accessTo(j, stored))
	for _, key := range slices.Sorted(maps.Keys(stored.Config)) {
		if plugin, _, _ := strings.Cut(key, ":"); plugin != j.Name && plugin != "pulumi" {
			probe.add(r.ambientSettings(plugin))
		}
	}
	if r.ignores(ctx, file) {
		p.advise("Git ignores %s, so have the workflow write it from a secret.", filepath.ToSlash(file))
	}
	p.Plans = append(p.Plans, probe)
}

// accessTo returns what the CLI needs to read a stack, and advises on what the files leave open.
func (p *proposal) accessTo(j project, stored stackFile) (needs settings) {
	hasPassphrase := stored.EncryptionSalt != "" || stored.SecretsProvider == "passphrase"
	if hasPassphrase {
		needs.Secrets = append(needs.Secrets, passphrase)
	}
	scheme, _, _ := strings.Cut(j.Backend.URL, ":")
	switch {
	case scheme == "" && hasPassphrase:
		// That is the default of every backend but Pulumi Cloud.
		needs.Variables = append(needs.Variables, backendURL)
		p.advise("Set %s to what you give `pulumi login`. If that is Pulumi Cloud, pass %s under `env` in %s instead.",
			backendURL, accessToken, scheduleWorkflow)
	case scheme == "" && stored.SecretsProvider != "":
		needs.Secrets = append(needs.Secrets, accessToken)
		needs.Variables = append(needs.Variables, backendURL)
	case scheme == "", scheme == "https", scheme == "http":
		needs.Secrets = append(needs.Secrets, accessToken)
	case scheme == "file":
		p.advise("%s/ keeps its stacks in files, which the workflow has only if they are in the repository.",
			filepath.ToSlash(j.dir))
	}
	return needs
}

// pluginServer matches the libraries with which a module is a Pulumi provider, unless they are only indirect.
var pluginServer = lazy.Regexp(`pulumi-terraform-bridge/v\d+ \S+\s*\n|pulumi-go-provider \S+\s*\n`)

// isProgram reports whether the module is that of a Pulumi program, which has the same SDK as a provider.
func (m providerModule) isProgram(projects []project) bool {
	goMod := filepath.ToSlash(filepath.Join(m.dir, "go.mod"))
	isOwn := func(j project) bool { return j.Runtime.Name == "go" && j.nearest("go.mod") == goMod }
	return m.dir == "." && !m.builds() && slices.ContainsFunc(projects, isOwn) &&
		!pluginServer().MatchString(readText(goMod))
}
