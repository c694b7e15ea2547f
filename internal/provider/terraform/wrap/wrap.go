// Package wrap puts relays under each terraform or tofu that some command starts.
//
// It takes a provider, and gives a handler for that command's shims, which gathers a transcript for each time that a
// CLI configures the provider. Acceptance tests serve the provider themselves, and the relay then leads to them.
// For a script, the relay starts the provider's binary.
//
// It assumes that a test harness gives each test a working folder of its own.
package wrap

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/relay/shim"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/process"
)

// The variables of HashiCorp's test harnesses.
const (
	cliVariable  = "TF_ACC_TERRAFORM_PATH"
	hostVariable = "TF_ACC_PROVIDER_HOST"
	// A harness puts the test's name in this mask, and gives the result to the CLI as the name of its log.
	logMaskVariable = "TF_LOG_PATH_MASK"
	logVariable     = "TF_LOG_PATH"
)

// Wrapper handles the CLIs of one command.
type Wrapper struct {
	// Plugin has been started before.
	Plugin *terraform.Plugin
	// Name is the provider's address or type, if that is known.
	Name string
	// Open is called as a CLI configures the provider. request is how that CLI was started.
	Open func(request shim.Request, config jsontext.Value) (*provider.Transcript, error)
	// Unroute returns an environment as it would be without drift's proxy.
	Unroute func(process.Environment) process.Environment
	// LogDir is a temporary folder, for the empty logs whose names tell the tests apart.
	LogDir string
	// ForTests is the name of the CLI that a test harness is to start.
	ForTests string

	mutex sync.Mutex
	heard []provider.Heard
}

// Programs returns the real CLIs that a command could start, by name, and the one that its tests are to use.
func Programs(env process.Environment, chosen, dir string) (programs map[string]string, forTests string) {
	programs = map[string]string{}
	for _, name := range []string{"tofu", "terraform", chosen, env[cliVariable]} {
		if found := process.LookPath(name, env, dir); found != "" {
			forTests = filepath.Base(found)
			programs[forTests] = found
		}
	}
	return programs, forTests
}

// IsCLI reports whether a program is named as one.
func IsCLI(program string) bool {
	return slices.Contains([]string{"terraform", "tofu"}, strings.TrimSuffix(filepath.Base(program), ".exe"))
}

// Prepare returns an environment in which a test harness starts a shim, and downloads no CLI.
func (w *Wrapper) Prepare(env process.Environment, shims *shim.Server) process.Environment {
	logMask := filepath.Join(w.LogDir, "%s")
	env = env.With(process.Environment{cliVariable: shims.Path(w.ForTests), logMaskVariable: logMask})
	maps.DeleteFunc(env, func(name, _ string) bool { return name == logVariable || name == "TF_ACC_LOG_PATH" })
	if strings.HasPrefix(w.ForTests, "tofu") && env[hostVariable] == "" {
		env[hostVariable] = "registry.opentofu.org"
	}
	return env
}

// WithoutHarness leaves out the variables that differ with each start of a CLI, and that no provider reads.
func WithoutHarness(env process.Environment) process.Environment {
	own := []string{terraform.ReattachVariable, logMaskVariable, cliVariable, "GOFLAGS", "PWD", "OLDPWD", "SHLVL", "_"}
	return env.Where(func(name string) bool { return !slices.Contains(own, name) })
}

// ProviderDir returns the working folder of the provider that a CLI talks to.
// A test's is that of its package, which the CLI has inherited the name of.
func ProviderDir(request shim.Request) string {
	if request.Env[terraform.ReattachVariable] != "" {
		return cmp.Or(request.Env["PWD"], request.Dir)
	}
	return request.Dir
}

// Heard returns the transcripts, once the command has ended.
func (w *Wrapper) Heard() []provider.Heard { return w.heard }

