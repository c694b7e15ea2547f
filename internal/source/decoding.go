package source

import (
	"go/types"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/wire"
)

// decoder is how the decoder behaves at some depth of a value.
type decoder struct {
	// strict means that it rejects unknown keys, and lenient that it carries on after a value fails.
	strict, lenient bool
	// uncertain means that it does something that cannot be followed.
	uncertain bool
}

// inside returns the decoder of a value's children. declared says whether its type takes the one in question.
func (d decoder) inside(s wire.Step, declared bool) decoder {
	if custom := s.Custom(s.Unwrap(s.Type)); custom != nil {
		d.strict = custom.Strict
		d.lenient = d.lenient || custom.Lenient
		d.uncertain = d.uncertain || !slices.ContainsFunc(custom.Targets, isContainer) || !declared && len(custom.Targets) > 1 && slices.ContainsFunc(custom.Targets, isMap)
	}
	// In one of AWS's lists, an unknown name may be that of its elements.
	inList := s.XML && s.Traits().JSON && wire.Natural(s.Type) == schema.Array
	d.uncertain = d.uncertain || !declared && (inList || s.TakesRest(s.Type))
	return d
}

// failure is what a change does to the decoder, before any code reads the result.
type failure struct {
	// advice says what to change, if the whole call fails.
	advice string
	// atType puts the blame on the last step's type rather than its field.
	atType bool
	// uncertain means that it may fail.
	uncertain bool
}

func fails(advice string) failure { return failure{advice: advice} }

// decode judges the new value against the type that it lands in.
func decode(e finding.Event, change finding.Change, s wire.Step) failure {
	t := s.Unwrap(s.Type)
	switch custom := s.Custom(t); {
	case isRequired(s, e):
		return fails("stop requiring the key")
	case change.New == nil || e.Has(finding.Absent|finding.EmptyArray|finding.EmptyObject):
		return failure{}
	case !s.Traits().Exact:
		isText := wire.Natural(t) == schema.String && !ssaform.IsNamed(t, "time", "Time") && !e.Has(finding.Retyped)
		return failure{uncertain: e != finding.Null && !isText && !types.IsInterface(t)}
	case custom != nil:
		return decodeCustom(e, change, s, custom, s.Accepts(t))
	case s.Field.Quoted && (e == finding.Reformatted || e.Has(finding.EmptyString) || change.New.Types.Kinds()&^schema.String != 0) && e != finding.Null:
		return fails("accept it with and without quotes, as json.Number does")
	case s.Field.Quoted:
		return failure{}
	case (e.Has(finding.Retyped|finding.Appeared) || e == finding.Fraction) && !s.Accepts(t).Covers(change.New.Types):
		if change.Old != nil && !s.Accepts(t).Covers(change.Old.Types) {
			return failure{uncertain: true} // it could not decode before either, so something is not as it seems
		}
		return fails("declare a type that takes " + change.New.Types.String())
	case e == finding.Reformatted || e.Has(finding.EmptyString|finding.Retyped) && change.New.Types.Has(schema.String):
		return decodeText(e, change, t)
	}
	return decodeWidth(e, change.New, t)
}

func isRequired(s wire.Step, e finding.Event) bool {
	if e.Has(finding.EmptyObject) {
		own := s.Custom(s.Type)
		return own != nil && len(own.NeedsKey)+len(own.NeedsValue) > 0
	}
	if s.Owner == nil || s.Field.Key == "" {
		return false
	}
	owner := s.Custom(s.Owner)
	return owner != nil && (e.Has(finding.Null|finding.Absent) && slices.Contains(owner.NeedsValue, s.Field.Key) || e.Has(finding.Absent) && slices.Contains(owner.NeedsKey, s.Field.Key))
}

func isMap(t types.Type) bool {
	_, is := t.Underlying().(*types.Map)
	return is
}

func isContainer(t types.Type) bool {
	return wire.Natural(t) == schema.Object || wire.Natural(t) == schema.Array
}

func decodeText(e finding.Event, change finding.Change, t types.Type) failure {
	switch {
	case ssaform.IsNamed(t, "time", "Time") && (e != finding.Reformatted || change.New.Format != schema.Timestamp):
		return fails("decode it as a string, and parse it leniently")
	case ssaform.IsNamed(t, "encoding/json", "Number") && !e.Has(finding.EmptyString) && change.New.Format == schema.IntegerText:
	case ssaform.IsNamed(t, "encoding/json", "Number"), ssaform.IsNamed(t, "net", "IP") && e == finding.Reformatted:
		return fails("decode it as a string")
	}
	return failure{}
}

// decodeWidth takes int for 64 bits, as it is on the platforms that matter.
func decodeWidth(e finding.Event, n *schema.Node, t types.Type) failure {
	basic, ok := t.Underlying().(*types.Basic)
	if !ok || basic.Info()&types.IsInteger == 0 {
		return failure{}
	}
	bits := types.SizesFor("gc", "amd64").Sizeof(basic) * 8
	needed := int64(32)
	if e == finding.PastInt64 {
		needed = 64
	}
	switch {
	case slices.ContainsFunc(n.Spans(), func(s schema.Span) bool { return !s.Fits(bits, basic.Info()&types.IsUnsigned == 0) }):
		return fails("declare a signed type that is wide enough")
	case bits > needed || e != finding.PastInt32 && e != finding.PastInt64:
		return failure{}
	case bits == needed && basic.Info()&types.IsUnsigned != 0:
		return failure{uncertain: true} // one more bit may be enough
	}
	return fails("declare a wider type")
}

func decodeCustom(e finding.Event, change finding.Change, step wire.Step, custom *wire.Custom, accepted schema.Types) failure {
	knows := func(word string) bool {
		return slices.ContainsFunc(custom.Words, func(known string) bool { return known == word || custom.FoldsCase && strings.EqualFold(known, word) })
	}
	_, isPointer := step.Type.Underlying().(*types.Pointer)
	byHand := len(custom.Targets) == 0
	isEnum := custom.Rejects && !custom.Parses && wire.Natural(step.Type)&schema.Object == 0 && len(custom.Words) > 1
	switch {
	case e&finding.Null != 0 && (isPointer || knows("null") || !custom.Parses && !isEnum):
		return failure{}
	case e&(finding.Null|finding.EmptyString) != 0 && !knows("") && !knows(`""`) && (isEnum || custom.Parses && len(custom.Words) > 0):
		return fails("let its UnmarshalJSON take a null or empty value")
	case e == finding.NewWord && isEnum && change.New.Words() != nil:
		if slices.ContainsFunc(change.New.Words(), func(word string) bool { return !knows(word) && !slices.Contains(change.Old.Enum, word) }) {
			return fails("add the value to its enum, or accept unknown ones")
		}
		return failure{}
	case !byHand && (e&finding.Retyped != 0 || e == finding.Fraction) && !accepted.Covers(change.New.Types):
		return fails("let its UnmarshalJSON take " + change.New.Types.String())
	}
	return failure{uncertain: byHand || custom.Parses || custom.Rejects && !isContainer(step.Type)}
}
