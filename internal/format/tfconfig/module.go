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
		top.Blocks = append(top.Blocks, hcl.BlockHeaderSchema{Type: string(sort), LabelNames: []string{"type", "name"}})
	}
	for _, named := range []string{"provider", "module", "output", "variable", "check"} {
		top.Blocks = append(top.Blocks, hcl.BlockHeaderSchema{Type: named, LabelNames: []string{"name"}})
	}
	return top
}()

var insideCheck = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: string(schema.DataSort), LabelNames: []string{"type", "name"}}}}

// module is the files of one folder.
type module struct {
	prefix string
	// declared has the blocks by their address. A provider's contract has its local name until all files are read.
	declared   map[string]declaration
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
	hcl.Range
	name, source string
}

func newModule(prefix string) *module {
	return &module{prefix: prefix, declared: map[string]declaration{}, providerTypes: map[string]string{}}
}

func addressOf(contract schema.ID, name string) string {
	if contract.Sort == schema.ResourceSort {
		return contract.Subject + "." + name
	}
	return strings.TrimSuffix(string(contract.Sort)+"."+contract.Subject+"."+name, ".")
}

func (m *module) add(file hcl.Body, overrides bool) (errs []error) {
	content, _, diagnostics := file.PartialContent(topLevel)
	for i := 0; i < len(content.Blocks); i++ {
		b := content.Blocks[i]
		if b.Type == "check" {
			inner, _, _ := b.Body.PartialContent(insideCheck) // its body is read below
			content.Blocks = append(content.Blocks, inner.Blocks...)
		}
		body, more := bodyOf(b.Body, b.DefRange)
		diagnostics = append(diagnostics, more...)
		m.addBlock(b, body, overrides)
	}
	if err := firstError(diagnostics, file.MissingItemRange().Filename); err != nil {
		errs = append(errs, err)
	}
	return errs
}

func (m *module) addBlock(b *hcl.Block, body *value, overrides bool) {
	var self []step
	switch {
	case len(b.Labels) == 2:
		contract := schema.Sort(b.Type).Of(b.Labels[0])
		m.declare(addressOf(contract, b.Labels[1]), declaration{contract, body}, overrides)
		for name := range strings.SplitSeq(addressOf(contract, b.Labels[1]), ".") {
			self = append(self, step{name: name})
		}
	case b.Type == "provider":
		contract := schema.ProviderSort.Of(b.Labels[0])
		m.declare(addressOf(contract, body.text("alias")), declaration{contract, body}, overrides)
	case b.Type == "module":
		if source := strings.ReplaceAll(body.text("source"), `\`, "/"); strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") {
			m.calls = append(m.calls, call{b.DefRange, b.Labels[0], source})
		}
	case b.Type == "terraform":
		for _, required := range body.member("required_providers") {
			for name, entries := range required.members {
				if len(entries) > 0 && entries[0].text("source") != "" {
					m.providerTypes[name] = strings.ToLower(path.Base(entries[0].text("source")))
				}
			}
		}
	}
	m.references = append(m.references, referencesIn(body, self)...)
}

func (m *module) declare(address string, d declaration, overrides bool) {
	if base, known := m.declared[address]; known && overrides {
		maps.Copy(base.members, d.members)
		return
	}
	// Terraform would refuse a second one, but a folder of examples may have it.
	for m.declared[address].value != nil {
		address += " "
	}
	m.declared[address] = d
}

func (m *module) fileUnder(c *Configuration) {
	for address, d := range m.declared {
		if d.contract.Sort == schema.ProviderSort {
			d.contract.Subject = cmp.Or(m.providerTypes[d.contract.Subject], d.contract.Subject)
		}
		c.blocks[d.contract] = append(c.blocks[d.contract], &block{d.value, m.prefix + strings.TrimSpace(address)})
	}
	for _, r := range m.references {
		r.address = m.prefix + r.address
		if r.contract.Sort == schema.FunctionSort {
			r.contract.Provider = cmp.Or(m.providerTypes[r.contract.Provider], r.contract.Provider)
		}
		c.references[r.contract] = append(c.references[r.contract], r)
	}
}
