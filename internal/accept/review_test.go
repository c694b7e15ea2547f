package accept_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/difftest"
)

var seeds = flag.Uint64("seeds", 20, "how many seeds each property is tried with")

// label names a finding apart from its id, which has the nesting of a schema in it.
func label(f *finding.Finding) string {
	return fmt.Sprint(f.Rule, " ", strings.NewReplacer("[*]", "", ".*", "").Replace(f.Path.String()))
}

// acceptOneByOne accepts the harmful findings in a random order, and complains unless each goes and leaves the others.
// It counts those that it accepted, and those that could only go together with another.
func acceptOneByOne(r *rand.Rand, known *schema.Set, observed func() *schema.Set, count *tally) []string {
	for range 500 {
		review := accept.NewReview(known, observed())
		all := diff.Group("p", review.Differences)
		isHarmless := func(f *finding.Finding) bool { return f.Severity == finding.Info }
		harmful := slices.DeleteFunc(slices.Clone(all), isHarmless)
		if len(harmful) == 0 {
			return nil
		}
		chosen := []*finding.Finding{harmful[r.IntN(len(harmful))]}
		amendment, err := review.Accept(chosen, difftest.Reload)
		if entangled, ok := errors.AsType[accept.EntangledError](err); ok {
			count.entangled++
			chosen = append(chosen, holding(all, entangled.Others)...)
			amendment, err = review.Accept(chosen, difftest.Reload)
		}
		count.accepted++
		if err != nil {
			return []string{fmt.Sprint(chosen[0].Contracts, " ", chosen[0].Headline, ": ", err)}
		}
		known = amendment.Baseline
		left := difftest.Findings(difftest.Stored(known), observed())
		for _, f := range all {
			if !hasRightFate(f, slices.Contains(chosen, f), left) {
				return []string{fmt.Sprintf("after accepting %q, %q is wrong", chosen[0].Headline, f.Headline)}
			}
		}
	}
	return []string{"it never ends clean"}
}

// hasRightFate reports whether a chosen finding is gone, or another is left.
func hasRightFate(f *finding.Finding, isChosen bool, left []*finding.Finding) bool {
	isLeft := slices.ContainsFunc(left, func(now *finding.Finding) bool { return now.HasID(f.ID) })
	if isChosen {
		return !isLeft || f.Severity == finding.Info
	}
	hasLabel := func(now *finding.Finding) bool { return label(now) == label(f) }
	hasMoved := f.Kind.Declared() && slices.ContainsFunc(left, hasLabel)
	mustStay := f.Severity > finding.Info || f.Rule == rules.Added && !f.Kind.Declared()
	return isLeft || hasMoved || !mustStay
}

type tally struct{ accepted, entangled int }

func (c *tally) check(t *testing.T) {
	t.Logf("%s: %d accepted, %d of them only together with another", t.Name(), c.accepted, c.entangled)
	if c.accepted == 0 || c.entangled*25 > c.accepted {
		t.Error("too few could be accepted alone")
	}
}

func holding(findings []*finding.Finding, changes []finding.Change) []*finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f *finding.Finding) bool {
		return !slices.ContainsFunc(f.Changes, func(own finding.Change) bool {
			return slices.ContainsFunc(changes, func(other finding.Change) bool { return other.Serial == own.Serial })
		})
	})
}

func TestAcceptingOneFindingOfResponsesLeavesTheOthers(t *testing.T) {
	t.Parallel()
	var count tally
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(seed, 0))
		a := difftest.NewAPI(r)
		known := difftest.Stored(difftest.Infer(a.Samples(1 + r.IntN(8))))
		later := []difftest.API{a, difftest.NewAPI(r)}[r.IntN(2)].Samples(3)
		observed := func() *schema.Set { return difftest.Infer(later) }
		if complaints := acceptOneByOne(r, known, observed, &count); complaints != nil {
			t.Errorf("seed %d: %q", seed, complaints)
		}
	}
	count.check(t)
}

type object = map[string]any

// author writes schemas. Two with one seed write the same, but for the choices that a slip changes.
type author struct{ shared, slips *rand.Rand }

func (a author) pick(n int) int {
	choice := a.shared.IntN(n)
	if a.slips != nil && a.slips.IntN(12) == 0 {
		return a.slips.IntN(n)
	}
	return choice
}

// fork keeps a slip in one member from shifting the choices of the next.
func (a author) fork() author { return author{rand.New(rand.NewPCG(a.shared.Uint64(), 0)), a.slips} }

var typeNames = []string{"A", "B", "C"}

