package infer

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// XML does not say whether an element is one or one of many, nor whether an empty one is a string or an object.
// The samples decide first, and then the other side of a comparison. Throughout this file, depth counts the objects
// around a node.

// listItems are the names that AWS's protocols give to the items of any list.
var listItems = []string{"item", "member", "entry"}

// finishMarkup turns repeated elements into arrays, and text beside objects into objects.
func finishMarkup(n *schema.Node, depth int) {
	if n.Types.Has(schema.Object) && n.Types.Has(schema.String) && isSameElement(n, n) {
		textIntoObject(n)
	}
	for step, child := range n.UnsortedChildren {
		if step == schema.Embedded {
			continue
		}
		finishMarkup(child, schema.DepthBelow(depth, step))
		if step.Kind != schema.FieldStep || child.Types == schema.Array {
			continue
		}
		repeats := slices.ContainsFunc(child.Seen.Observations, func(o schema.Observation) bool { return o.Repeat })
		isNamedLikeItem := depth > 0 && slices.Contains(listItems, step.Key)
		if repeats || isNamedLikeItem {
			makeList(n, step.Key, depth+1)
		}
	}
}

// isSameElement reports whether strings and an object can be forms of one element. They can if the strings are all
// empty, as with <set/>, or if the object is only text with attributes, as with <gb unit="a">1</gb>.
func isSameElement(text, object *schema.Node) bool {
	return text.Format == "" || !slices.ContainsFunc(object.FieldNames(), isChildElement)
}

func isChildElement(key string) bool {
	return key != schema.TextKey && !strings.HasPrefix(key, schema.AttributePrefix)
}

// textIntoObject turns each string of n into an object that has the string, if any, under schema.TextKey.
func textIntoObject(n *schema.Node) {
	text := &schema.Node{
		Facts:    schema.Facts{Types: schema.String, Format: n.Format, Width: n.Width, Optional: n.EmptyString},
		Enum:     n.Enum,
		Embedded: n.Embedded,
	}
	if n.Seen != nil {
		text.Seen = n.Seen.Clone()
		n.Seen.Observations, text.Seen.Observations = splitText(n.Seen.Observations)
	}
	n.Types = n.Types&^schema.String | schema.Object
	n.Format = ""
	n.Width = schema.Int32
	n.EmptyString = false
	n.Enum = nil
	n.Embedded = nil
	if text.Format != "" {
		n.SetChild(schema.Field(schema.TextKey), schema.Union(n.Fields[schema.TextKey], text))
	}
}

// splitText returns the observations with an object in the place of each string, and those of the strings inside.
func splitText(all schema.Observations) (elements, texts schema.Observations) {
	elements = slices.Clone(all)
	for i, o := range all {
		if o.Type != schema.String {
			continue
		}
		elements[i].Shape = schema.Shape{Type: schema.Object, Empty: o.Empty, Repeat: o.Repeat}
		elements[i].Word = ""
		if !o.Empty {
			o.Repeat = false
			texts = append(texts, o)
		}
	}
	return elements, texts
}

// makeList makes an array of an object's field, which may be missing. depth includes the object.
// Where the element was absent, the list is empty.
func makeList(object *schema.Node, key string, depth int) {
	item := object.Fields[key]
	list := &schema.Node{Elem: item}
	list.Types = schema.Array
	list.EmptyArray = item == nil || item.Optional
	if object.Seen != nil {
		list.Seen = &schema.Tally{Open: true}
		for _, o := range object.Seen.Observations.Lacking(item, depth) {
			o.Shape = schema.Shape{Type: schema.Array, Empty: true}
			list.Observe(o)
		}
		for _, o := range item.Observations().Where(schema.Observation.IsFirst) {
			o.At = o.At.Above(depth)
			o.Shape = schema.Shape{Type: schema.Array}
			o.Word = ""
			list.Observe(o)
		}
	}
	if item != nil {
		item.Optional = false
		item.SetVariants(nil)
	}
	object.SetChild(schema.Field(key), list)
}

// readMarkupAs makes n read an element as other does, if that has an object for its text or lists for its fields.
func readMarkupAs(n, other *schema.Node, depth int) {
	if n.Types.Kinds() == schema.String && other.Types.Has(schema.Object) && isSameElement(n, other) {
		textIntoObject(n)
	}
	if !n.Types.Has(schema.Object) {
		return
	}
	for key, field := range other.Fields {
		own := n.Fields[key]
		isList := own != nil && own.Types == schema.Array
		if field.Types == schema.Array && !isList {
			makeList(n, key, depth+1)
		}
	}
}

// findLoneItems makes a list of each element that was always there once, now may be missing, and is by its name
// and place the item of a list. A list of one that is now empty has not lost a field. name is that of the parent.
func findLoneItems(before, after *schema.Node, name string, depth int) {
	if !after.Types.Has(schema.Object) {
		return
	}
	for key, field := range before.Fields {
		now := after.Fields[key]
		mayBeMissing := !field.Optional && (now == nil || now.Optional)
		if mayBeMissing && field.Types != schema.Array && isLikeItem(before, name, key) {
			makeList(before, key, depth+1)
			makeList(after, key, depth+1)
		}
	}
}

var (
	// listWords mark an element that holds a list, as in ListBucketResult and reservationSet.
	listWords = naming.NewWordList(`list set feed children collection`)
	// envelopeWords end the elements that stand beside a list, or around it.
	envelopeWords = naming.NewWordList(`result metadata owner`)
)

// isLikeItem takes the only element of one that is named in the plural or as a list, and any record in the latter.
func isLikeItem(parent *schema.Node, name, key string) bool {
	isPlural := func(name string) bool { return strings.HasSuffix(name, "s") && !strings.HasSuffix(name, "ss") }
	elements := slices.DeleteFunc(parent.FieldNames(), func(key string) bool { return !isChildElement(key) })
	if !isChildElement(key) || envelopeWords.Ends(key) {
		return false
	}
	words := naming.Words(name)
	isList := len(words) > 0 && (words[0] == "list" || listWords.Ends(name))
	if len(elements) == 1 {
		return isList || isPlural(name)
	}
	return isList && len(parent.Fields[key].Fields) > 0
}

// ReadAs makes sampled XML read each element as a model declares it. depth counts the objects around the two nodes.
func ReadAs(model *schema.Set, declared, seen *schema.Node, depth int) {
	declared = model.Resolve(declared)
	if declared == nil || seen == nil {
		return
	}
	isAlwaysEmpty := seen.Types.Kinds() == schema.String && seen.Format == ""
	if isAlwaysEmpty && declared.Types.Has(schema.Object) {
		textIntoObject(seen)
	}
	for key, field := range declared.Fields {
		own := seen.Fields[key]
		if field.Types == schema.Array && own != nil && own.Types != schema.Array {
			makeList(seen, key, depth+1)
		}
	}
	for step, child := range seen.UnsortedChildren {
		ReadAs(model, declared.Child(step), child, schema.DepthBelow(depth, step))
	}
}
