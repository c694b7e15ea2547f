package provider

import (
	"context"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/provider/kubeconfig"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/process"
)

// Driver is one running provider. Like an engine's, it is configured once, and then takes calls side by side.
type Driver interface {
	// Run makes a call. After an outcome that has Stopped, the driver takes no more.
	Run(ctx context.Context, call *Call) Outcome
	// Plan says what the engine would do next to a call's resource. from is the Instance of the call's outcome,
	// or nil to plan from the stored state. It changes nothing.
	Plan(ctx context.Context, call *Call, from Instance) Outcome
	// Bypasses reports whether the provider is known to have a connection that does not go through drift.
	Bypasses() bool
	// Close ends the provider and its children. It may be called again.
	Close()
}

// Plugin is one binary of a provider. It is safe for concurrent use.
type Plugin interface {
	// Start runs the provider, not yet configured, and sends all its requests to api.
	// If that is nil, they go their own way. The caller closes the driver.
	Start(ctx context.Context, settings Settings, api http.RoundTripper) (Driver, error)
	// Acquaint starts the provider if it has never run, since only then does it have its description and all its words.
	Acquaint(ctx context.Context) error
	// Description is nil until the provider has been started once.
	Description() Description
	// Vocabulary has the provider's own words.
	Vocabulary() *secret.Vocabulary
}

// Program is where a plugin's binary is, and how it is run.
type Program struct {
	Binary string
	// Dir is its working folder; by default, a temporary one.
	Dir string
	// Source is the folder of its code, if known, from which the line of a panic is quoted.
	Source string
	// Timeout applies to its start, and to each call.
	Timeout time.Duration
}

// DirOf returns its working folder under some settings. It passes over one that is gone, as a test's may be.
func (p *Program) DirOf(settings Settings) string {
	if dir := disk.Resolve(p.Dir, settings.Dir); settings.Dir != "" && disk.IsDir(dir) {
		return dir
	}
	return p.Dir
}

// Settings are what it takes to configure a provider, whichever release it is.
type Settings struct {
	Config jsontext.Value      `json:"config,omitzero"`
	Env    process.Environment `json:"env,omitempty"`
	// Preamble is whatever else the engine has told the provider as it started. Only its driver can read it.
	Preamble jsontext.Value `json:"preamble,omitzero"`
	// Endpoints name the variables, and the attributes of Config, that hold a base URL.
	Endpoints []string `json:"endpoints,omitempty"`
	// Kubeconfig takes the place of the files that Config or Env names, if they name any.
	Kubeconfig *kubeconfig.Access `json:"kubeconfig,omitzero"`
	// Dir is its working folder, from that of its plugin.
	Dir string `json:"dir,omitzero"`
	// IsReplay takes from the provider every connection but those to drift, where the system allows that.
	IsReplay bool `json:"-"`
	// Inherited are the variables that it gets from this machine, which are never saved.
	Inherited process.Environment `json:"-"`
}

// Description is what a provider declares of itself.
type Description interface {
	// Name is the prefix of its types, such as aws.
	Name() string
	// Config describes the provider's own configuration.
	Config() Attributes
	// Types lists its resources and data sources, in order.
	Types() []schema.ID
	// Type returns nil if the provider has no such type.
	Type(id schema.ID) *Type
}

// Type is a resource or a data source.
type Type struct {
	// Version is that of its schema.
	Version    int64
	Attributes Attributes
	// NeedsArgument is set if its configuration cannot be empty.
	NeedsArgument bool
	// HasUnmarkedSecrets is set if any attribute may be a secret, though none says so.
	HasUnmarkedSecrets bool
	// IgnoresRawConfig is set where the protocol has no such thing, so that a call cannot lack it.
	IgnoresRawConfig bool
}

// Attributes describes an object, by key.
type Attributes map[string]Attribute

// Attribute is as much of a schema as drift needs to tell a user's data from the provider's own.
type Attribute struct {
	Sensitive bool
	// Computed is set if the provider may choose its value. Another value then plans no change by itself.
	Computed bool
	// IsText is set if it is one string.
	IsText bool
	// FreeForm is set if the user chooses its keys, as in a map or a dynamic value.
	FreeForm bool
	// Nested describes the objects that it holds, whatever lists or maps lie between.
	Nested Attributes
}

// HasSensitive reports whether any attribute, however deep, is a secret.
func (a Attributes) HasSensitive() bool {
	for _, attribute := range a {
		if attribute.Sensitive || attribute.Nested.HasSensitive() {
			return true
		}
	}
	return false
}