// members writes an object of JSON Schema, whose references start with prefix, if there is one.
func (a author) members(prefix string, depth int) object {
	properties := object{}
	required := []string{}
	for _, name := range []string{"p", "q", "r"} {
		own := a.fork()
		present := own.pick(5) > 0
		needed := own.pick(2) == 0
		value := own.value(prefix, depth)
		if present {
			properties[name] = value
		}
		if present && needed {
			required = append(required, name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required}
}

func (a author) value(prefix string, depth int) object {
	nullable := a.pick(4) == 0
	variety := a.pick(3)
	switch kind := a.pick(7); {
	case kind < 2 && prefix != "":
		return object{"$ref": prefix + typeNames[variety]}
	case kind == 2 && depth < 2:
		return object{"type": "array", "items": a.value(prefix, depth+1), "maxItems": 2 + variety}
	case kind == 3 && depth < 2 && !strings.Contains(prefix, "types"):
		return a.members(prefix, depth+1)
	case kind == 4:
		name := []string{"integer", "number", "boolean"}[variety]
		return object{"type": name, "nullable": nullable, "maximum": 5 + a.pick(3)}
	}
	return object{"type": "string", "nullable": nullable, "enum": []string{"w", "x", "y", "z"}[variety : variety+2]}
}

func (a author) openAPI() object {
	const prefix = "#/components/schemas/"
	paths := object{}
	schemas := object{}
	for _, name := range typeNames {
		schemas[name] = a.members(prefix, 0)
		if body := a.members(prefix, 1); a.pick(6) > 0 || name == "A" {
			response := object{"content": object{"application/json": object{"schema": body}}}
			paths["/"+name] = object{"get": object{"responses": object{"200": response}}}
		}
	}
	components := object{"schemas": schemas}
	return object{"openapi": "3.0.0", "info": object{"version": "1"}, "paths": paths, "components": components}
}

func (a author) pulumi() object {
	const prefix = "#/types/x:index:"
	resources := object{}
	types := object{}
	for _, name := range typeNames {
		types["x:index:"+name] = a.members(prefix, 0)
		resource := a.members(prefix, 0)
		resource["properties"].(object)["own"] = object{"$ref": prefix + name}
		resource["inputProperties"] = resource["properties"]
		resource["requiredInputs"] = resource["required"]
		resources["x:index:R"+name] = resource
	}
	return object{"name": "x", "resources": resources, "types": types}
}

func (a author) crd() object {
	var versions []object
	for _, name := range []string{"v1", "v2"} {
		root := a.members("", 0)
		versions = append(versions, object{
			"name": name, "served": a.pick(4) > 0 || name == "v1", "storage": name == "v1",
			"schema": object{"openAPIV3Schema": root},
		})
	}
	return object{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": object{"name": "things.x.test"},
		"spec":     object{"scope": []string{"Cluster", "Namespaced"}[a.pick(2)], "versions": versions},
	}
}

func (a author) block(depth int) object {
	attributes := object{}
	blocks := object{}
	for _, name := range []string{"p", "q", "r"} {
		switch own := a.fork(); own.pick(5) {
		case 0:
		case 1, 2:
			if depth < 2 {
				blocks[name] = object{
					"nesting_mode": []string{"list", "set", "single"}[own.pick(3)],
					"min_items":    own.pick(2), "max_items": own.pick(3), "block": own.block(depth + 1),
				}
			}
		default:
			types := []any{
				"string", "number", []any{"list", "string"}, []any{"set", "string"}, []any{"map", "number"},
				[]any{"object", object{"p": "string"}},
			}
			attributes[name] = object{
				"type": types[own.pick(len(types))],
				[]string{"required", "optional", "computed"}[own.pick(3)]: true,
				"sensitive":  own.pick(2) == 0,
				"deprecated": own.pick(2) == 0,
			}
		}
	}
	return object{"attributes": attributes, "block_types": blocks}
}

func (a author) terraform() object {
	resources := object{}
	for _, name := range typeNames {
		if resource := (object{"version": a.pick(2), "block": a.block(0)}); a.pick(6) > 0 {
			resources["x_"+name] = resource
		}
	}
	return object{"format_version": "1.0", "provider_schemas": object{"x/x": object{"resource_schemas": resources}}}
}

func TestAcceptingOneFindingOfASchemaLeavesTheOthers(t *testing.T) {
	for name, write := range map[string]func(author) object{
		"openapi": author.openAPI, "pulumi": author.pulumi, "crd": author.crd, "terraform": author.terraform,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var count tally
			for seed := range *seeds {
				r := rand.New(rand.NewPCG(seed, 1))
				read := func(slips *rand.Rand) *schema.Set {
					text := difftest.Must(json.Marshal(write(author{rand.New(rand.NewPCG(seed, 0)), slips})))
					return difftest.Read(string(text))
				}
				observed := read(r)
				known := difftest.Stored(read(nil))
				complaints := acceptOneByOne(r, known, func() *schema.Set { return observed }, &count)
				if complaints != nil {
					t.Errorf("%s, seed %d: %q", name, seed, complaints)
				}
			}
			count.check(t)
		})
	}
}
