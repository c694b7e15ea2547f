package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/phrase"
)

// shape names a node's types for the before and after of a finding.
func shape(n *schema.Node) string {
	if n == nil {
		return "absent"
	}
	return n.Types.String()
}

func listTypes(t schema.Types) string { return strings.ReplaceAll(t.String(), "|", " or ") }

func article(t schema.Types) string {
	text := listTypes(t)
	switch {
	case text == "":
		return "a secret"
	case text == "null":
		return text
	case t.IsAny():
		return "anything"
	case strings.ContainsAny(text[:1], "aeiou"):
		return "an " + text
	}
	return "a " + text
}

func always(n *schema.Node) string {
	if n.Optional {
		return article(n.Types) + " or absent"
	}
	return "always " + article(n.Types)
}

func describeNull(c Difference) description {
	verb := "became null"
	if c.Side == output {
		return description{before: shape(c.Old), after: shape(c.New), predicate: "can now be null"}
	}
	if c.New.Types != schema.Null {
		verb = "is now sometimes null"
	}
	return description{shape(c.Old), shape(c.New), fmt.Sprintf("%s (was %s)", verb, always(c.Old)), ""}
}

func describeWidth(outgrown schema.Width) func(Difference) description {
	return func(c Difference) description {
		return description{c.Old.Width.String(), c.New.Width.String(), "no longer fits an " + outgrown.String(), ""}
	}
}

func describeEmptyString(c Difference) description {
	return description{string(c.Old.Format), "empty string", "can now be an empty string (never was)", ""}
}

var bodyPhrases = map[schema.Bodies]string{
	schema.EmptyBody: "is empty",
	schema.CutBody:   "is cut short",
	schema.HTMLBody:  "is HTML",
	schema.XMLBody:   "is XML",
	schema.TextBody:  "is not JSON",
}

func describeBody(c Difference) description {
	if c.WasXML {
		phrase := bodyPhrases[c.Bodies]
		if c.Bodies&(schema.XMLBody|schema.TextBody) != 0 {
			phrase = "is not XML"
		}
		return description{"xml", c.Bodies.String(), phrase + " (was always whole XML)", c.Bodies.String()}
	}
	return description{"json", c.Bodies.String(), bodyPhrases[c.Bodies] + " (was always whole JSON)", c.Bodies.String()}
}

func describeNewWords(c Difference) description {
	known := c.Old.Enum
	fresh := newWords(c)
	d := description{before: joinWords(known), after: cmp.Or(joinWords(c.New.Words()), "any string")}
	respelled := !slices.ContainsFunc(fresh, func(word string) bool {
		return !slices.ContainsFunc(known, func(old string) bool { return slices.Equal(naming.Words(old), naming.Words(word)) })
	})
	switch {
	case len(fresh) == 0 && c.Side != sampled:
		d.predicate = "is no longer an enum"
	case len(fresh) == 0:
		d.predicate = "has values outside its enum, which are not shown because they are not plain words"
	case respelled:
		d.predicate = "has a new spelling: " + list(fresh)
	default:
		d.predicate = "has a new value: " + list(fresh)
	}
	d.predicate += " (was one of " + list(known) + ")"
	return d
}

// list joins the first few words, and counts the rest.
func list(words []string) string {
	const shown = 8
	return phrase.Few(words, shown)
}

func fromTo(verb, before, after string) description {
	return description{before: before, after: after, predicate: fmt.Sprintf("%s from %s to %s", verb, before, after), cause: before + ">" + after}
}

// declaredType spells a type as its schema would.
func declaredType(n *schema.Node) string {
	switch {
	case n.Named != "" && n.Types.Has(schema.Null):
		return n.Named + "|null"
	case n.Named != "":
		return n.Named
	case n.Types.Kinds() == schema.Array && n.Elem != nil:
		return cmp.Or(string(n.Nesting), "array") + "(" + declaredType(n.Elem) + ")"
	case n.Types.Kinds() == schema.Object && n.IsMap():
		return "map(" + declaredType(n.Values) + ")"
	}
	return cmp.Or(shape(n), "object") // a named type, which is not looked up
}

func joinWords(words []string) string { return strings.Join(words, "|") }

func describeFormat(c Difference) description {
	to := c.New.Format
	if c.New.Seen != nil {
		_, to = c.New.Seen.OtherThan(c.Old.Format)
	}
	return description{before: string(c.Old.Format), after: string(to), predicate: fmt.Sprintf("changed format from %s to %s", c.Old.Format, to)}
}
