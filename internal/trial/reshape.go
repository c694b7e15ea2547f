package trial

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
)

// A snapshot has no values, so a change is taken out of a live answer by putting
// an example of the old shape in its place, and put in by an example of the new.

// undo returns a body without a change that it shows, or nil if it does not show it.
func undo(data []byte, event finding.Event, c finding.Change) []byte {
	body := edit.Parse(data)
	if body == nil || c.OldContract == nil || c.NewContract == nil || len(c.Path) == 0 {
		return nil
	}
	old := c.OldContract.Root.At(c.Path)
	last := c.Path[len(c.Path)-1]
	var splices []edit.Splice
	if event == finding.Absent || event == finding.EmptyArray && body.XML {
		for _, parent := range body.At(c.Path[:len(c.Path)-1], c.NewContract.Root) {
			if (parent.Type == schema.Object || body.XML) && !hasKey(parent, last.Key) {
				splices = append(splices, body.Insert(parent, last.Key, body.Example(old)))
			}
		}
		return edited(body, splices)
	}
	for _, v := range body.At(c.Path, c.NewContract.Root) {
		switch {
		case event == finding.Appeared && c.Old == nil && last.Kind == schema.FieldStep:
			splices = append(splices, body.Remove(v))
		case c.Old != nil && shows(body, v, event, c.Old):
			splices = append(splices, body.Replace(v, converted(body, v, old)))
		}
	}
	return edited(body, splices)
}

func hasKey(object *edit.Value, key string) bool {
	return slices.ContainsFunc(object.Children, func(member *edit.Value) bool { return member.Key == key })
}

func edited(body *edit.Body, splices []edit.Splice) []byte {
	if len(splices) == 0 {
		return nil
	}
	return body.With(splices...)
}

// shows reports whether an event has happened to a value that used to have the shape old.
func shows(body *edit.Body, v *edit.Value, event finding.Event, old *schema.Node) bool {
	const alwaysFitInt32 = 9
	empty := len(v.Children) == 0 && v.Text == ""
	text := v.Type == schema.String && v.Text != ""
	switch event {
	case finding.Null:
		return v.Type == schema.Null
	case finding.Retyped, finding.Fraction, finding.Appeared:
		return v.Type != schema.Null && !old.Types.Covers(v.Type)
	case finding.EmptyArray, finding.EmptyString, finding.EmptyObject:
		return empty
	case finding.PastInt32, finding.PastInt64:
		return v.Type == schema.Integer && len(v.Text) > alwaysFitInt32
	case finding.Reformatted:
		return text && !old.Format.Covers(schema.FormatOf(v.Text, body.XML))
	case finding.NewWord:
		return text && !slices.Contains(old.Enum, v.Text)
	}
	return event == finding.Masked && text
}

// converted keeps a scalar that only changed its quotes, since a later request may be made of it.
func converted(body *edit.Body, v *edit.Value, shape *schema.Node) string {
	switch {
	case body.XML || shape == nil || shape.Types.Covers(v.Type):
	case v.Type.Has(schema.Integer|schema.Bool) && shape.Types.Has(schema.String) && !shape.Format.IsTime():
		return body.Quote(v.Text)
	case v.Type == schema.String && shape.Types.Kinds() == schema.Number && schema.FormatOf(v.Text, true) == schema.IntegerText && v.Text[0] > '0':
		return v.Text
	}
	return body.Example(shape)
}

// inflict returns a body with a change that was seen elsewhere, or nil if it has no place for it.
func inflict(data []byte, event finding.Event, c finding.Change, shape *schema.Node) []byte {
	body := edit.Parse(data)
	switch {
	case body == nil || event == finding.Appeared:
		return nil
	case event.Has(finding.EmptyBody):
		return []byte{}
	case event == finding.BrokenBody:
		return data[:len(data)/2]
	}
	var splices []edit.Splice
	for _, v := range body.At(c.Path, shape) {
		switch {
		case event == finding.Null:
			splices = append(splices, body.Apply(edit.Null, v)...)
		case event == finding.Absent, event == finding.EmptyArray && body.XML:
			splices = append(splices, body.Apply(edit.Absent, v)...)
		case event.Has(finding.EmptyArray | finding.EmptyString | finding.EmptyObject):
			splices = append(splices, body.Apply(edit.Empty, v)...)
		case c.New != nil && c.Old != nil:
			splices = append(splices, body.Replace(v, converted(body, v, novelty(event, c))))
		}
	}
	return edited(body, splices)
}

// novelty returns the part of a value's new shape that the old one lacked.
func novelty(event finding.Event, c finding.Change) *schema.Node {
	n := *c.New
	switch event {
	case finding.Retyped, finding.Fraction:
		n.Types = cmp.Or(n.Types&^c.Old.Types&^schema.Null, n.Types)
	case finding.NewWord:
		n.Enum = slices.DeleteFunc(slices.Clone(c.New.AllWords()), func(word string) bool { return slices.Contains(c.Old.Enum, word) })
	case finding.Reformatted:
		n.Enum = nil
		if n.Seen != nil {
			_, n.Format = n.Seen.OtherThan(c.Old.Format)
		}
	case finding.Masked:
		n.Enum = []string{"********"}
	}
	return &n
}
