package tfconfig

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/drift/drift/internal/schema"
)

// typedSorts are the blocks that have a type and a name. Each is spelled as its sort.
var typedSorts = []schema.Sort{schema.ResourceSort, schema.DataSort, schema.EphemeralSort, schema.ActionSort}

// topLevel leaves out moved and removed blocks, which may name a type that is gone.
var topLevel = func() *hcl.BodySchema {
	top := &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "terraform"}, {Type: "locals"}, {Type: "import"}}}
	for _, sort := range typedSorts {
		top.Blocks = append(top.Blocks, typedBlock(sort))
	}
	for _, named := range []string{"provider", "module", "output", "variable", "check"} {
		top.Blocks = append(top.Blocks, hcl.BlockHeaderSchema{Type: named, LabelNames: []string{"name"}})
	}
	return top
}()

// anyStateStore is what a state_store block is filed under, whatever its type.
var anyStateStore = schema.StateStoreSort.Of("")

var insideCheck = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{typedBlock(schema.DataSort)}}

func typedBlock(sort schema.Sort) hcl.BlockHeaderSchema {
	return hcl.BlockHeaderSchema{Type: string(sort), LabelNames: []string{"type", "name"}}
}

// module is the files of one folder.
type module struct {
	files     int
	needsTofu bool
	backend   string
	// variables has each input variable, and whether it has a default.
	variables map[string]bool
	// declared has the blocks by their address. Terraform would refuse two at one address, but a folder of examples
	// may have them. A provider's contract has its local name until all files are read.
	declared   map[string][]declaration
	references []reference
	looseKeys  []string
	// providerTypes has the type behind each local name that required_providers explains.
	providerTypes map[string]string
	// sources are the addresses that it gives.
	sources []string
	calls   []call
}

type declaration struct {
	contract schema.ID
	*value
}

func newModule() *module {
	return &module{
		variables:     map[string]bool{},
		declared:      map[string][]declaration{},
		providerTypes: map[string]string{},
	}
}

func addressOf(contract schema.ID, name string) string {
	if contract.Sort == schema.ResourceSort {
		return contract.Subject + "." + name
	}
	return strings.TrimRight(string(contract.Sort)+"."+contract.Subject+"."+name, ".")
}

func (m *module) add(in file) error {
	content, _, diagnostics := in.PartialContent(topLevel)
	for i := 0; i < len(content.Blocks); i++ {
		b := content.Blocks[i]
		if b.Type == "check" {
			inner, _, _ := b.Body.PartialContent(insideCheck) // its body is read below
			content.Blocks = append(content.Blocks, inner.Blocks...)
		}
		body, more := bodyOf(b.Body, b.DefRange)
		diagnostics = append(diagnostics, more...)
		m.addBlock(b, body, in)
	}
	return firstError(diagnostics, in.MissingItemRange().Filename)
}

func (m *module) addBlock(b *hcl.Block, body *value, in file) {
	var self []step
	switch {
	case len(b.Labels) == 2:
		contract := schema.Sort(b.Type).Of(b.Labels[0])
		m.declare(b.Labels[1], declaration{contract: contract, value: body}, in)
		if contract.Sort != schema.ResourceSort {
			self = []step{{name: b.Type}}
		}
		self = append(self, step{name: b.Labels[0]}, step{name: b.Labels[1]})
	case b.Type == "provider":
		m.declare(body.text("alias"), declaration{contract: schema.ProviderSort.Of(b.Labels[0]), value: body}, in)
	case b.Type == "module":
		m.addCall(call{position: positionOf(b.DefRange), name: b.Labels[0], source: body.text("source")}, in)
	case b.Type == "variable":
		m.variables[b.Labels[0]] = m.variables[b.Labels[0]] || body.members["default"] != nil
	case b.Type == "terraform":
		m.noteProviderTypes(body)
		m.noteBackend(b.Body)
		for _, store := range body.member("state_store") {
			m.declare("", declaration{contract: anyStateStore, value: store}, in)
		}
	}
	found := referencesIn(body, self)
	if b.Type == "output" {
		found.markShown(body)
	}
	m.references = append(m.references, found.references...)
	m.looseKeys = append(m.looseKeys, found.looseKeys...)
}

func (m *module) addCall(c call, in file) {
	earlier := slices.IndexFunc(m.calls, func(other call) bool { return other.name == c.name })
	switch {
	case earlier < 0 || !in.overrides:
		m.calls = append(m.calls, c)
	case c.source != "":
		m.calls[earlier] = c
	}
}

func (m *module) noteProviderTypes(terraform *value) {
	for _, required := range terraform.member("required_providers") {
		for name, entries := range required.members {
			if len(entries) > 0 && entries[0].text("source") != "" {
				m.providerTypes[name] = strings.ToLower(path.Base(entries[0].text("source")))
				m.sources = append(m.sources, strings.ToLower(entries[0].text("source")))
			}
		}
	}
}

func (m *module) declare(name string, d declaration, in file) {
	address := addressOf(d.contract, name)
	if earlier := m.declared[address]; len(earlier) > 0 && in.overrides {
		maps.Copy(earlier[0].members, d.members)
		return
	}
	m.declared[address] = append(m.declared[address], d)
}

// providerOf returns the type of the provider that a block configures, if it is a provider block.
func (m *module) providerOf(d declaration) (name string, isProvider bool) {
	return cmp.Or(m.providerTypes[d.contract.Subject], d.contract.Subject), d.contract.Sort == schema.ProviderSort
}

// fileUnder adds the module's blocks and references to a configuration, with each provider under its type.
// callers names the calls that lead to it.
func (m *module) fileUnder(c *Configuration, callers []string) {
	prefix := ""
	for _, name := range callers {
		prefix += "module." + name + "."
	}
	for address, declarations := range m.declared {
		for _, d := range declarations {
			if name, isProvider := m.providerOf(d); isProvider {
				d.contract.Subject = name
			}
			c.blocks[d.contract] = append(c.blocks[d.contract], &block{value: d.value, address: prefix + address})
		}
	}
	for _, key := range m.looseKeys {
		c.looseKeys[key] = true
	}
	for _, r := range m.references {
		if m.declared[r.address] == nil { // as for a variable, a local or a module's output
			for _, s := range r.steps {
				c.looseKeys[s.name] = true
			}
		}
		r.address = prefix + r.address
		r.isShown = r.isShown && len(callers) == 0
		if r.contract.Sort == schema.FunctionSort {
			r.contract.Provider = cmp.Or(m.providerTypes[r.contract.Provider], r.contract.Provider)
		}
		c.references[r.contract] = append(c.references[r.contract], r)
	}
}
