package source

import (
	"go/types"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/wire"
)

// decoder is how the decoder behaves at some depth of a value.
type decoder struct {
	// strict means that it rejects unknown keys, and lenient that it carries on after a value fails.
	strict, lenient bool
	// unheeded means that its caller goes on after its error.
	unheeded bool
	// uncertain means that it does something that cannot be followed.
	uncertain bool
	// inData means that a map above holds the change as data.
	inData bool
}

func decoderOf(place *flow.Place) decoder {
	return decoder{strict: place.Strict, lenient: place.Variant, unheeded: place.Unheeded}
}

// inside returns the decoder of a value's children. declared says whether its type takes the one in question.
func (d decoder) inside(s wire.Step, declared bool) decoder {
	if custom := s.Custom(s.Unwrap(s.Type)); custom != nil {
		readsByHand := !slices.ContainsFunc(custom.Targets, isContainer)
		keepsUnknownKeys := len(custom.Targets) > 1 && custom.Variants == nil &&
			slices.ContainsFunc(custom.Targets, ssaform.IsMap)
		d.strict = custom.Strict
		d.lenient = d.lenient || custom.Lenient
		d.uncertain = d.uncertain || readsByHand || !declared && keepsUnknownKeys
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

// isCertain reports whether the decoder surely fails, which is when there is something to advise.
func (f failure) isCertain() bool { return f.advice != "" }

// decode judges the new value against the type that it lands in.
func decode(e finding.Event, change finding.Change, s wire.Step) failure {
	t := s.Unwrap(s.Type)
	custom := s.Custom(t)
	switch {
	case isRequired(s, e):
		return fails("stop requiring the key")
	case change.New == nil || e.Has(finding.Absent|finding.EmptyArray|finding.EmptyObject):
		return failure{}
	case !s.Traits().Exact:
		isText := wire.Natural(t) == schema.String && !ssaform.IsNamed(t, "time", "Time") && !e.Has(finding.Retyped)
		return failure{uncertain: e != finding.Null && !isText && !types.IsInterface(t)}
	case custom != nil:
		return decodeCustom(e, change, s, custom, s.Accepts(t))
	case s.Field.Quoted:
		return decodeQuoted(e, change.New)
	}
	return decodeJSON(e, change, t, s.Accepts(t))
}

// decodeQuoted judges a field with the option ",string", which takes only a number or a boolean in quotes.
func decodeQuoted(e finding.Event, now *schema.Node) failure {
	isUnquoted := now.Types.Kinds()&^schema.String != 0
	if e != finding.Null && (e == finding.Reformatted || e.Has(finding.EmptyString) || isUnquoted) {
		return fails("accept it with and without quotes, as json.Number does")
	}
	return failure{}
}

// decodeJSON judges a type that encoding/json fills by itself.
func decodeJSON(e finding.Event, change finding.Change, t types.Type, accepted schema.Types) failure {
	hasNewType := e.Has(finding.Retyped|finding.Appeared) || e == finding.Fraction
	if hasNewType && !accepted.Covers(change.New.Types) {
		return failsOnType(change, accepted, "declare a type that takes ")
	}
	if e == finding.Reformatted || e.Has(finding.EmptyString|finding.Retyped) && change.New.Types.Has(schema.String) {
		return decodeText(e, change, t)
	}
	return decodeWidth(e, change.New, t)
}

// failsOnType is the failure of a type that does not take the new value. The advice is followed by that value's types.
func failsOnType(change finding.Change, accepted schema.Types, advice string) failure {
	if change.Old != nil && !accepted.Covers(change.Old.Types) {
		return failure{uncertain: true} // it could not decode before either, so something is not as it seems
	}
	return fails(advice + change.New.Types.String())
}

// isRequired reports whether the event takes away a key that an UnmarshalJSON insists on.
func isRequired(s wire.Step, e finding.Event) bool {
	if e.Has(finding.EmptyObject) {
		own := s.Custom(s.Type)
		return own != nil && len(own.NeedsKey)+len(own.NeedsValue) > 0
	}
	if s.Owner == nil || s.Field.Key == "" {
		return false
	}
	owner := s.Custom(s.Owner)
	if owner == nil {
		return false
	}
	lacksValue := e.Has(finding.Null|finding.Absent) && slices.Contains(owner.NeedsValue, s.Field.Key)
	lacksKey := e.Has(finding.Absent) && slices.Contains(owner.NeedsKey, s.Field.Key)
	return lacksValue || lacksKey
}

func isContainer(t types.Type) bool {
	return wire.Natural(t) == schema.Object || wire.Natural(t) == schema.Array
}

// decodeText judges a new string against the standard types that parse one.
func decodeText(e finding.Event, change finding.Change, t types.Type) failure {
	isTimestamp := e == finding.Reformatted && change.New.Format == schema.Timestamp
	isInteger := !e.Has(finding.EmptyString) && change.New.Format == schema.IntegerText
	switch {
	case ssaform.IsNamed(t, "time", "Time") && !isTimestamp:
		return fails("decode it as a string, and parse it leniently")
	case ssaform.IsNamed(t, "encoding/json", "Number") && !isInteger:
		return fails("decode it as a string")
	case ssaform.IsNamed(t, "net", "IP") && e == finding.Reformatted:
		return fails("decode it as a string")
	}
	return failure{}
}

// decodeWidth judges a new integer. It takes int for 64 bits, as it is on the platforms that matter.
func decodeWidth(e finding.Event, n *schema.Node, t types.Type) failure {
	if !ssaform.IsBasic(t, types.IsInteger) {
		return failure{}
	}
	bits := types.SizesFor("gc", "amd64").Sizeof(t.Underlying()) * 8
	isSigned := !ssaform.IsBasic(t, types.IsUnsigned)
	passedBits := int64(32)
	if e == finding.PastInt64 {
		passedBits = 64
	}
	switch {
	case slices.ContainsFunc(n.Spans(), func(s schema.Span) bool { return !s.Fits(bits, isSigned) }):
		return fails("declare a signed type that is wide enough")
	case bits > passedBits || e != finding.PastInt32 && e != finding.PastInt64:
		return failure{}
	case bits == passedBits && !isSigned:
		return failure{uncertain: true} // one more bit may be enough
	}
	return fails("declare a wider type")
}

// decodeCustom judges a type that has its own UnmarshalJSON.
func decodeCustom(
	e finding.Event, change finding.Change, step wire.Step, custom *wire.Custom, accepted schema.Types,
) failure {
	readsByHand := len(custom.Targets) == 0
	isEnum := custom.Rejects && !custom.Parses && !wire.Natural(step.Type).Has(schema.Object) && len(custom.Words) > 1
	takesNull := ssaform.IsPointer(step.Type) || custom.Knows("null") || !custom.Parses && !isEnum
	takesEmpty := custom.Knows("") || custom.Knows(`""`)
	checksText := isEnum || custom.Parses && len(custom.Words) > 0
	switch {
	case e.Has(finding.Null) && takesNull:
		return failure{}
	case e.Has(finding.Null|finding.EmptyString) && checksText && !takesEmpty:
		return fails("let its UnmarshalJSON take a null or empty value")
	case e == finding.NewWord && isEnum && change.New.Words() != nil:
		isRejected := func(word string) bool { return !custom.Knows(word) && !slices.Contains(change.Old.Enum, word) }
		if slices.ContainsFunc(change.New.Words(), isRejected) {
			return fails("add the value to its enum, or accept unknown ones")
		}
		return failure{}
	case !readsByHand && (e.Has(finding.Retyped) || e == finding.Fraction) && !accepted.Covers(change.New.Types):
		return failsOnType(change, accepted, "let its UnmarshalJSON take ")
	}
	return failure{uncertain: readsByHand || custom.Parses || custom.Rejects && !isContainer(step.Type)}
}
