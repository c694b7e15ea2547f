package mutate

import (
	"net/http"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
)

// Mutation is what one trial changes, in terms that hold from one release of a provider to the next.
type Mutation struct {
	// Resource is a type, such as acme_vm or data.acme_vm.
	Resource  string            `json:"resource"`
	Operation finding.Operation `json:"operation"`
	// Contract is the type itself for a mutation of the call.
	Contract schema.ID     `json:"contract"`
	Path     string        `json:"path"`
	Event    finding.Event `json:"change"`
}

// Kind is one thing that can be done to an answer.
type Kind struct {
	Event finding.Event
	// Phrase follows the path in a finding, as in "acme_vm panics with $.image as null".
	Phrase string
	// Only has the operations that it is tried in, unless it is tried in all.
	Only []finding.Operation
	// A kind has one of these three. Edit is asked about each value of each JSON or XML answer, and Answer about each
	// answer of any sort. They change nothing where the kind has no place. Call changes the call, and no answer.
	Edit func(a Answer, v *edit.Value) Edit
	// Answer may take what it needs from the other exchanges of the recording.
	Answer func(e *traffic.Exchange, others []*traffic.Exchange) Edit
	Call   func(call *provider.Call)
	// IsAllowed reports whether the API has done this to a value, or a model says that it may.
	// element is the shape of a list's elements, and may be nil.
	IsAllowed func(shape, element *schema.Node) bool
}

// Kinds are the mutations that `drift prove` tries, in order.
var Kinds = []Kind{
	{
		Event: finding.Null, Phrase: "as null", Edit: makeNull,
		IsAllowed: func(shape, _ *schema.Node) bool { return isNullable(shape) },
	},
	{
		Event: finding.Absent, Phrase: "absent", Edit: leaveOut,
		IsAllowed: func(shape, _ *schema.Node) bool { return shape.Optional },
	},
	{
		Event: finding.Empty, Phrase: "empty", Edit: makeEmpty,
		IsAllowed: func(shape, _ *schema.Node) bool { return shape.EmptyArray || shape.EmptyString },
	},
	{
		Event: finding.Retyped, Phrase: "of another type", Edit: retype,
		IsAllowed: func(shape, _ *schema.Node) bool { return hasSeveralTypes(shape) },
	},
	{
		Event: finding.NullElement, Phrase: "with a null element", Edit: addNullElement,
		IsAllowed: func(_, element *schema.Node) bool { return isNullable(element) },
	},
	{
		Event: finding.Reordered, Phrase: "in reverse order", Edit: reverse,
		IsAllowed: noShapeSays,
	},
	{
		Event: finding.NotFound, Phrase: "not found", Answer: notFound,
		Only: []finding.Operation{finding.Read, finding.Delete}, IsAllowed: noShapeSays,
	},
	{
		Event: finding.NoConfig, Phrase: "without its raw configuration",
		Call: func(call *provider.Call) { call.LacksRawConfig = true },
		Only: []finding.Operation{finding.Create, finding.Update}, IsAllowed: noShapeSays,
	},
}

// IsTriedIn reports whether the kind has a place in an operation.
func (k Kind) IsTriedIn(operation finding.Operation) bool {
	return k.Only == nil || slices.Contains(k.Only, operation)
}

// Events lists those of the kinds.
func Events() []finding.Event {
	var events []finding.Event
	for _, kind := range Kinds {
		events = append(events, kind.Event)
	}
	return events
}

func noShapeSays(_, _ *schema.Node) bool { return false }

// notFound uses the API's own words for that, if it has been seen to say them, since an SDK may go by those.
func notFound(e *traffic.Exchange, others []*traffic.Exchange) Edit {
	if !schema.Status(e.Status).Succeeded() {
		return Edit{}
	}
	answer := Edit{Status: http.StatusNotFound, Body: new([]byte("{}"))}
	answer.Header = http.Header{"Content-Type": {"application/json"}}
	for _, other := range others {
		if other.Status != http.StatusNotFound {
			continue
		}
		answer.Body = &other.Body
		answer.Header["Content-Type"] = other.ResponseHeader["Content-Type"]
		if other.URL == e.URL {
			break
		}
	}
	return answer
}

// Names lists those of the kinds, as reports spell them.
func Names() []string {
	var names []string
	for _, kind := range Kinds {
		names = append(names, kind.Event.Name())
	}
	return names
}

