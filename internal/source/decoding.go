package source

import (
	"go/types"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

// decoding is what a change does to the decoder, before any code reads the result.
type decoding struct {
	// failure says what to change, if the whole call fails.
	failure string
	// atType puts the blame on the last step's type rather than its field.
	atType bool
	// uncertain means that an UnmarshalJSON does something that cannot be followed.
	uncertain bool
}

func fails(advice string) decoding { return decoding{failure: advice} }

func (a *Analysis) decode(e finding.Event, change finding.Change, t tie, path schema.Path, steps []wire.Step) decoding {
	switch {
	case e == finding.BrokenBody:
		return fails("retry when the body does not decode")
	case e.Has(finding.EmptyBody) && t.Abilities&program.ExpectsNoContent == 0:
		return fails("do not decode an empty body")
	}
	var d decoding
	strict, lenient := t.Abilities&program.RejectsUnknownKeys != 0, false
	for _, step := range steps[:min(len(steps), len(path))] {
		if custom := a.mapper.Custom(a.mapper.Unwrap(step.Type)); custom != nil {
			strict, lenient = custom.Strict, lenient || custom.Lenient
			d.uncertain = d.uncertain || !slices.ContainsFunc(custom.Targets, isContainer) || len(steps) <= len(path) && len(custom.Targets) > 1
		}
	}
	if len(steps) <= len(path) {
		if strict && e == finding.Appeared && len(steps) == len(path) && len(a.mapper.Fields(steps[len(steps)-1].Type)) > 0 {
			return decoding{failure: "declare the new key, or stop rejecting unknown ones", atType: true}
		}
		return d
	}
	last := steps[len(steps)-1]
	if a.isRequired(last, e) {
		return fails("stop requiring the key")
	}
	value := a.decodeValue(e, change, last)
	if value.failure != "" && lenient {
		return decoding{uncertain: true}
	}
	value.uncertain = value.uncertain || d.uncertain
	return value
}

func isContainer(t types.Type) bool {
	return wire.Natural(t) == schema.Object || wire.Natural(t) == schema.Array
}

func (a *Analysis) isRequired(step wire.Step, e finding.Event) bool {
	if e&finding.EmptyObject != 0 {
		own := a.mapper.Custom(step.Type)
		return own != nil && len(own.NeedsKey)+len(own.NeedsValue) > 0
	}
	if step.Owner == nil || step.Field.Key == "" {
		return false
	}
	owner := a.mapper.Custom(step.Owner)
	return owner != nil && (e&(finding.Null|finding.Absent) != 0 && slices.Contains(owner.NeedsValue, step.Field.Key) || e&finding.Absent != 0 && slices.Contains(owner.NeedsKey, step.Field.Key))
}

// decodeValue judges the new value against the type that it lands in.
func (a *Analysis) decodeValue(e finding.Event, change finding.Change, step wire.Step) decoding {
	t := a.mapper.Unwrap(step.Type)
	custom := a.mapper.Custom(t)
	switch {
	case change.New == nil || e&(finding.Absent|finding.EmptyArray|finding.EmptyObject) != 0:
		return decoding{}
	case custom != nil:
		return decodeCustom(e, change, step, custom, a.mapper.Accepts(t))
	case step.Field.Quoted && (e == finding.Reformatted || e&finding.EmptyString != 0 || change.New.Types.Kinds()&^schema.String != 0) && e != finding.Null:
		return fails("accept it with and without quotes, as json.Number does")
	case step.Field.Quoted:
		return decoding{}
	case (e&(finding.Retyped|finding.Appeared) != 0 || e == finding.Fraction) && !a.mapper.Accepts(t).Covers(change.New.Types):
		return fails("declare a type that takes " + change.New.Types.String())
	case e == finding.Reformatted || e&finding.EmptyString != 0:
		return decodeText(e, change, t)
	}
	return decodeWidth(e, t)
}

func decodeText(e finding.Event, change finding.Change, t types.Type) decoding {
	switch {
	case program.IsNamed(t, "time", "Time") && (e != finding.Reformatted || change.New.Format != schema.Timestamp):
		return fails("decode it as a string, and parse it leniently")
	case program.IsNamed(t, "encoding/json", "Number"), program.IsNamed(t, "net", "IP") && e == finding.Reformatted:
		return fails("decode it as a string")
	}
	return decoding{}
}

// decodeWidth takes int for 64 bits, as it is on the platforms that matter.
func decodeWidth(e finding.Event, t types.Type) decoding {
	basic, ok := t.Underlying().(*types.Basic)
	if !ok || basic.Info()&types.IsInteger == 0 || e != finding.PastInt32 && e != finding.PastInt64 {
		return decoding{}
	}
	bits, needed := types.SizesFor("gc", "amd64").Sizeof(basic)*8, int64(32)
	if e == finding.PastInt64 {
		needed = 64
	}
	switch {
	case bits > needed:
		return decoding{}
	case bits == needed && basic.Info()&types.IsUnsigned != 0:
		return decoding{uncertain: true} // one more bit may be enough
	}
	return fails("declare a wider type")
}

func decodeCustom(e finding.Event, change finding.Change, step wire.Step, custom *wire.Custom, accepted schema.Types) decoding {
	knows := func(word string) bool {
		return slices.ContainsFunc(custom.Words, func(known string) bool { return known == word || custom.FoldsCase && strings.EqualFold(known, word) })
	}
	_, isPointer := step.Type.Underlying().(*types.Pointer)
	byHand := len(custom.Targets) == 0
	isEnum := custom.Rejects && !custom.Parses && wire.Natural(step.Type)&schema.Object == 0 && len(custom.Words) > 1
	switch {
	case e&finding.Null != 0 && (isPointer || knows("null") || !custom.Parses && !isEnum):
		return decoding{}
	case e&(finding.Null|finding.EmptyString) != 0 && !knows("") && !knows(`""`) && (isEnum || custom.Parses && len(custom.Words) > 0):
		return fails("let its UnmarshalJSON take a null or empty value")
	case e == finding.NewWord && isEnum && change.New.Words() != nil:
		if slices.ContainsFunc(change.New.Words(), func(word string) bool { return !knows(word) && !slices.Contains(change.Old.Enum, word) }) {
			return fails("add the value to its enum, or accept unknown ones")
		}
		return decoding{}
	case !byHand && (e&finding.Retyped != 0 || e == finding.Fraction) && !accepted.Covers(change.New.Types):
		return fails("let its UnmarshalJSON take " + change.New.Types.String())
	}
	return decoding{uncertain: byHand || custom.Parses || custom.Rejects && !isContainer(step.Type)}
}
