package terraform

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"sync"
	"sync/atomic"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/trace"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/secret"
)

// Plugin is one binary of a provider, with what all its processes have in common.
type Plugin struct {
	provider.Program
	// Authority vouches for the proxy. Only Start needs it.
	Authority *proxy.Authority

	// mutex guards what the first process tells.
	mutex      sync.Mutex
	schema     *providerSchema
	vocabulary *secret.Vocabulary

	blame trace.Program

	findSocket      sync.Once
	socketIsPrivate atomic.Bool

	// upgraded has the instance of each *provider.Call, which saves asking for it again in every trial.
	upgraded sync.Map
}

// ReadSchema starts the provider with no credentials, and returns what a CLI that knew every section would dump.
func (p *Plugin) ReadSchema(ctx context.Context) (*tfjson.ProviderSchema, error) {
	c, err := p.launch(ctx, launching{dir: p.Dir})
	if err != nil {
		return nil, err
	}
	defer c.close()
	declared, err := c.readSchema(ctx)
	if err != nil {
		return nil, err
	}
	return declared.ProviderSchema, nil
}

// Acquaint implements provider.Plugin.
func (p *Plugin) Acquaint(ctx context.Context) error {
	if p.Description() != nil {
		return nil
	}
	c, err := p.launch(ctx, launching{})
	if err != nil {
		return err
	}
	defer c.close()
	_, err = p.learnSchema(ctx, c)
	return err
}

// Start implements provider.Plugin.
func (p *Plugin) Start(
	ctx context.Context, settings provider.Settings, api http.RoundTripper,
) (provider.Driver, error) {
	d, err := p.start(ctx, settings, api)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// learnSchema asks only the first process where it may, since a large schema takes seconds.
func (p *Plugin) learnSchema(ctx context.Context, c *client) (*providerSchema, error) {
	known, isFirst, err := p.firstSchema(ctx, c)
	if err != nil || isFirst || !known.mustBeAsked {
		return known, err
	}
	_, err = c.forward(ctx, c.methodName("GetSchema"), nil)
	return known, err
}

func (p *Plugin) firstSchema(ctx context.Context, c *client) (known *providerSchema, isFirst bool, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.schema != nil {
		return p.schema, false, nil
	}
	p.schema, err = c.readSchema(ctx)
	if err != nil {
		return nil, true, err
	}
	// A large binary is read only once, unless it turns out to be a script that starts another.
	if p.vocabulary == nil || !isSameFile(p.Binary, c.executable()) {
		p.vocabulary = secret.NewVocabulary(c.executable(), handshake.MagicCookieKey)
	}
	p.vocabulary = p.vocabulary.Declaring(p.schema.words())
	return p.schema, true, nil
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Description implements provider.Plugin.
func (p *Plugin) Description() provider.Description {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.schema == nil {
		return nil
	}
	return p.schema
}

// Vocabulary implements provider.Plugin. Before the provider has given its schema, it has only the binary's words.
func (p *Plugin) Vocabulary() *secret.Vocabulary {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.vocabulary == nil {
		p.vocabulary = secret.NewVocabulary(p.Binary, handshake.MagicCookieKey)
	}
	return p.vocabulary
}

// Owns reports whether a stored instance is this provider's, though it may lack its type.
// A provider must have started. name is its type, such as aws, if that is known better than from its schema.
func (p *Plugin) Owns(instance state.Instance, name string) bool {
	return p.schema.of(instance.Contract()) != nil || instance.Provider == cmp.Or(name, p.schema.Name())
}

// CallFor returns the call that makes an operation of a stored instance. A provider must have started.
func (p *Plugin) CallFor(operation provider.Operation, instance state.Instance) *provider.Call {
	stored := provider.Stored{
		Version: instance.SchemaVersion, State: instance.Attributes, Flat: instance.Flat,
		Private: instance.Private, Secrets: instance.Secrets(),
		Identity: instance.Identity, IdentityVersion: instance.IdentityVersion,
	}
	// `show -json` leaves out the types of dynamic values, which the schema has to put back.
	if declared := p.schema.of(instance.Contract()); declared != nil {
		stored.State = instance.Stored(declared.Block)
	}
	return &provider.Call{Operation: operation, Address: instance.Address, Type: instance.Type, Stored: stored}
}
