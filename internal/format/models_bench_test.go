package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
)

// repeated joins a part for each of n types. In it, %0 to %2 are the type's number and those of two others,
// so that every type leads to every other.
func repeated(n int, separator, part string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("%0", fmt.Sprint(i), "%1", fmt.Sprint((i+1)%n), "%2", fmt.Sprint(2*i%n)).Replace(part)
	}
	return strings.Join(parts, separator)
}

// models makes a model of n types and operations in each format. Each operation's own answer has the field "size".
var models = map[string]func(n int) string{
	"discovery": func(n int) string {
		return `{"kind":"discovery#restDescription","methods":{` + repeated(n, ",", `"m%0":{"httpMethod":"GET","path":"v1/t%0/{id}","response":{"$ref":"R%0"}}`) +
			`},"schemas":{` + repeated(n, ",", `"R%0":{"type":"object","properties":{"size":{"type":"integer"},"t":{"$ref":"T%0"}}},
"T%0":{"type":"object","properties":{"a":{"$ref":"T%1"},"b":{"$ref":"T%2"}}}`) + "}}"
	},
	"smithy": func(n int) string {
		return `{"smithy":"2.0","shapes":{"a#S":{"type":"service","traits":{"aws.protocols#awsJson1_0":{}},"operations":[` + repeated(n, ",", `{"target":"a#O%0"}`) + "]}," +
			repeated(n, ",", `"a#O%0":{"type":"operation","input":{"target":"a#T%0"},"output":{"target":"a#R%0"}},
"a#R%0":{"type":"structure","members":{"size":{"target":"smithy.api#Long"},"t":{"target":"a#T%0"}}},
"a#T%0":{"type":"structure","members":{"a":{"target":"a#T%1"},"b":{"target":"a#T%2"}}}`) + "}}"
	},
	"cloudformation": func(n int) string {
		return `{"typeName":"A::B::C","primaryIdentifier":[],"readOnlyProperties":[` + repeated(n, ",", `"/properties/P%0/t/a"`) +
			`],"properties":{` + repeated(n, ",", `"P%0":{"properties":{"size":{"type":"integer"},"t":{"$ref":"#/definitions/T%0"}}}`) +
			`},"definitions":{` + repeated(n, ",", `"T%0":{"properties":{"a":{"$ref":"#/definitions/T%1"},"b":{"$ref":"#/definitions/T%2"}}}`) + "}}"
	},
	"graphql": func(n int) string {
		return "interface Node { id: ID! } type Query {" + repeated(n, "\n", "t%0(id: ID!): T%0") + "}" +
			repeated(n, "\n", "type T%0 implements Node { id: ID! size: Int a: T%1 b: [T%2!] }")
	},
}

func readModel(b *testing.B, text string) *schema.Set {
	b.Helper()
	sets, err := format.Read(strings.NewReader(text), schema.ID{}, document.Options{})
	if err == nil {
		err = sets[0].Complete()
	}
	if err != nil {
		b.Fatal(err)
	}
	return sets[0]
}

// BenchmarkModels reads two releases, in which every operation has lost a field, and makes their findings.
func BenchmarkModels(b *testing.B) {
	for name, model := range models {
		for _, n := range []int{1000, 10_000} {
			before := model(n)
			after := strings.ReplaceAll(before, "size", "bytes")
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					found := diff.Group("p", diff.Compare(readModel(b, before), readModel(b, after)).Differences)
					if len(found) != 2*n {
						b.Fatalf("%d findings, want %d", len(found), 2*n)
					}
				}
			})
		}
	}
}
