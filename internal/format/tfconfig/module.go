package tfconfig

import (
	"cmp"
	"maps"
	"path"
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

var insideCheck = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{typedBlock(schema.DataSort)}}

func typedBlock(sort schema.Sort) hcl.BlockHeaderSchema {
	return hcl.BlockHeaderSchema{Type: string(sort), LabelNames: []string{"type", "name"}}
}

// module is the files of one folder.
type module struct {
	prefix string
	// declared has the blocks by their address. Terraform would refuse two at one address, but a folder of examples
	// may have them. A provider's contract has its local name until all files are read.
	declared   map[string][]declaration
	references []reference
	// providerTypes has the type behind each local name that required_providers explains.
	providerTypes map[string]string
	calls         []call
}

type declaration struct {
	contract schema.ID
	*value
}

// call is that of a local module.
type call struct {
	position
	name, source string
}

func newModule(prefix string) *module {
	return &module{prefix: prefix, declared: map[string][]declaration{}, providerTypes: map[string]string{}}
}

func addressOf(contract schema.ID, name string) string {
	if contract.Sort == schema.ResourceSort {
		return contract.Subject + "." + name
	}
	return strings.TrimSuffix(string(contract.Sort)+"."+contract.Subject+"."+name, ".")
}

func (m *module) add(file File) error {
	content, _, diagnostics := file.Body.PartialContent(topLevel)
	for i := 0; i < len(content.Blocks); i++ {
		b := content.Blocks[i]
		if b.Type == "check" {
			inner, _, _ := b.Body.PartialContent(insideCheck) // its body is read below
			content.Blocks = append(content.Blocks, inner.Blocks...)
		}
		body, more := bodyOf(b.Body, b.DefRange)
		diagnostics = append(diagnostics, more...)
		m.addBlock(b, body, file)
	}
	return firstError(diagnostics, file.Body.MissingItemRange().Filename)
}

func (m *module) addBlock(b *hcl.Block, body *value, in File) {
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
		source := strings.ReplaceAll(body.text("source"), `\`, "/")
		if strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") {
			m.calls = append(m.calls, call{position: positionOf(b.DefRange), name: b.Labels[0], source: source})
		}
	case b.Type == "terraform":
		m.noteProviderTypes(body)
	}
	m.references = append(m.references, referencesIn(body, self)...)
}

func (m *module) noteProviderTypes(terraform *value) {
	for _, required := range terraform.member("required_providers") {
		for name, entries := range required.members {
			if len(entries) > 0 && entries[0].text("source") != "" {
				m.providerTypes[name] = strings.ToLower(path.Base(entries[0].text("source")))
			}
		}
	}
}

func (m *module) declare(name string, d declaration, in File) {
	address := addressOf(d.contract, name)
	if earlier := m.declared[address]; len(earlier) > 0 && in.Overrides {
		maps.Copy(earlier[0].members, d.members)
		return
	}
	m.declared[address] = append(m.declared[address], d)
}

// fileUnder adds the module's blocks and references to a configuration, with each provider under its type.
func (m *module) fileUnder(c *Configuration) {
	for address, declarations := range m.declared {
		for _, d := range declarations {
			if d.contract.Sort == schema.ProviderSort {
				d.contract.Subject = cmp.Or(m.providerTypes[d.contract.Subject], d.contract.Subject)
			}
			c.blocks[d.contract] = append(c.blocks[d.contract], &block{value: d.value, address: m.prefix + address})
		}
	}
	for _, r := range m.references {
		r.address = m.prefix + r.address
		if r.contract.Sort == schema.FunctionSort {
			r.contract.Provider = cmp.Or(m.providerTypes[r.contract.Provider], r.contract.Provider)
		}
		c.references[r.contract] = append(c.references[r.contract], r)
	}
}
