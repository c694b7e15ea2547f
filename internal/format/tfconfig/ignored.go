package tfconfig

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/drift/drift/internal/schema"
)

var (
	resourcesOnly = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{typedBlock(schema.ResourceSort)}}
	lifecycleOnly = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "lifecycle"}}}
	ignoresOnly   = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "ignore_changes"}}}
)

// IgnoredChanges returns the ignore_changes of the resources of an initialised root module, and of those that it calls,
// by their address without instance keys. A path has names, keys and indexes, and one with none stands for all.
// It reports no mistakes, since the plan does.
func IgnoredChanges(root, dataDir string) map[string][][]string {
	folders := map[string]string{"": root}
	for key, dir := range installedModules(root, dataDir) {
		if key != "" {
			folders["module."+strings.ReplaceAll(key, ".", ".module.")+"."] = dir
		}
	}
	ignored := map[string][][]string{}
	for prefix, dir := range folders {
		entries, _ := os.ReadDir(dir)
		for _, name := range configurationFiles(entries) {
			if body, err := ParseFile(filepath.Join(dir, name)); err == nil {
				addIgnored(ignored, prefix, body)
			}
		}
	}
	return ignored
}

func addIgnored(ignored map[string][][]string, prefix string, body hcl.Body) {
	top, _, _ := body.PartialContent(resourcesOnly)
	for _, resource := range top.Blocks {
		inner, _, _ := resource.Body.PartialContent(lifecycleOnly)
		for _, lifecycle := range inner.Blocks {
			content, _, _ := lifecycle.Body.PartialContent(ignoresOnly)
			if attribute := content.Attributes["ignore_changes"]; attribute != nil {
				address := prefix + strings.Join(resource.Labels, ".")
				ignored[address] = overridden(ignored[address], ignoredPaths(attribute.Expr))
			}
		}
	}
}

// overridden follows the CLI, where an override file's list counts only if it has something, and never undoes `all`.
func overridden(base, override [][]string) [][]string {
	isAll := len(base) == 1 && len(base[0]) == 0
	if isAll || len(override) == 0 {
		return base
	}
	return override
}

func ignoredPaths(list hcl.Expression) [][]string {
	if hcl.ExprAsKeyword(list) == "all" {
		return [][]string{{}}
	}
	var paths [][]string
	items, _ := hcl.ExprList(list)
	for _, item := range items {
		if path := keysOf(traversalOf(item)); len(path) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// traversalOf also takes one in quotes, as Terraform 0.11 had them.
func traversalOf(item hcl.Expression) hcl.Traversal {
	if traversal, problems := hcl.AbsTraversalForExpr(item); !problems.HasErrors() {
		return traversal
	}
	quoted, problems := item.Value(nil)
	if problems.HasErrors() || quoted.Type() != cty.String || quoted.IsNull() {
		return nil
	}
	traversal, _ := hclsyntax.ParseTraversalAbs([]byte(quoted.AsString()), "", hcl.InitialPos)
	return traversal
}

func keysOf(traversal hcl.Traversal) []string {
	var steps []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			steps = append(steps, step.Name)
		case hcl.TraverseAttr:
			steps = append(steps, step.Name)
		case hcl.TraverseIndex:
			key, err := convert.Convert(step.Key, cty.String)
			if err != nil || key.IsNull() {
				return nil
			}
			steps = append(steps, key.AsString())
		}
	}
	return steps
}
