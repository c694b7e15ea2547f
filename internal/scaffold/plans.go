package scaffold

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
)

// planProbe has the user's CLI plan a root module, or preview the refresh of a stack.
type planProbe struct {
	Name, Off string
	Dir       string
	Args      []string
	Workspace string
	Stack     string

	what string
	// settings are what the workflow must pass to it, and unassigned the variables that no file here has either.
	settings
	unassigned []string
}

// addPlans gives a root module one probe, or one for each of its environments.
func (p *proposal) addPlans(ctx context.Context, r *repository, f *folder) {
	p.addSetup(ctx, r, f)
	files := p.readVarFiles(f)
	if len(files.alternatives) == 0 {
		probe := p.newPlan(ctx, r, f, files.automatic, files.shared)
		probe.Name = p.name(f.dir, "plan")
		probe.Workspace = f.selectedWorkspace()
		p.Plans = append(p.Plans, probe)
	}
	for _, file := range files.alternatives {
		probe := p.newPlan(ctx, r, f, files.automatic, append(slices.Clip(files.shared), file))
		probe.Name = p.name(f.dir+" "+file.environment(), "plan")
		if f.hasWorkspace(file.environment()) {
			probe.Workspace = file.environment()
		} else {
			// With another environment's state, the plan would ask one server for the ids of another.
			probe.Off = "nothing says which state goes with it; switch it on if the folder is initialised for it, " +
				"or once it has TF_WORKSPACE under env"
		}
		p.Plans = append(p.Plans, probe)
	}
	p.adviseOnState(ctx, r, f)
}

func (p *proposal) newPlan(ctx context.Context, r *repository, f *folder, automatic, named []varFile) planProbe {
	probe := planProbe{Dir: filepath.ToSlash(f.dir)}
	probe.what = "the API's answers in a plan of " + probe.Dir + "/"
	var names []string
	for _, file := range named {
		names = append(names, file.name)
		probe.Args = append(probe.Args, "-var-file="+literal(file.name))
		if r.ignores(ctx, file.path) {
			p.advise("Git ignores %s, so have the workflow write it from a secret.", filepath.ToSlash(file.path))
		}
	}
	if len(names) > 0 {
		probe.what += " with " + strings.Join(names, " and ")
	}
	for _, provider := range f.providerNames() {
		probe.add(r.ambientSettings(provider))
	}
	probe.unassigned = inputVariables(f.unassigned(slices.Concat(automatic, named)))
	probe.add(settings{Secrets: probe.unassigned})
	for _, file := range automatic {
		if r.ignores(ctx, file.path) && len(file.sets) > 0 {
			probe.add(settings{Secrets: inputVariables(file.sets)})
			p.advise("Git ignores %s, so the workflow takes its variables from secrets.", filepath.ToSlash(file.path))
		}
	}
	return probe
}

func (f *folder) providerNames() []string {
	return collect.SortedUnion(slices.Collect(maps.Keys(lockedProviders(f.lock))), slices.Collect(maps.Keys(f.Providers)))
}

// plainName matches the names of variables that a workflow can spell.
var plainName = lazy.Regexp(`^[\w-]+$`)

// inputVariables names the environment variables that set some of a module's.
func inputVariables(names []string) (spelled []string) {
	for _, name := range names {
		if plainName().MatchString(name) {
			spelled = append(spelled, "TF_VAR_"+name)
		}
	}
	return spelled
}

// adviseOnState says what would keep the workflow from planning against the real state.
func (p *proposal) adviseOnState(ctx context.Context, r *repository, f *folder) {
	dir := filepath.ToSlash(f.dir)
	isPublished := func(state string) bool { return !r.ignores(ctx, state) }
	switch {
	case f.Backend == tfconfig.CloudBackend || f.Backend == tfconfig.RemoteBackend:
		p.advise("drift sees a plan of %s/ only if its workspace's execution mode is local.", dir)
	case !f.hasRemoteState() && !slices.ContainsFunc(f.states, isPublished):
		p.advise("The workflow will have no state of %s/, which has no remote backend and no state that git keeps.", dir)
	}
}

// advise adds a step that is left to the user.
func (p *proposal) advise(format string, args ...any) {
	p.advice = append(p.advice, fmt.Sprintf(format, args...))
}
