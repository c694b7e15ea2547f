package root

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/support/rescue"
)

// planTimeout is for a backend that never answers. Each call to a provider has a timeout of its own.
const planTimeout = 2 * time.Hour

// planFlags come last, so that they win over the user's, and over TF_CLI_ARGS.
var planFlags = []string{"-json", "-input=false", "-lock=false", "-refresh=true", "-out=", "-detailed-exitcode=false"}

// Planned is what came of one plan.
type Planned struct {
	Transcripts []*provider.Transcript
	// Changes has what the CLI would do, by address. It is incomplete if the plan failed.
	Changes map[string]Change
	// Failed is set if the CLI did, and Errors then say why.
	Failed bool
	Errors []Diagnostic
	// Unread are the addresses of the stored resources that a plan which failed did not get to.
	Unread []string
}

// Plan runs the CLI, with a plugin for each provider's address. Its error is that the CLI could not be run at all.
func (m Module) Plan(
	ctx context.Context, plugins map[string]*terraform.Plugin, open provider.OpenTranscript,
) (*Planned, error) {
	cli, err := m.findCLI()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, planTimeout)
	defer cancel()
	book := &addressBook{}
	var starting errgroup.Group
	starting.Go(func() error {
		return rescue.Do(func() { book.fill(m.stored(ctx, cli), tfconfig.IgnoredChanges(m.Dir, m.dataDir())) })
	})
	relays, err := startRelays(ctx, plugins, terraform.RelayOptions{Env: m.Env, Open: open, Identify: book.identify})
	err = cmp.Or(err, starting.Wait())
	var printed *output
	if err == nil {
		printed, err = m.run(ctx, cli, relays)
	}
	planned := &Planned{}
	for _, relay := range relays {
		planned.Transcripts = append(planned.Transcripts, relay.Close()...)
	}
	if err != nil {
		return nil, err
	}
	planned.conclude(book, printed)
	return planned, nil
}

// startRelays returns those that did start, beside the error of any other.
func startRelays(
	ctx context.Context, plugins map[string]*terraform.Plugin, options terraform.RelayOptions,
) ([]*terraform.Relay, error) {
	addresses := slices.Sorted(maps.Keys(plugins))
	relays := make([]*terraform.Relay, len(addresses))
	var group errgroup.Group
	for i, address := range addresses {
		own := options
		own.Address = address
		group.Go(func() error {
			return rescue.Try(func() (err error) {
				relays[i], err = plugins[address].StartRelay(ctx, own)
				return err
			})
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(relays, func(r *terraform.Relay) bool { return r == nil }), err
}

func (m Module) run(ctx context.Context, cli string, relays []*terraform.Relay) (*output, error) {
	reattach := map[string]terraform.Reattach{}
	vocabularies := slices.Clone(m.Words)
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
		return nil, fmt.Errorf("the plan of %s timed out after %s", m.Dir, planTimeout)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cmd.ProcessState == nil:
		return nil, fmt.Errorf("cannot start %s: %w", cli, err)
	}
	own := secret.NewVocabulary(cli, terraform.ReattachVariable, nil).With(vocabularies...)
	printed := parseOutput(stdout, m.Dir, own)
	printed.failed = err != nil
	if printed.failed && len(printed.errors) == 0 {
		return nil, fmt.Errorf("`%s plan` in %s failed with %s; check its arguments, and run it yourself to see its "+
			"messages, which drift does not repeat", filepath.Base(cli), m.Dir, cmd.ProcessState)
	}
	return printed, nil
}

// conclude holds what the relays have heard against what the CLI has printed.
func (p *Planned) conclude(book *addressBook, printed *output) {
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
		transcript.Calls = slices.DeleteFunc(transcript.Calls, p.isGoneAsWanted)
		for _, made := range transcript.Calls {
			if made.Outcome.Plan != nil && !p.Failed {
				p.Changes[made.Call.Address].overrule(&made.Outcome)
			}
		}
		// The CLI's own order differs from run to run.
		slices.SortStableFunc(transcript.Calls, func(a, b *provider.Made) int {
			return strings.Compare(a.Call.Address, b.Call.Address)
		})
	}
	slices.SortStableFunc(p.Transcripts, func(a, b *provider.Transcript) int {
		return strings.Compare(firstAddress(a), firstAddress(b))
	})
	if p.Failed {
		p.Unread = book.unread()
	}
}

// isGoneAsWanted reports whether a resource is gone that the configuration no longer has, or that is deposed.
// The plan would create any other again.
func (p *Planned) isGoneAsWanted(made *provider.Made) bool {
	isGone := made.Call.Operation == provider.Read && made.Outcome.Status == provider.Gone
	return isGone && !p.Failed && p.Changes[made.Call.Address].Action != Create
}

func firstAddress(t *provider.Transcript) string {
	if len(t.Calls) == 0 {
		return ""
	}
	return t.Calls[0].Call.Address
}

// overrule corrects a provider's plan by what only the engine knows: ignore_changes and replace_triggered_by.
func (c Change) overrule(outcome *provider.Outcome) {
	const trigger = "replace_triggered_by"
	switch {
	case c.Action != Update && c.Action != Replace:
		*outcome.Plan = provider.Plan{}
	case c.Reason == trigger && len(outcome.Plan.Forcing) == 0:
		outcome.Plan.Forcing = []string{trigger}
		outcome.Plan.Awaited = append(outcome.Plan.Awaited, trigger)
		outcome.Edits.Forcing = []string{trigger}
	}
}