// Launch is a shim.Handler, but for its context.
func (w *Wrapper) Launch(ctx context.Context, request shim.Request) (shim.Launch, error) {
	test := w.testOf(request.Env)
	launch := shim.Launch{Env: request.Env}
	subcommand, dir := parseArgs(request)
	isServed := request.Env[terraform.ReattachVariable] != ""
	if slices.Contains([]string{"init", "get", "providers"}, subcommand) {
		launch = shim.Launch{Env: w.Unroute(request.Env), NeedsNetwork: true}
	}
	configures := slices.Contains([]string{"plan", "apply", "destroy", "refresh", "import", "test"}, subcommand)
	if subcommand == "" || subcommand == "version" || isServed && !configures {
		return launch, nil
	}

	request.Dir = dir
	relays, reattach, err := w.startRelays(ctx, request)
	launch.Ended = func() { w.end(test, relays) }
	spelled, _ := json.Marshal(reattach) // it has only strings and numbers
	launch.Env = launch.Env.With(process.Environment{terraform.ReattachVariable: string(spelled)})
	return launch, err
}

// testOf returns the name of the test that has started a CLI, or "". It takes the log out of the environment.
func (w *Wrapper) testOf(env process.Environment) string {
	name, isOurs := strings.CutPrefix(env[logVariable], w.LogDir+string(filepath.Separator))
	if !isOurs {
		return ""
	}
	for _, variable := range []string{logVariable, "TF_LOG", "TF_LOG_CORE", "TF_LOG_PROVIDER"} {
		delete(env, variable)
	}
	return strings.ReplaceAll(name, "__", "/") // as the harness spells a subtest
}

// parseArgs returns a CLI's subcommand, and the folder that it works in.
func parseArgs(request shim.Request) (subcommand, dir string) {
	dir = request.Dir
	for _, argument := range request.Args {
		if changed, found := strings.CutPrefix(argument, "-chdir="); found {
			dir = disk.Resolve(dir, changed)
		}
		if !strings.HasPrefix(argument, "-") {
			return argument, dir
		}
	}
	return "", dir
}

// startRelays returns those that did start, and what leads the CLI to them.
func (w *Wrapper) startRelays(
	ctx context.Context, request shim.Request,
) ([]*terraform.Relay, map[string]terraform.Reattach, error) {
	options := terraform.RelayOptions{Env: request.Env, Dir: request.Dir, IsTransparent: true}
	options.Open = func(_ provider.Plugin, _ string, config jsontext.Value) (*provider.Transcript, error) {
		return w.Open(request, config)
	}
	reattach := map[string]terraform.Reattach{}
	_ = json.Unmarshal([]byte(request.Env[terraform.ReattachVariable]), &reattach) // the CLI reports what is wrong
	// A harness lists one server under several addresses.
	byServer := map[terraform.Reattach]*terraform.Relay{}
	var relays []*terraform.Relay
	if len(reattach) == 0 {
		for _, address := range w.addressesIn(request.Dir) {
			reattach[address] = terraform.Reattach{}
		}
	}
	for address, server := range reattach {
		if byServer[server] == nil {
			options.Server = server
			started, err := w.Plugin.StartRelay(ctx, options)
			if err != nil {
				return relays, nil, err
			}
			byServer[server] = started
			relays = append(relays, started)
		}
		reattach[address] = byServer[server].Reattach()
	}
	return relays, reattach, nil
}

// addressesIn returns those under which a root module may know the provider.
func (w *Wrapper) addressesIn(dir string) []string {
	names := []string{w.Plugin.Description().Name(), path.Base(w.Name)}
	outline, _ := tfconfig.ReadOutline(dir) // the CLI reports a file that does not parse
	lock, _ := tfconfig.ReadLock(dir)
	addresses := slices.AppendSeq(outline.Sources, maps.Keys(lock.Releases))
	isOfAnother := func(address string) bool { return !slices.Contains(names, path.Base(address)) }
	return append(slices.DeleteFunc(addresses, isOfAnother), "hashicorp/"+names[0])
}

func (w *Wrapper) end(test string, relays []*terraform.Relay) {
	for _, relay := range relays {
		for _, transcript := range relay.Close() {
			w.mutex.Lock()
			w.heard = append(w.heard, provider.Heard{Test: test, Transcript: transcript})
			w.mutex.Unlock()
		}
	}
}