// KindOf returns the row for the event of a mutation.
func KindOf(event finding.Event) Kind {
	return Kinds[slices.IndexFunc(Kinds, func(kind Kind) bool { return kind.Event == event })]
}

func isNullable(shape *schema.Node) bool {
	return shape != nil && shape.Types.Has(schema.Null) && !shape.Types.IsAny()
}

func hasSeveralTypes(shape *schema.Node) bool {
	types := shape.Types
	isTextOrNot := !types.IsAny() && types.Has(schema.String) && types.Has(schema.Integer|schema.Number|schema.Bool)
	return isTextOrNot || types.Kinds() == schema.Object|schema.Array
}

// isFrame reports whether a value is the document or the top element of XML, which no API leaves out.
func (a Answer) isFrame(v *edit.Value) bool {
	return a.Parsed.XML && (v.Parent == nil || v.Parent.Parent == nil)
}

// makeNull leaves a list's elements to addNullElement.
func makeNull(a Answer, v *edit.Value) Edit {
	if v.Parent != nil && v.Parent.Type == schema.Array {
		return Edit{}
	}
	return setNull(a, v)
}

// setNull does nothing to XML, which has no null.
func setNull(a Answer, v *edit.Value) Edit {
	if a.Parsed.XML || v.Type == schema.Null {
		return Edit{}
	}
	return a.replaced(v, "null")
}

func leaveOut(a Answer, v *edit.Value) Edit {
	if a.isFrame(v) || v.Parent == nil || v.Parent.Type != schema.Object {
		return Edit{}
	}
	return spliced(a.Parsed.Remove(v))
}

func makeEmpty(a Answer, v *edit.Value) Edit {
	switch {
	case a.Parsed.XML && !a.isFrame(v) && a.Parsed.Content(v) != "":
		return a.replaced(v, "")
	case a.Parsed.XML:
		return Edit{}
	case v.Type == schema.String && v.Text != "":
		return a.replaced(v, `""`)
	case v.Type == schema.Object && len(v.Children) > 0:
		return a.replaced(v, "{}")
	case v.Type == schema.Array && len(v.Children) > 0:
		return a.replaced(v, "[]")
	}
	return Edit{}
}

// OtherType returns the type that a value of JSON is retyped to.
func OtherType(t schema.Types) schema.Types {
	switch t &^ schema.Null {
	case schema.Object:
		return schema.Array
	case schema.Array:
		return schema.Object
	case schema.String:
		return schema.Integer
	default:
		return schema.String
	}
}

func retype(a Answer, v *edit.Value) Edit {
	switch {
	// XML has no types but those that its text is parsed as.
	case a.Parsed.XML && !a.isFrame(v) && v.Type == schema.String && isParsed(v.Text):
		return a.replaced(v, "text")
	case a.Parsed.XML || v.Type == schema.Null:
		return Edit{}
	}
	spellings := map[schema.Types]string{
		schema.Array: "[]", schema.Object: "{}", schema.Integer: "1", schema.String: a.Parsed.Quote(v.Text),
	}
	return a.replaced(v, spellings[OtherType(v.Type)])
}

// isParsed reports whether an element's text is a number, a truth value or a time.
func isParsed(text string) bool {
	format := schema.FormatOf(text, true)
	return format == schema.IntegerText || format == schema.Numeric || format == schema.BoolText || format.IsTime()
}

func addNullElement(a Answer, v *edit.Value) Edit {
	if v.Type != schema.Array {
		return Edit{}
	}
	return spliced(a.Parsed.Insert(v, "", "null"))
}

func reverse(a Answer, v *edit.Value) Edit {
	var elements []*edit.Value
	switch {
	case v.Type == schema.Array:
		elements = v.Children
	// In XML, a list is an element that repeats.
	case a.Parsed.XML && !a.isFrame(v) && !strings.HasPrefix(v.Key, schema.AttributePrefix):
		isOther := func(sibling *edit.Value) bool { return sibling.Key != v.Key }
		elements = slices.DeleteFunc(slices.Clone(v.Parent.Children), isOther)
	}
	differs := func(e *edit.Value) bool { return a.Parsed.Spelling(e) != a.Parsed.Spelling(elements[0]) }
	if !slices.ContainsFunc(elements, differs) {
		return Edit{}
	}
	return spliced(a.Parsed.Reverse(elements)...)
}
