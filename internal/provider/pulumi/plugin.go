package pulumi

import (
	"context"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/trace"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
)

// Plugin is one binary of a provider, with what all its processes have in common.
type Plugin struct {
	provider.Program
	// authority vouches for the proxy.
	authority  *proxy.Authority
	described  *description
	vocabulary func() *secret.Vocabulary

	blame     trace.Program
	askSchema sync.Once
	// knownCode has that of each dynamic provider whose words have been learnt.
	knownCode sync.Map
}

// serviceName is among the constants of every plugin that is written in Go.
const serviceName = "pulumirpc.ResourceProvider"

// NewPlugin returns the one with a name such as aws. authority may be nil if it is never given an API.
func NewPlugin(name string, program provider.Program, authority *proxy.Authority) *Plugin {
	p := &Plugin{Program: program, authority: authority}
	p.described = &description{name: name, config: provider.Attributes{}, types: map[schema.ID]provider.Attributes{}}
	p.vocabulary = sync.OnceValue(func() *secret.Vocabulary {
		return secret.NewVocabulary(p.Binary, serviceName)
	})
	return p
}

// Start implements provider.Plugin.
func (p *Plugin) Start(
	ctx context.Context, settings provider.Settings, api http.RoundTripper,
) (provider.Driver, error) {
	d, err := p.start(ctx, settings, api, 0)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// Acquaint implements provider.Plugin.
func (p *Plugin) Acquaint(ctx context.Context) (err error) {
	p.askSchema.Do(func() {
		var text string
		text, err = p.ReadSchema(ctx)
		p.described.learnSchema(text)
	})
	return err
}

// ReadSchema starts the plugin with no credentials, and returns its package's schema. It is empty if it has none.
func (p *Plugin) ReadSchema(ctx context.Context) (string, error) {
	if IsDynamic(p.described.name) {
		return "", nil
	}
	d, err := p.start(ctx, provider.Settings{}, nil, 0)
	if err != nil {
		return "", err
	}
	defer d.Close()
	var response rpc.GetSchemaResponse
	err = d.process.invoke(ctx, rpc.ResourceProvider_GetSchema_FullMethodName, &rpc.GetSchemaRequest{}, &response)
	if provider.OutcomeOf(err).Stopped() {
		return "", err
	}
	return response.GetSchema(), nil
}

// Description implements provider.Plugin.
func (p *Plugin) Description() provider.Description { return p.described }

// Vocabulary implements provider.Plugin.
func (p *Plugin) Vocabulary() *secret.Vocabulary { return p.vocabulary() }

// Learn takes what a call shows of the plugin: the properties of a type, and the words of a dynamic provider.
func (p *Plugin) Learn(call *provider.Call) {
	seen := storedIn(call)
	p.described.learnType(call.TypeID(), instance{inputs: with(seen.inputs, parse(call.Config)), outputs: seen.outputs})
	code := codeOf(call)
	if _, isKnown := p.knownCode.LoadOrStore(code, true); !isKnown {
		p.Vocabulary().Learn(wordsOfCode(code))
	}
}

// Owns reports whether a stored instance is a resource that this plugin reads.
func (p *Plugin) Owns(instance state.Instance, _ string) bool {
	resource := ResourceOf(instance)
	return resource.IsRead() && resource.Package() == p.described.name
}

// CallFor returns the call that reads a stored instance. Pulumi has no other operation on a state alone.
func (p *Plugin) CallFor(_ provider.Operation, instance state.Instance) *provider.Call {
	call := ResourceOf(instance).Read()
	p.Learn(call)
	return call
}

// ResourceOf returns the zero value for an instance that is not from a stack.
func ResourceOf(instance state.Instance) (resource Resource) {
	_ = json.Unmarshal(instance.Exported, &resource) // what does not fit stays empty
	return resource
}
