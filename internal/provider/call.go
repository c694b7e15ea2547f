package provider

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/lazy"
)

// Operation is what an engine asks of a provider.
type Operation uint8

// The operations.
const (
	// ValidateConfig and Configure are about the settings that the driver was started with.
	ValidateConfig Operation = iota + 1
	Configure
	// Upgrade brings a stored state to the provider's present schema, and calls no API.
	Upgrade
	// Read refreshes a stored resource, and Import one that is known only by its id.
	Read
	Import
	// ValidateData and ReadData are about a data source's arguments.
	ValidateData
	ReadData
	// Create, Update and Delete each plan and apply one change.
	Create
	Update
	Delete
)

// Kind returns the operation as reports name it.
func (o Operation) Kind() finding.Operation {
	switch o {
	case Create:
		return finding.Create
	case Update:
		return finding.Update
	case Delete:
		return finding.Delete
	default:
		return finding.Read
	}
}

// Writes reports whether the operation changes something at the API.
func (o Operation) Writes() bool { return o.Kind() != finding.Read }

// Call is one request of an engine to a provider. It holds secrets in the clear.
type Call struct {
	Operation Operation
	// Address names the resource in a report, and Type its type, as in acme_vm.web and acme_vm.
	Address, Type string
	// Stored is the input of Upgrade, Read, Update and Delete. For a create or a data source it is what
	// once came of the call, if that is known, and is never sent.
	Stored Stored
	// ImportID is the input of Import.
	ImportID string
	// Config has the arguments of a data source, or of a resource if the engine gave them.
	Config jsontext.Value
	// Ignored are the paths at which a plan keeps the prior value, whatever Config has.
	Ignored []Steps
	// Replacing are those at which any change replaces the resource, because the user has asked for that.
	Replacing []Steps
	// IsLeaving is set if the engine means to destroy the resource anyway, and so plans nothing from its read.
	IsLeaving bool
	// LacksRawConfig has a create or update applied without its configuration, as Pulumi's bridge has done.
	LacksRawConfig bool
}

// Steps is a path of names, keys and indexes, such as tags and team. With none, it is the whole resource.
type Steps = []string

// IsPlanned reports whether a plan follows the call.
func (c *Call) IsPlanned() bool {
	return c.Operation == Read && !c.IsLeaving || c.Operation == Create || c.Operation == Update
}

// IsDerived reports whether its plan has no configuration, so that one is derived from the stored state.
func (c *Call) IsDerived() bool { return c.Config == nil }

// Stored is a resource as a state file has it.
type Stored struct {
	// Version is that of the schema which it was stored under.
	Version int64
	// State is JSON, unless the state is so old as to be Flat.
	State jsontext.Value
	Flat  map[string]string
	// ID and Inputs are set where the engine keeps them apart from State, as Pulumi does.
	ID     string
	Inputs jsontext.Value
	// Private is the provider's own data about it, or the code of a dynamic one.
	Private []byte
	// Identity is JSON, under a schema of IdentityVersion, and is nil if it has none.
	Identity        jsontext.Value
	IdentityVersion int64
	// Secrets are the strings that the state marks as sensitive.
	Secrets []string
	// Dependencies are the resources that its configuration refers to, as ResourceOf spells them.
	Dependencies []string
}

var instanceKey = lazy.Regexp(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

// ResourceOf takes the keys of instances out of an address: module.a[0].acme_vm.b["x"] is of module.a.acme_vm.b.
func ResourceOf(address string) string { return instanceKey().ReplaceAllString(address, "") }

// TypeID names the call's type as a schema's contract does.
func (c *Call) TypeID() schema.ID {
	if c.Operation == ReadData || c.Operation == ValidateData {
		return schema.DataSort.Of(c.Type)
	}
	return schema.ResourceSort.Of(c.Type)
}

// Label is the call's type as a configuration spells it: acme_vm, or data.acme_vm.
func (c *Call) Label() string {
	if c.TypeID().Sort == schema.DataSort {
		return "data." + c.Type
	}
	return c.Type
}

// Names returns the values by which an API knows the resource: its id, its name and the like.
func (c *Call) Names() []string {
	names := []string{c.ImportID, c.Stored.ID}
	for _, document := range []jsontext.Value{c.Stored.State, c.Config} {
		body := edit.Parse(document)
		if body == nil {
			continue
		}
		for _, attribute := range body.Root.Children {
			if attribute.Type == schema.String && naming.IsIdentity(attribute.Key) {
				names = append(names, attribute.Text)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
