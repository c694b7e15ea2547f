package main

import (
	"strings"
	"testing"
)

func graphQL(query, data string) call {
	return call{"POST", "/api", 200, `{"data":` + data + `}`, `{"query":` + quote(query) + `,"variables":{"token":"canary"}}`}
}

const (
	graph = `type Query { vm(id: ID, «view: ID¦» «¦zone: ID!»): Vm «disks: [ID]¦» }
type Vm { name: String! image: Image«!¦» «spare: ID¦» boot: Boot }
type Image { name: String }
union Boot = Image | Net
type Net { «ip: ID¦» mac: ID }`
	vmQuery = `query Read { machine: vm(id: "canary") { ...Parts boot { ... on Net { ip } } } }
fragment Parts on Vm { picture: image { name } }`
)

var askedChanges = []string{
	"became-null $.data.machine.picture", "attribute-removed $.data.machine.boot.ip", "newly-required $['vm(zone:)']",
}

func sorted(list []string) string { return sortedLines(append([]string{}, list...)) }

func TestQueriesNarrowAGraphQLSchema(t *testing.T) {
	operation, fragment, _ := strings.Cut(vmQuery, "\n")
	for name, files := range map[string]map[string]string{
		"a cassette beside it":     {"new/tape.yaml": cassette(graphQL(vmQuery, `{}`), graphQL("{ __schema { types { name } } }", `{}`))},
		"operations beside it":     {"new/read.graphql": operation, "new/parts.graphql": fragment},
		"recordings on each side":  {"old/a.har": har(graphQL(vmQuery, `{"a":1}`)), "new/a.har": har(graphQL(vmQuery, `{"a":1}`))},
		"a cassette in the source": {"p/testdata/tape.yaml": cassette(graphQL(vmQuery, `{}`))},
		"a string in the source":   {"p/query.go": "package main\nconst query = `" + vmQuery + "`"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.writeSides(map[string]string{"schema.graphql": graph})
			args := []string{"diff", "old", "new"}
			for name, content := range files {
				w.write(name, content)
				if strings.HasPrefix(name, "p/") {
					w.tinyProvider("p")
					args = []string{"diff", "old", "new", "--source", "p"}
				}
			}
			r := w.drift(1, append(args, "--format", "json")...).
				says("3 changes to what none of 1 operation asks for", "(Vm.image)").hides("canary").report()
			equal(t, sorted(r.harmful()), sorted(askedChanges))
		})
	}
}

func TestRecordingsMayNotShowEveryQueryThatIsBuiltAtRunTime(t *testing.T) {
	w := newWorkspace(t)
	w.writeSides(map[string]string{"schema.graphql": graph})
	w.tinyProvider("p")
	w.write("p/testdata/tape.yaml", cassette(graphQL(vmQuery, `{}`)))
	w.write("p/tags.go", "package main\ntype Q struct{ A int `graphql:\"a\"` }")
	r := w.report(1, "diff", "old", "new", "--source", "p")
	equal(t, sorted(r.of("breaking")), sorted(askedChanges))
	equal(t, len(r.of("warning")), 3)
}

func TestQueriesThatAreNotWholeNarrowNothing(t *testing.T) {
	for name, code := range map[string]string{
		"a template":       "const other = `query { vm { %s } }`",
		"a lost fragment":  "const other = `query { vm { ...Lost } }`",
		"a fragment cycle": "const other = `query { vm { ...A } } fragment A on Vm { ...A ...A }`",
		"struct tags":      "type Q struct{ A int `graphql:\"a\"` }",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.writeSides(map[string]string{"schema.graphql": graph})
			w.tinyProvider("p")
			w.write("p/query.go", "package main\nconst query = `"+vmQuery+"`\n"+code)
			r := w.drift(1, "diff", "old", "new", "--source", "p", "--format", "json").
				says("every GraphQL type counts", "query.go:4").report()
			contains(t, sorted(r.harmful()), "attribute-removed $.spare", askedChanges[0])
		})
	}
}

func TestQueriesStayOutOfASnapshot(t *testing.T) {
	w := newWorkspace(t)
	before, after := sides(graph)
	w.write("schema.graphql", before)
	w.configure("probes: [{name: p, files: [schema.graphql]}]")
	w.drift(0, "record")
	w.write("tape.yaml", cassette(graphQL(vmQuery, `{}`)))
	w.configure("probes: [{name: p, files: [schema.graphql, tape.yaml]}]")
	w.drift(0, "record").says("unchanged")
	w.drift(0, "check", "--fail-on", "info")
	w.write("schema.graphql", after)
	equal(t, sorted(w.report(1, "check").harmful()), sorted(askedChanges))
}

func TestQueriesNarrowInputsAsFarAsTheySpellThem(t *testing.T) {
	w := newWorkspace(t)
	w.writeSides(map[string]string{"schema.graphql": `type Query { find(where: [Filter]): ID make(vm: Input): ID }
input Filter { or: [Filter] «name: ID zone: ID¦kind: ID!» } input Input { disk: Disk } input Disk { id: ID «size: Int¦» }`})
	w.write("new/all.graphql", `query A($n: ID) { find(where: [{or: {name: $n}}]) } query B($vm: Input) { make(vm: $vm) }`)
	equal(t, w.report(1, "diff", "old", "new").located(), []string{
		"type Disk: attribute-removed $.size", "type Filter: attribute-removed $.name", "type Filter: newly-required $.kind",
	})
}

func TestASchemaAmongRecordingsLeavesTheirSnapshotQuiet(t *testing.T) {
	w := newWorkspace(t)
	w.write("tapes/tape.yaml", cassette(graphQL(vmQuery, `{"a":1}`)))
	w.configure("probes: [{name: p, files: [tapes]}]")
	w.drift(0, "record")
	before, _ := sides(graph)
	w.write("tapes/schema.graphql", before)
	w.drift(0, "check", "--fail-on", "info").says("among its files was not inspected")
	w.write("tapes/tape.yaml", cassette(graphQL(vmQuery, `{"a":null}`)))
	w.drift(1, "check").says("$.data.a became null")
}
