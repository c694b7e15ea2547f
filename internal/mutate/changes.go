package mutate

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
)

// TakeOut returns the edit that undoes a change which an answer shows, by putting an example of the old
// shape in its place. It changes nothing if the answer does not show the change.
func TakeOut(a Answer, event finding.Event, c finding.Change) Edit {
	if c.OldContract == nil || c.NewContract == nil || len(c.Path) == 0 {
		return Edit{}
	}
	body := a.Parsed
	old := c.OldContract.Root.At(c.Path)
	last := c.Path[len(c.Path)-1]
	var splices []edit.Splice
	if isAbsence(a, event) {
		for _, parent := range body.At(c.Path[:len(c.Path)-1], c.NewContract.Root) {
			canHoldIt := parent.Type == schema.Object || body.XML
			if canHoldIt && parent.Member(last.Key) == nil {
				splices = append(splices, body.Insert(parent, last.Key, example(body, old)))
			}
		}
		return spliced(splices...)
	}
	for _, v := range body.At(c.Path, c.NewContract.Root) {
		switch {
		case event == finding.Appeared && c.Old == nil && last.Kind == schema.FieldStep:
			splices = append(splices, body.Remove(v))
		case c.Old != nil && shows(body, v, event, c.Old):
			splices = append(splices, body.Replace(v, converted(body, v, old)))
		}
	}
	return spliced(splices...)
}

// isAbsence reports whether an event leaves no value behind. An empty list of XML has no element.
func isAbsence(a Answer, event finding.Event) bool {
	return event == finding.Absent || event == finding.EmptyArray && a.Parsed.XML
}

// shows reports whether an event has happened to a value that used to have the shape old.
func shows(body *edit.Body, v *edit.Value, event finding.Event, old *schema.Node) bool {
	const digitsThatFitInt32 = 9
	hasText := v.Type == schema.String && v.Text != ""
	switch event {
	case finding.Null:
		return v.Type == schema.Null
	case finding.Retyped, finding.Fraction, finding.Appeared:
		return v.Type != schema.Null && !old.Types.Covers(v.Type)
	case finding.EmptyArray, finding.EmptyString, finding.EmptyObject:
		return len(v.Children) == 0 && v.Text == ""
	case finding.PastInt32, finding.PastInt64:
		isInteger := v.Type == schema.Integer || body.XML && schema.FormatOf(v.Text, true) == schema.IntegerText
		return isInteger && len(v.Text) > digitsThatFitInt32
	case finding.Reformatted:
		return hasText && !old.Format.Covers(schema.FormatOf(v.Text, body.XML))
	case finding.NewWord:
		return hasText && !slices.Contains(old.Enum, v.Text)
	default:
		return event == finding.Masked && hasText
	}
}

// converted spells a value in another shape. A scalar that only gains or loses
// its quotes keeps its text, since a later request may be made of it.
func converted(body *edit.Body, v *edit.Value, shape *schema.Node) string {
	if body.XML || shape == nil || shape.Types.Covers(v.Type) {
		return example(body, shape)
	}
	wantsText := shape.Types.Has(schema.String) && !shape.Format.IsTime()
	isQuotedNumber := v.Type == schema.String && schema.FormatOf(v.Text, true) == schema.IntegerText && v.Text[0] > '0'
	switch {
	case wantsText && v.Type.Has(schema.Integer|schema.Bool):
		return body.Quote(v.Text)
	case isQuotedNumber && shape.Types.Kinds() == schema.Number:
		return v.Text
	}
	return example(body, shape)
}

// PutIn returns the edit that gives an answer a change which was seen elsewhere. shape is the
// answer's contract. It changes nothing if the answer has no place for the change.
func PutIn(a Answer, event finding.Event, c finding.Change, shape *schema.Node) Edit {
	switch {
	case event == finding.Appeared:
		return Edit{}
	case event.Has(finding.EmptyBody):
		return Edit{Body: &[]byte{}}
	case event.Has(finding.BrokenBody):
		return Edit{Body: new(a.Body[:len(a.Body)/2])}
	}
	var splices []edit.Splice
	for _, v := range a.Parsed.At(c.Path, shape) {
		splices = append(splices, putInValue(a, v, event, c).Splices...)
	}
	return spliced(splices...)
}

func putInValue(a Answer, v *edit.Value, event finding.Event, c finding.Change) Edit {
	switch {
	case event == finding.Null:
		return setNull(a, v)
	case isAbsence(a, event):
		return leaveOut(a, v)
	case event.Has(finding.Empty):
		return makeEmpty(a, v)
	case c.New != nil && c.Old != nil:
		return a.replaced(v, converted(a.Parsed, v, newPart(event, c)))
	}
	return Edit{}
}

// newPart returns the part of a value's new shape that the old one lacked.
func newPart(event finding.Event, c finding.Change) *schema.Node {
	n := *c.New
	switch event {
	case finding.Retyped, finding.Fraction:
		n.Types = cmp.Or(n.Types&^c.Old.Types&^schema.Null, n.Types)
	case finding.NewWord:
		isOld := func(word string) bool { return slices.Contains(c.Old.Enum, word) }
		n.Enum = slices.DeleteFunc(slices.Clone(c.New.AllWords()), isOld)
	case finding.Reformatted:
		n.Enum = nil
		if n.Seen != nil {
			_, n.Format = n.Seen.OtherThan(c.Old.Format)
		}
	case finding.Masked:
		n.Enum = []string{"********"}
	default:
	}
	return &n
}

// MarkBlanks returns the edit that puts another value in the place of each "", 0 or false at or below a path.
// shape is the answer's contract.
func MarkBlanks(a Answer, path schema.Path, shape *schema.Node) Edit {
	var splices []edit.Splice
	for _, top := range a.Parsed.At(path, shape) {
		splices = append(splices, markersBelow(a, top)...)
	}
	return spliced(splices...)
}

func markersBelow(a Answer, top *edit.Value) []edit.Splice {
	var splices []edit.Splice
	top.Walk(func(v *edit.Value) {
		switch {
		case v.Type == schema.String && v.Text == "":
			splices = append(splices, a.Parsed.Replace(v, a.Parsed.Quote("example")))
		case v.Type == schema.Integer && v.Text == "0":
			splices = append(splices, a.Parsed.Replace(v, "1"))
		case v.Type == schema.Bool && v.Text == "false":
			splices = append(splices, a.Parsed.Replace(v, "true"))
		}
	})
	return splices
}

// Disturbances returns edits of which one is likely to show where a value goes: it is left out, emptied, or given
// a marker for each blank. A provider may fail on some.
func Disturbances(a Answer, v *edit.Value) []Edit {
	edits := []Edit{leaveOut(a, v), makeEmpty(a, v), spliced(markersBelow(a, v)...)}
	if v.Type == schema.Integer && v.Text != "0" {
		edits = append(edits, a.replaced(v, "0"))
	}
	if v.Type == schema.Bool && v.Text == "true" {
		edits = append(edits, a.replaced(v, "false"))
	}
	return slices.DeleteFunc(edits, Edit.ChangesNothing)
}
