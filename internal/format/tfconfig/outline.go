package tfconfig

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// Outline is what one folder says about how it is run. It holds names, and no configured value.
type Outline struct {
	// Backend is the type of its backend, CloudBackend for a cloud block, or empty.
	Backend string
	// Providers has the type of each provider that it has a block for, and whether any of them has an argument.
	Providers map[string]bool
	// Sources are the addresses in its required_providers.
	Sources []string
	// Variables has each input variable, and whether it has a default.
	Variables map[string]bool
	// Calls are the folders of the local modules that it calls.
	Calls []string
	// NeedsTofu is set if it has a file that Terraform does not read.
	NeedsTofu bool
}

// The backends that say something about where a plan runs, or where its state lies.
const (
	LocalBackend  = "local"
	RemoteBackend = "remote"
	CloudBackend  = "cloud"
)

// ReadOutline reads one folder. The errors name the files that were left out.
func ReadOutline(dir string) (Outline, []error) {
	m, errs := readModule(dir)
	o := Outline{Backend: m.backend, Providers: map[string]bool{}, Variables: m.variables, NeedsTofu: m.needsTofu}
	o.Sources = m.sources
	for _, declarations := range m.declared {
		for _, d := range declarations {
			if name, isProvider := m.providerOf(d); isProvider {
				o.Providers[name] = o.Providers[name] || len(d.members) > 0
			}
		}
	}
	for _, c := range m.calls {
		if called, isLocal := c.localFolder(dir); isLocal {
			o.Calls = append(o.Calls, called)
		}
	}
	return o, errs
}

var backendBlocks = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: CloudBackend},
	{Type: "backend", LabelNames: []string{"type"}},
}}

func (m *module) noteBackend(terraform hcl.Body) {
	content, _, _ := terraform.PartialContent(backendBlocks) // Terraform will tell of a wrong label
	for _, b := range content.Blocks {
		m.backend = CloudBackend
		if len(b.Labels) > 0 {
			m.backend = b.Labels[0]
		}
	}
}

// AssignedVariables returns the sorted names that a .tfvars or .tfvars.json file sets.
func AssignedVariables(name string) ([]string, error) {
	body, err := ParseFile(name)
	if err != nil {
		return nil, err
	}
	attributes, diagnostics := body.JustAttributes()
	return slices.Sorted(maps.Keys(attributes)), firstError(diagnostics, name)
}
