package pulumi

import "github.com/drift/drift/internal/schema"

// joinSides gives each input what a package may say only of the output of its name.
func joinSides(inputs, outputs *schema.Node) {
	for name, input := range inputs.Fields {
		output := outputs.Fields[name]
		if output == nil {
			continue
		}
		input.CreateOnly = input.CreateOnly || output.CreateOnly
		output.CreateOnly = false
		if output.Sensitive {
			input.Default = input.Default.Concealed()
		}
	}
}

// concealDefaults leaves only a digest of the default of a secret, and of anything inside one.
func concealDefaults(set *schema.Set) {
	isConcealed := map[string]bool{}
	var conceal func(schema.Path, *schema.Node)
	conceal = func(_ schema.Path, n *schema.Node) {
		n.Default = n.Default.Concealed()
		if n.Ref != "" && !isConcealed[n.Ref] {
			isConcealed[n.Ref] = true
			set.Definitions[n.Ref].Walk(conceal)
		}
	}
	concealSecret := func(_ schema.Path, n *schema.Node) {
		if n.Sensitive {
			n.Walk(conceal)
		}
	}
	for _, c := range set.Contracts {
		c.Root.Walk(concealSecret)
	}
	for _, definition := range set.Definitions {
		definition.Walk(concealSecret)
	}
}
