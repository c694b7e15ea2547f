package diff

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
)

// A field that is added to the model must get a Fact, or be listed here as one that no rule is about.
func TestEveryFieldOfTheModelIsAFactOrKnownNotToBe(t *testing.T) {
	checkFields(t, nodeFields, Fact.Copy, "Ref Output MustSend Partial Merged Origin Constraints")
	checkFields(t, traitFields, Fact.CopyTrait, "Opaque XML Paged Gaps Announced Name Bases Media Provider")
}

func checkFields[T comparable](t *testing.T, fieldsOf func(*T) fields, copyFact func(Fact, *T, *T), others string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if field.Anonymous {
			continue
		}
		var zero, changed T
		setToSomething(reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index))
		facts := differingFields(zero, changed, fieldsOf)
		if isOther := slices.Contains(strings.Fields(others), field.Name); isOther != (len(facts) == 0) {
			t.Errorf("%s gives the facts %v", field.Name, facts)
		}
		for _, fact := range facts {
			copyFact(fact, &zero, &changed)
			if zero != changed {
				t.Errorf("copying its fact does not copy %s", field.Name)
			}
		}
	}
}

func setToSomething(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString("x")
	case reflect.Struct:
		setToSomething(v.Field(0))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func TestTheRulesThatASnapshotCanTakeAreThoseOfAComparison(t *testing.T) {
	exceptions := []finding.RuleID{
		rules.CoverageLost, rules.NotInspected, rules.OutOfRange, rules.EndpointDeprecated,
		rules.PlanReplaces, rules.PlanUpdates, rules.PlanNotEmpty,
	}
	for _, rule := range rules.All() {
		_, isCompared := conditionOf[rule.ID]
		if (isCompared == rule.Acceptable) == slices.Contains(exceptions, rule.ID) {
			t.Errorf("%s has a condition: %t, and is acceptable: %t", rule.ID, isCompared, rule.Acceptable)
		}
	}
}

func TestHowManySourcesMakeAChange(t *testing.T) {
	for sources, want := range map[[2]int]bool{{3, 3}: true, {2, 5}: true, {2, 4}: false, {1, 40}: false} {
		if got := (&suspect{oldSources: sources[0]}).isCleanSplit(sources[1]); got != want {
			t.Errorf("%v: got %t", sources, got)
		}
	}
}
