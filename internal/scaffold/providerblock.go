package scaffold

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/secret"
)

// providerBlock is a provider's arguments, with a variable in the place of each secret.
type providerBlock struct {
	// Config is a YAML mapping on one line, or empty.
	Config string
	settings
	// addresses name the arguments that hold a URL, and unread those whose value only Terraform can work out.
	addresses, unread []string
}

// providerSpeller writes a provider's block as YAML, and notes what that needs from the user.
type providerSpeller struct {
	providerBlock
	// prefix starts the names of the variables that stand for secrets, as VAULT_ does.
	prefix string
	scope  *hcl.EvalContext
}

func (m rootModule) provider(name string) providerBlock {
	s := providerSpeller{
		prefix: prefixOf(name),
		scope:  &hcl.EvalContext{Variables: map[string]cty.Value{"var": m.defaults()}},
	}
	if members := s.members(m.providers[name], ""); members != "" {
		s.Config = "{" + members + "}"
	}
	return s.providerBlock
}

// members spells the inside of a mapping. at is the block's path among the provider's arguments, such as "login.".
func (s *providerSpeller) members(block body, at string) string {
	members := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(block.arguments)) {
		if at == "" && name == "version" {
			continue // Terraform's own
		}
		if text, known := s.argument(block.arguments[name], at+name); known {
			members[name] = text
		} else {
			s.unread = append(s.unread, at+name)
		}
	}
	for _, name := range block.dynamic {
		s.unread = append(s.unread, at+name)
	}
	for _, name := range slices.Sorted(maps.Keys(block.blocks)) {
		members[name] = s.blocks(block.blocks[name], at+name+".")
	}
	var spelled []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		spelled = append(spelled, scalar(name)+": "+members[name])
	}
	return strings.Join(spelled, ", ")
}

// blocks spells one block as a mapping, and several as a list.
func (s *providerSpeller) blocks(blocks []body, at string) string {
	var spelled []string
	for _, block := range blocks {
		spelled = append(spelled, "{"+s.members(block, at)+"}")
	}
	if len(spelled) == 1 {
		return spelled[0]
	}
	return "[" + strings.Join(spelled, ", ") + "]"
}

// notInVariable matches what an argument's path may have, and a variable's name may not.
var notInVariable = regexp.MustCompile(`\W`)

// argument spells a value, or the variable that is to hold it. known is false if only Terraform can work it out.
func (s *providerSpeller) argument(expression hcl.Expression, at string) (text string, known bool) {
	value, problems := expression.Value(s.scope)
	known = !problems.HasErrors() && value.IsWhollyKnown()
	input, isInput := inputVariable(expression)
	if !known && !isInput {
		return "", false
	}
	source := s.prefix + strings.ToUpper(notInVariable.ReplaceAllString(at, "_"))
	if isInput {
		source = "TF_VAR_" + input
	}
	isSecret := secret.LooksSecret(at)
	if known {
		isSecret = value.Type() != cty.Bool && (isSecret || holdsCredential(value))
	}
	switch {
	case isSecret:
		s.Secrets = append(s.Secrets, source)
		return scalar(variable(source)), true
	case !known:
		s.Variables = append(s.Variables, source)
		return scalar(variable(source)), true
	}
	if isString(value) && probe.IsURL(value.AsString()) {
		s.addresses = append(s.addresses, at)
	}
	encoded, _ := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON() // it is wholly known
	return literal(string(encoded)), true
}

func isString(value cty.Value) bool { return value.Type() == cty.String && !value.IsNull() }

// inputVariable returns the name in an expression that is only var.NAME, or "${var.NAME}".
func inputVariable(expression hcl.Expression) (name string, is bool) {
	if hcljson.IsJSONExpression(expression) {
		text, _ := expression.Value(nil) // without a context, a string is taken as it is
		if !isString(text) {
			return "", false
		}
		expression, _ = hclsyntax.ParseTemplate([]byte(text.AsString()), "", hcl.InitialPos)
	}
	if template, isWrapped := expression.(*hclsyntax.TemplateWrapExpr); isWrapped {
		expression = template.Wrapped
	}
	reference, isReference := expression.(*hclsyntax.ScopeTraversalExpr)
	if !isReference || len(reference.Traversal) != 2 || reference.Traversal.RootName() != "var" {
		return "", false
	}
	step, is := reference.Traversal[1].(hcl.TraverseAttr)
	return step.Name, is
}

// holdsCredential looks for one where the argument's own name does not tell: under a key, in a URL, or by its looks.
func holdsCredential(value cty.Value) bool {
	for at, inner := range cty.DeepValues(value) {
		if !isString(inner) {
			continue
		}
		if slices.ContainsFunc(at, namesSecret) || looksLikeCredential(inner.AsString()) {
			return true
		}
	}
	return false
}

func looksLikeCredential(text string) bool {
	address, err := url.Parse(text)
	if err == nil && address.Host != "" {
		return address.User != nil || address.RawQuery != ""
	}
	return secret.LooksLikeToken(text)
}

func namesSecret(step cty.PathStep) bool {
	attribute, is := step.(cty.GetAttrStep)
	return is && secret.LooksSecret(attribute.Name)
}
