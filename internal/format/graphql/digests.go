package graphql

import (
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/drift/drift/internal/schema"
)

// digests sums up all that a schema can say, and that contracts do not hold.
type digests schema.Digests

// digestsOf takes the types with their extensions joined.
func digestsOf(types map[string]*ast.Definition, whole *ast.SchemaDocument) schema.Digests {
	d := digests{schema.Compared: 0}
	for _, t := range types {
		place := schema.SumOf(0, t.Name)
		d[schema.Compared] += schema.SumOf(place, string(t.Kind))
		for _, name := range t.Interfaces {
			d[schema.Compared] += schema.SumOf(place, name)
		}
		for _, field := range t.Fields {
			below := schema.SumOf(place, field.Name)
			d.addValue(below, field.Type, field.DefaultValue, field.Directives)
			for _, argument := range field.Arguments {
				d.addValue(schema.SumOf(below, argument.Name), argument.Type, argument.DefaultValue, argument.Directives)
			}
		}
		for _, value := range t.EnumValues {
			d.addDirectives(schema.SumOf(place, value.Name), value.Directives)
		}
	}
	for _, t := range slices.Concat(whole.Definitions, whole.Extensions) {
		d.addDirectives(schema.SumOf(0, t.Name), t.Directives)
	}
	for _, s := range slices.Concat(whole.Schema, whole.SchemaExtension) {
		d.addDirectives(0, s.Directives)
	}
	for _, directive := range whole.Directives {
		d.addDefinition(directive)
	}
	return schema.Digests(d)
}

// addValue takes a field or an argument, whose deprecation is compared.
func (d digests) addValue(place schema.Sum, t *ast.Type, byDefault *ast.Value, directives ast.DirectiveList) {
	d[schema.Compared] += schema.SumOf(place, t.String())
	if byDefault != nil {
		d["default values"] += schema.SumOf(place, byDefault.String())
	}
	isCompared := func(directive *ast.Directive) bool { return directive.Name == deprecated }
	d.addDirectives(place, slices.DeleteFunc(slices.Clone(directives), isCompared))
}

func (d digests) addDirectives(place schema.Sum, directives ast.DirectiveList) {
	for _, directive := range directives {
		sum := schema.SumOf(place, directive.Name)
		for _, argument := range directive.Arguments {
			if directive.Name != deprecated { // whose reason is prose
				sum += schema.SumOf(schema.SumOf(place, argument.Name), argument.Value.String())
			}
		}
		d["@"+directive.Name] += sum
	}
}

func (d digests) addDefinition(directive *ast.DirectiveDefinition) {
	place := schema.SumOf(0, directive.Name)
	sum := schema.SumOf(place, strconv.FormatBool(directive.IsRepeatable))
	for _, location := range directive.Locations {
		sum += schema.SumOf(place, string(location))
	}
	for _, argument := range directive.Arguments {
		sum += schema.SumOf(place, argument.Name+":"+argument.Type.String()+"="+argument.DefaultValue.String())
	}
	d["@"+directive.Name] += sum
}
