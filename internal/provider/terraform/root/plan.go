package root

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/project"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/relay"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/support/rescue"
)

// planFlags come last, so that they win over the user's, and over TF_CLI_ARGS.
var planFlags = []string{"-json", "-input=false", "-lock=false", "-refresh=true", "-out=", "-detailed-exitcode=false"}

// Plan implements project.Project.
func (m Module) Plan(ctx context.Context, request project.Request) (*project.Planned, error) {
	cli, err := m.findCLI()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, project.Timeout)
	defer cancel()
	book := &addressBook{}
	var starting errgroup.Group
	starting.Go(func() error {
		return rescue.Do(func() { book.fill(m.stored(ctx, cli), tfconfig.IgnoredChanges(m.Dir, m.dataDir())) })
	})
	options := terraform.RelayOptions{Env: m.Env, Open: request.Open, Identify: book.identify}
	relays, err := startRelays(ctx, request.Plugins, options)
	err = cmp.Or(err, starting.Wait())
	var printed *output
	if err == nil {
		printed, err = m.run(ctx, cli, relays, request.Words)
	}
	planned := &project.Planned{}
	for _, relay := range relays {
		planned.Transcripts = append(planned.Transcripts, relay.Close()...)
	}
	if err != nil {
		return nil, err
	}
	conclude(planned, book, printed)
	return planned, nil
}

// startRelays returns those that did start, beside the error of any other.
func startRelays(
	ctx context.Context, plugins map[string]provider.Plugin, options terraform.RelayOptions,
) ([]*terraform.Relay, error) {
	return relay.StartEach(slices.Sorted(maps.Keys(plugins)), func(address string) (*terraform.Relay, error) {
		plugin, isOwn := plugins[address].(*terraform.Plugin)
		if !isOwn {
			return nil, fmt.Errorf("%s needs a Terraform provider, and was given a plugin of Pulumi's", address)
		}
		own := options
		own.Address = address
		return plugin.StartRelay(ctx, own)
	})
}

func (m Module) run(
	ctx context.Context, cli string, relays []*terraform.Relay, words []*secret.Vocabulary,
) (*output, error) {
	reattach := map[string]terraform.Reattach{}
	vocabularies := slices.Clone(words)
	for _, relay := range relays {
		vocabularies = append(vocabularies, relay.Vocabulary())
		reattach[relay.Address] = relay.Reattach()
	}
	spelled, _ := json.Marshal(reattach) // it has only strings and numbers
	env := process.Environment{terraform.ReattachVariable: string(spelled)}
	cmd := m.command(ctx, cli, env, slices.Concat([]string{"plan"}, m.Args, planFlags)...)
	defer cmd.Kill()
	stdout, err := cmd.Output()
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("the plan of %s timed out after %s", m.Dir, project.Timeout)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cmd.ProcessState == nil:
		return nil, fmt.Errorf("cannot start %s: %w", cli, err)
	}
	own := secret.NewVocabulary(cli, terraform.ReattachVariable).With(vocabularies...)
	printed := parseOutput(stdout, m.Dir, own)
	printed.failed = err != nil
	if printed.failed && len(printed.errors) == 0 {
		return nil, fmt.Errorf("`%s plan` in %s failed with %s; check its arguments, and run it yourself to see its "+
			"messages, which drift does not repeat", filepath.Base(cli), m.Dir, cmd.ProcessState)
	}
	return printed, nil
}

// conclude holds what the relays have heard against what the CLI has printed.
func conclude(p *project.Planned, book *addressBook, printed *output) {
	p.Changes = printed.changes
	p.Failed = printed.failed
	p.Errors = printed.errors
	var calls []*provider.Call
	for _, transcript := range p.Transcripts {
		for _, made := range transcript.Calls {
			calls = append(calls, made.Call)
		}
	}
	book.complete(calls, printed)
	for _, transcript := range p.Transcripts {
		transcript.Calls = slices.DeleteFunc(transcript.Calls, func(made *provider.Made) bool {
			return isGoneAsWanted(p, made)
		})
		for _, made := range transcript.Calls {
			if made.Outcome.Plan != nil && !p.Failed {
				overrule(p.Changes[made.Call.Address], &made.Outcome)
			}
		}
	}
	p.Sort()
	if p.Failed {
		p.Unread = book.unread()
	}
}

// isGoneAsWanted reports whether a resource is gone that the configuration no longer has, or that is deposed.
// The plan would create any other again.
func isGoneAsWanted(p *project.Planned, made *provider.Made) bool {
	isGone := made.Call.Operation == provider.Read && made.Outcome.Status == provider.Gone
	return isGone && !p.Failed && p.Changes[made.Call.Address].Action != project.Create
}

// overrule corrects a provider's plan by what only the engine knows: ignore_changes and replace_triggered_by.
func overrule(c project.Change, outcome *provider.Outcome) {
	const trigger = "replace_triggered_by"
	switch {
	case c.Action != project.Update && c.Action != project.Replace:
		*outcome.Plan = provider.Plan{}
	case c.Reason == trigger && len(outcome.Plan.Forcing) == 0:
		outcome.Plan.Forcing = []string{trigger}
		outcome.Plan.Awaited = append(outcome.Plan.Awaited, trigger)
		outcome.Edits.Forcing = []string{trigger}
	}
}
