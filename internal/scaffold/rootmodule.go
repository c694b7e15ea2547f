package scaffold

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/drift/drift/internal/format/tfconfig"
)

// rootModule is what a folder of configuration says about reaching its providers.
type rootModule struct {
	dir        string
	hasBackend bool
	// declares has the providers that it has a block or a resource of.
	declares map[string]bool
	// providers has the block of each that has no alias.
	providers map[string]body
	// variables are its input variables.
	variables map[string]body
}

// body is the content of a block, in either syntax. JSON writes a nested block as it does an object, so in JSON
// that is among the arguments.
type body struct {
	arguments map[string]hcl.Expression
	blocks    map[string][]body
	// dynamic names the blocks that a loop makes.
	dynamic []string
}

var (
	topLevelBlocks = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "terraform"},
		{Type: "provider", LabelNames: []string{"name"}},
		{Type: "variable", LabelNames: []string{"name"}},
		{Type: "resource", LabelNames: []string{"type", "name"}},
	}}
	backendBlocks = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "cloud"},
		{Type: "backend", LabelNames: []string{"type"}},
	}}
)

// readRootModule also returns an error for each file that it had to leave out.
func readRootModule(dir string) (rootModule, []error) {
	m := rootModule{dir: dir, declares: map[string]bool{}, providers: map[string]body{}, variables: map[string]body{}}
	files, errs := tfconfig.ParseFolder(dir)
	for _, file := range files {
		content, _, _ := file.Body.PartialContent(topLevelBlocks) // Terraform will tell of a wrong label
		for _, block := range content.Blocks {
			m.note(block)
		}
	}
	return m, errs
}

func (m *rootModule) note(block *hcl.Block) {
	switch block.Type {
	case "terraform":
		m.noteBackend(block.Body)
	case "resource":
		provider, _, _ := strings.Cut(block.Labels[0], "_")
		m.declares[provider] = true
	case "variable":
		name := block.Labels[0]
		m.variables[name] = bodyOf(block.Body).over(m.variables[name])
	case "provider":
		name := block.Labels[0]
		content := bodyOf(block.Body)
		if content.arguments["alias"] == nil {
			m.declares[name] = true
			m.providers[name] = content.over(m.providers[name])
		}
	}
}

func (m *rootModule) noteBackend(terraform hcl.Body) {
	content, _, _ := terraform.PartialContent(backendBlocks) // Terraform will tell of a wrong label
	for _, backend := range content.Blocks {
		m.hasBackend = !slices.Contains(backend.Labels, "local")
	}
}

// defaults returns the default of each variable that has one, and is not sensitive.
func (m rootModule) defaults() cty.Value {
	values := map[string]cty.Value{}
	for name, variable := range m.variables {
		if variable.arguments["default"] == nil || variable.arguments["sensitive"] != nil {
			continue
		}
		if value, problems := variable.arguments["default"].Value(nil); !problems.HasErrors() {
			values[name] = value
		}
	}
	return cty.ObjectVal(values)
}

func bodyOf(parsed hcl.Body) body {
	b := body{arguments: map[string]hcl.Expression{}, blocks: map[string][]body{}}
	native, isNative := parsed.(*hclsyntax.Body)
	if !isNative {
		b.addJSON(parsed)
		return b
	}
	for name, attribute := range native.Attributes {
		b.arguments[name] = attribute.Expr
	}
	for _, block := range native.Blocks {
		if block.Type == "dynamic" {
			b.dynamic = append(b.dynamic, block.Labels...)
		} else {
			b.blocks[block.Type] = append(b.blocks[block.Type], bodyOf(block.Body))
		}
	}
	return b
}

var dynamicBlocks = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "dynamic", LabelNames: []string{"name"}}}}

// addJSON leaves it to Terraform to tell of a member that is malformed, or there twice.
func (b *body) addJSON(parsed hcl.Body) {
	loops, rest, _ := parsed.PartialContent(dynamicBlocks)
	for _, block := range loops.Blocks {
		b.dynamic = append(b.dynamic, block.Labels...)
	}
	attributes, _ := rest.JustAttributes()
	for name, attribute := range attributes {
		b.arguments[name] = attribute.Expr
	}
}

// over merges as an override file does: each of b's arguments and types of block replaces the base's.
func (b body) over(base body) body {
	if base.arguments == nil {
		return b
	}
	for name, argument := range b.arguments {
		base.arguments[name] = argument
		delete(base.blocks, name)
	}
	for name, blocks := range b.blocks {
		base.blocks[name] = blocks
		delete(base.arguments, name)
	}
	base.dynamic = append(base.dynamic, b.dynamic...)
	return base
}
