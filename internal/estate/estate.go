// Package estate has a real provider read resources, with drift between it and
// its API. It never plans or applies, and never writes state.
package estate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/process"
)

// Settings are what it takes to configure a provider, whichever release it is.
type Settings struct {
	Config    jsontext.Value      `json:"config,omitzero"`
	Env       process.Environment `json:"env,omitempty"`
	Endpoints []string            `json:"endpoints,omitempty"`
	// Inherited are the variables that it gets from this machine, which are never saved.
	Inherited process.Environment `json:"-"`

	// mentioned names the variables that the probe uses, and expanded has the values of those in its text.
	mentioned, expanded []string
}

// Subject is one thing to read: a stored resource, one to import, or a data source.
type Subject struct {
	Address string      `json:"address"`
	Sort    schema.Sort `json:"sort"`
	Type    string      `json:"type"`

	Version int64             `json:"schema_version,omitzero"`
	State   jsontext.Value    `json:"state,omitzero"`
	Flat    map[string]string `json:"flat_state,omitempty"`
	Private []byte            `json:"private,omitempty"`

	ImportID string         `json:"import_id,omitzero"`
	Config   jsontext.Value `json:"config,omitzero"`

	// provider is the type of the provider that a state says it belongs to.
	provider string
	// stored gives State for a schema, since `show -json` leaves out the types of dynamic values.
	stored func(*tfjson.SchemaBlock) jsontext.Value
	// tentative marks a data source that was discovered, and has never been read.
	tentative bool
	// secrets are the strings that the state marks as sensitive.
	secrets []string
}

// Kind names the subject's type as a schema's contract does.
func (s *Subject) Kind() schema.ID { return s.Sort.Of(s.Type) }

// Label is its type as a configuration spells it.
func (s *Subject) Label() string {
	if s.Sort == schema.DataSort {
		return "data." + s.Type
	}
	return s.Type
}

// Names returns the values by which an API knows the subject.
func (s *Subject) Names() []string {
	names := []string{s.ImportID}
	for _, text := range []jsontext.Value{s.State, s.Config} {
		if body := edit.Parse(text); body != nil {
			for _, attribute := range body.Root.Children {
				if attribute.Type == schema.String && naming.IsIdentity(attribute.Key) {
					names = append(names, attribute.Text)
				}
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// SettingsOf returns the live settings of a probe's child.
func SettingsOf(c *config.Config, p *config.Probe) Settings {
	child := p.Child()
	settings := Settings{
		Env: process.Environment(child.Env).With(), Endpoints: c.EndpointNames(child), Inherited: c.Environment(p),
		mentioned: p.UsedVariables(), expanded: slices.Collect(maps.Values(p.Variables)),
	}
	if p.Refresh != nil && p.Refresh.Config != "" {
		settings.Config = jsontext.Value(p.Refresh.Config)
	}
	for _, name := range settings.Endpoints {
		if value := cmp.Or(child.Env[name], settings.Inherited[name]); value != "" {
			settings.Env[name] = value
		}
	}
	return settings
}

// Subjects lists what a probe reads. A data source in state is left out, since its
// arguments cannot be told from its results. An id is a value, so an address has a number instead.
func Subjects(probe *config.Refresh, instances []state.Instance) []*Subject {
	var subjects []*Subject
	for _, i := range instances {
		if i.Sort == schema.ResourceSort && !i.Deposed {
			subjects = append(subjects, &Subject{
				Address: i.Address, Sort: i.Sort, Type: i.Type, Version: i.SchemaVersion, State: i.Attributes, Flat: i.Flat, Private: i.Private,
				provider: i.Provider, stored: i.Stored, secrets: i.Secrets(),
			})
		}
	}
	for n, i := range probe.Import {
		subjects = append(subjects, &Subject{Address: fmt.Sprintf("%s.import[%d]", i.Type, n), Sort: schema.ResourceSort, Type: i.Type, ImportID: i.ID})
	}
	for n, d := range probe.Data {
		subject := &Subject{Address: fmt.Sprintf("data.%s.data[%d]", d.Type, n), Sort: schema.DataSort, Type: d.Type}
		subjects = append(subjects, subject)
		if d.Config != "" {
			subject.Config = jsontext.Value(d.Config)
		}
	}
	return subjects
}
