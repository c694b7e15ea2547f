package scaffold

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/secret"
)

// rootModule is what a folder of .tf files says about reaching its providers.
type rootModule struct {
	dir        string
	hasBackend bool
	// declares has the providers that it has a block or a resource of.
	declares  map[string]bool
	providers map[string]*hclsyntax.Body
	// variables has each default that is no secret.
	variables map[string]cty.Value
}

// providerBlock is a provider's arguments, with a variable in the place of each secret.
type providerBlock struct {
	// Config is a YAML mapping on one line, or empty.
	Config string
	settings
	// addresses name the arguments that hold a URL, and unread those whose value only Terraform can work out.
	addresses, unread []string
}

// readRootModule passes over what does not parse, which Terraform will tell of.
func readRootModule(dir string) rootModule {
	m := rootModule{dir: dir, declares: map[string]bool{}, providers: map[string]*hclsyntax.Body{}, variables: map[string]cty.Value{}}
	entries, _ := os.ReadDir(dir) // it was walked a moment ago
	for _, entry := range entries {
		if extension := filepath.Ext(entry.Name()); extension == ".tf" || extension == ".tofu" {
			file, _ := hclsyntax.ParseConfig([]byte(readText(filepath.Join(dir, entry.Name()))), entry.Name(), hcl.InitialPos)
			for _, block := range file.Body.(*hclsyntax.Body).Blocks {
				m.note(block)
			}
		}
	}
	return m
}

func (m *rootModule) note(block *hclsyntax.Block) {
	arguments := block.Body.Attributes
	switch {
	case block.Type == "terraform":
		m.hasBackend = m.hasBackend || slices.ContainsFunc(block.Body.Blocks, func(inner *hclsyntax.Block) bool {
			return inner.Type == "cloud" || inner.Type == "backend" && !slices.Contains(inner.Labels, "local")
		})
	case len(block.Labels) == 0:
	case block.Type == "resource":
		provider, _, _ := strings.Cut(block.Labels[0], "_")
		m.declares[provider] = true
	case block.Type == "provider" && arguments["alias"] == nil:
		m.declares[block.Labels[0]] = true
		m.providers[block.Labels[0]] = block.Body
	case block.Type == "variable" && arguments["default"] != nil && arguments["sensitive"] == nil:
		if value, problems := arguments["default"].Expr.Value(nil); !problems.HasErrors() {
			m.variables[block.Labels[0]] = value
		}
	}
}

func (m rootModule) provider(name string) (b providerBlock) {
	if body := m.providers[name]; body != nil {
		b.Config = m.spell(&b, body, prefixOf(name), "")
		if b.Config == "{}" {
			b.Config = ""
		}
	}
	return b
}

// spell writes a block as YAML. at is its path among the provider's arguments.
func (m rootModule) spell(b *providerBlock, body *hclsyntax.Body, prefix, at string) string {
	members := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if at == "" && name == "version" {
			continue // Terraform's own
		}
		if text := m.argument(b, body.Attributes[name], prefix, at+name); text != "" {
			members[name] = []string{text}
		} else {
			b.unread = append(b.unread, at+name)
		}
	}
	for _, block := range body.Blocks {
		if block.Type == "dynamic" {
			b.unread = append(b.unread, at+strings.Join(block.Labels, ""))
		} else {
			members[block.Type] = append(members[block.Type], m.spell(b, block.Body, prefix, at+block.Type+"."))
		}
	}
	var spelled []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if value := strings.Join(members[name], ", "); len(members[name]) > 1 {
			spelled = append(spelled, name+": ["+value+"]")
		} else {
			spelled = append(spelled, name+": "+value)
		}
	}
	return "{" + strings.Join(spelled, ", ") + "}"
}

// argument returns "" for a value that it cannot work out.
func (m rootModule) argument(b *providerBlock, attribute *hclsyntax.Attribute, prefix, at string) string {
	value, problems := attribute.Expr.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"var": cty.ObjectVal(m.variables)}})
	known := !problems.HasErrors() && value.IsWhollyKnown()
	source := prefix + strings.ToUpper(strings.ReplaceAll(at, ".", "_"))
	input, isInput := inputVariable(attribute.Expr)
	if isInput {
		source = "TF_VAR_" + input
	}
	switch {
	case known && value.Type() != cty.Bool && (secret.LooksSecret(at) || holdsCredential(value)), !known && isInput && secret.LooksSecret(at):
		b.Secrets = append(b.Secrets, source)
		return scalar(variable(source))
	case !known && isInput:
		b.Variables = append(b.Variables, source)
		return scalar(variable(source))
	case !known:
		return ""
	}
	if value.Type() == cty.String && !value.IsNull() && probe.IsURL(value.AsString()) {
		b.addresses = append(b.addresses, at)
	}
	text, _ := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON() // it is wholly known
	return literal(string(text))
}

func inputVariable(expression hcl.Expression) (name string, is bool) {
	traversal, problems := hcl.AbsTraversalForExpr(expression)
	if problems.HasErrors() || len(traversal) != 2 || traversal.RootName() != "var" {
		return "", false
	}
	step, is := traversal[1].(hcl.TraverseAttr)
	return step.Name, is
}

// holdsCredential looks for one where the argument's own name does not tell: in a URL, under a key, or by its looks.
func holdsCredential(value cty.Value) (found bool) {
	_ = cty.Walk(value, func(at cty.Path, v cty.Value) (bool, error) { // which returns no error
		if v.IsNull() || v.Type() != cty.String {
			return true, nil
		}
		address, err := url.Parse(v.AsString())
		isURL := err == nil && address.Host != ""
		found = found || slices.ContainsFunc(at, namesSecret) || isURL && (address.User != nil || address.RawQuery != "") || !isURL && secret.LooksLikeToken(v.AsString())
		return true, nil
	})
	return found
}

func namesSecret(step cty.PathStep) bool {
	attribute, is := step.(cty.GetAttrStep)
	return is && secret.LooksSecret(attribute.Name)
}
