package graphql_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/format/graphql"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/formattest"
)

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"prose and order": {
			Document: `«type Query { a: Int b: ID }¦"x" type Query { b: ID "y" a: Int }»`,
		},
		"non-null": {
			Document: `type Query { a: Int«!¦» b: [Int«!¦»] c: Int«¦!» d: T«!¦» } scalar T`,
			Want:     "became-null $.a; null-element $.b[*]; became-null $.d",
		},
		"interface": {
			Document: `type Query { n: N } interface N { a: ID «b: ID¦» } type A implements N { a: ID «b: ID¦» }`,
			Want:     "attribute-removed $.b",
		},
		"union": {
			Document: `type Query { u: U } union U = A | «B¦C» type A { a: ID } type «B¦C» { a: ID }`,
			Want:     "enum-value-removed $.__fragments; enum-value-added $.__typename",
		},
		"enum": {
			Document: `type Query { a: E b: E } enum E { X «¦Y» }`,
			Want:     "enum-value-added $.a",
		},
		"arguments": {
			Document: `type Query { a(«x: ID¦y: ID!» z: Int«¦!» w: Int«¦! = 1»): ID }`,
			Want:     "attribute-removed $['a(x:)']; newly-required $['a(y:)']; newly-required $['a(z:)']",
		},
		"argument's type": {
			Document: `type Query { a(x: «String¦ID»): «String¦ID» }`,
			Want:     "type-changed $['a(x:)']",
		},
		"field and its args": {
			Document: `type Query { «a(x: ID!): P¦b(x: ID!): ID» } «type P { a: ID }¦»`,
			Want:     "attribute-removed $.a",
		},
		"another object": {
			Document: `type Query { a: «A¦B» } type A { a: ID } type B { b: ID }`,
			Want:     "type-changed $.a",
		},
		"input": {
			Document: `type Query { a(x: I): ID } input I { or: [I] a: ID«¦!» }`,
			Want:     "newly-required $.a",
		},
		"extension": {
			Document: `type Query { a: ID «b: ID¦» } «¦extend type Query { b: ID @deprecated }»`,
			Want:     "deprecated $.b",
		},
		"SDL to introspection": {
			Document: `«type Query { a(x: Int! = 1): [ID]! }¦{"__schema":{"queryType":{"name":"Query"},"types":[{"kind":"OBJECT","name":"Query","fields":[{"name":"a",
"args":[{"name":"x","defaultValue":"1","type":{"kind":"NON_NULL","ofType":{"name":"Int"}}}],"type":{"kind":"LIST","ofType":{"name":"ID"}}}]}]}}»`,
			Want: "became-null $.a",
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		"type Query {\n a: Lost }": `input:1: Query uses the type "Lost"`,

		"type Query {\n a: ID\n \"canary\" }": "line 3: this is not valid GraphQL",

		"type Query {\n a:\u00a0ID }": "line 2: this is not valid GraphQL: a character",

		"type Query { a: ID } type Query { b: ID }": "also declares the type Query",

		`{"data":{"__schema":{"types":[]}}}`: "lists no types",
	})
}

func TestWhatAQueryUses(t *testing.T) {
	model := formattest.Read(t, `type Query { vm(id: ID, where: Filter): Vm } type Vm { name: String! boot: Boot }
union Boot = Image | Net type Image { name: String } type Net { ip: ID } input Filter { zone: ID kind: ID }`)
	for name, test := range map[string]struct {
		query string
		// answer has the paths of the response, with ? after one that the query makes conditional.
		answer            string
		sendsZone, unread bool
	}{
		"an alias":       {query: `{ machine: vm { name } }`, answer: "$.data.machine $.data.machine.name"},
		"a fragment":     {query: `{ vm { ...A } } fragment A on Vm { name }`, answer: "$.data.vm $.data.vm.name"},
		"a directive":    {query: `{ vm { name @skip(if: $a) } }`, answer: "$.data.vm $.data.vm.name?"},
		"one of a union": {query: `{ vm { boot { ... on Net { ip } } } }`, answer: "$.data.vm $.data.vm.boot $.data.vm.boot.ip?"},
		"another key":    {query: `{ vm(where: {kind: 1}) { lost } }`, answer: "$.data.vm"},
		"a literal":      {query: `{ vm(where: {zone: 1}) { lost } }`, answer: "$.data.vm", sendsZone: true},
		"a variable":     {query: `query($w: Filter) { vm(where: $w) { lost } }`, answer: "$.data.vm", sendsZone: true},
		"another API":    {query: `{ disks { id } }`},
		"a template":     {query: `query { vm { %s } }`, unread: true},
		"a cycle":        {query: `{ vm { ...A } } fragment A on Vm { ...A ...A }`, unread: true},
	} {
		t.Run(name, func(t *testing.T) {
			usage := graphql.Parse(schema.Queries{{Text: test.query}: "a.graphql"}).Of(model).Apply(model)
			if got := pathsOf(usage.Answers); got != test.answer {
				t.Errorf("got the answer %q, want %q", got, test.answer)
			}
			sendsZone := usage.Sends(schema.TypeSort.Of("Filter"), schema.Path{schema.Field("zone")}, false)
			if sendsZone != test.sendsZone || (len(usage.Unread) > 0) != test.unread {
				t.Errorf("it sends the zone: %t; unread: %q", sendsZone, usage.Unread)
			}
		})
	}
}

func pathsOf(answers *schema.Set) string {
	var paths []string
	for _, contract := range answers.Contracts {
		contract.Root.Walk(func(path schema.Path, n *schema.Node) {
			switch {
			case n.Optional:
				paths = append(paths, path.String()+"?")
			case len(path) > 1:
				paths = append(paths, path.String())
			}
		})
	}
	slices.Sort(paths)
	return strings.Join(paths, " ")
}
