// Package providertest is a provider that runs in memory, for the tests of what lies above package provider.
//
// It takes a Go function for the provider's read, and gives a Plugin. It assumes nothing of any engine.
package providertest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
)

// Plugin has the resource acme_vm, with a sensitive password, and whatever data sources it is given.
type Plugin struct {
	// Configure may be nil. Read also serves Upgrade, Import and ReadData, and returns nil for a resource that is gone.
	Configure func(api API) error
	Read      func(api API, call *provider.Call) (provider.Object, error)
	// Replacing are the attributes that force a replacement. If it is nil, the provider cannot plan.
	Replacing []string
	// DataSources need no argument.
	DataSources []string
	// Bypasses has it say that it has a connection past drift.
	Bypasses bool
	// Words are the provider's own, beside those of its schema.
	Words []string

	// Starts counts the drivers, and Running those that are not closed.
	Starts, Running atomic.Int64
}

// Read returns the call that reads the machine with an id.
func Read(id string) *provider.Call {
	stored := provider.Stored{State: fmt.Appendf(nil, `{"id": %q}`, id)}
	return &provider.Call{Operation: provider.Read, Address: "acme_vm.vm" + id, Type: "acme_vm", Stored: stored}
}

// API is how the provider reaches its API.
type API struct {
	// Context ends when the call's time is up.
	Context  context.Context
	Settings provider.Settings
	// Memory lasts as long as the driver.
	Memory map[string]any

	transport http.RoundTripper
}

// Get decodes the answer to a GET, which has the variable ACME_TOKEN as its credential.
func (a API) Get(path string, into any) error {
	request, err := http.NewRequestWithContext(a.Context, http.MethodGet, "https://api.acme.test"+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", a.Settings.Inherited.With(a.Settings.Env)["ACME_TOKEN"])
	response, err := a.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("status %d", response.StatusCode)
	}
	return json.Unmarshal(body, into, json.MatchCaseInsensitiveNames(true))
}

// Server is a transport that hands each request to a handler, with no socket between.
type Server http.HandlerFunc

// RoundTrip implements http.RoundTripper.
func (s Server) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s(recorder, request)
	return recorder.Result(), nil
}

// Start implements provider.Plugin.
func (p *Plugin) Start(_ context.Context, settings provider.Settings, api http.RoundTripper) (provider.Driver, error) {
	p.Starts.Add(1)
	p.Running.Add(1)
	d := &driver{plugin: p, api: API{Settings: settings, Memory: map[string]any{}, transport: api}}
	d.close = sync.OnceFunc(func() { p.Running.Add(-1) })
	return d, nil
}

// Acquaint implements provider.Plugin.
func (p *Plugin) Acquaint(context.Context) error { return nil }

// Vocabulary implements provider.Plugin.
func (p *Plugin) Vocabulary() *secret.Vocabulary {
	return secret.NewVocabulary(os.DevNull, "acme").Declaring(append([]string{"acme id password tags"}, p.Words...))
}

// Description implements provider.Plugin.
func (p *Plugin) Description() provider.Description { return description{p.DataSources} }

type description struct{ dataSources []string }

func (description) Name() string { return "acme" }
func (description) Config() provider.Attributes {
	return provider.Attributes{"key": {Sensitive: true, IsText: true}, "url": {IsText: true}}
}

func (d description) Types() []schema.ID {
	types := []schema.ID{schema.ResourceSort.Of("acme_vm")}
	for _, name := range d.dataSources {
		types = append(types, schema.DataSort.Of(name))
	}
	return types
}

func (d description) Type(id schema.ID) *provider.Type {
	if !slices.Contains(d.Types(), id) {
		return nil
	}
	attributes := provider.Attributes{"id": {Computed: true}, "tags": {FreeForm: true}}
	attributes["password"] = provider.Attribute{Sensitive: id.Sort == schema.ResourceSort}
	return &provider.Type{Version: 1, Attributes: attributes}
}

type driver struct {
	plugin     *Plugin
	api        API
	close      func()
	configured atomic.Bool
}

func (d *driver) Bypasses() bool { return d.plugin.Bypasses }

func (d *driver) Close() { d.close() }

func (d *driver) Run(ctx context.Context, call *provider.Call) (outcome provider.Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			sites := []finding.Site{{File: "acme/read.go", Line: 1}}
			outcome = provider.OutcomeOf(&provider.Crash{Panic: fmt.Sprint("panic: ", cause), Sites: sites})
		}
	}()
	api := d.api
	api.Context = ctx
	switch call.Operation {
	case provider.ValidateConfig, provider.ValidateData:
		return provider.OutcomeOf(nil)
	case provider.Configure:
		if d.configured.Swap(true) {
			return provider.OutcomeOf(errors.New("it is already configured"))
		}
		if d.plugin.Configure == nil {
			return provider.OutcomeOf(nil)
		}
		return outcomeOf(ctx, provider.Object{}, d.plugin.Configure(api))
	default:
		state, err := d.plugin.Read(api, call)
		outcome = outcomeOf(ctx, state, err)
		_ = json.Unmarshal(call.Stored.State, &outcome.Prior) // only a read has one
		return outcome
	}
}

func outcomeOf(ctx context.Context, state provider.Object, err error) provider.Outcome {
	switch {
	case ctx.Err() != nil:
		return provider.OutcomeOf(&provider.Crash{Cause: "it timed out", TimedOut: true})
	case err != nil:
		diagnostic := provider.Diagnostic{Text: err.Error()}
		return provider.Outcome{Status: provider.Failed, Err: diagnostic, Diagnostics: []provider.Diagnostic{diagnostic}}
	case state == nil:
		return provider.Outcome{Status: provider.Gone}
	}
	return provider.Outcome{Status: provider.Succeeded, State: state, Instance: state}
}

// Plan implements provider.Driver. It wants each attribute as the configuration has it, or else as it is stored.
func (d *driver) Plan(_ context.Context, call *provider.Call, from provider.Instance) provider.Outcome {
	if d.plugin.Replacing == nil {
		return provider.OutcomeOf(errors.ErrUnsupported)
	}
	var stored, wanted provider.Object
	_ = json.Unmarshal(call.Stored.State, &stored) // a test gives JSON
	if json.Unmarshal(call.Config, &wanted) != nil {
		wanted = stored
	}
	current, isRefreshed := from.(provider.Object)
	if !isRefreshed {
		current = stored
	}
	plan := &provider.Plan{}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if wanted[name] == current[name] {
			continue
		}
		plan.Updated = append(plan.Updated, name)
		if slices.Contains(d.plugin.Replacing, name) {
			plan.Forcing = append(plan.Forcing, name)
		}
	}
	return provider.Outcome{Status: provider.Succeeded, Plan: plan}
}
