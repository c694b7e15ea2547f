package source

import (
	"fmt"
	"regexp"

	"github.com/drift/drift/internal/source/flow"
)

// guardFor says which guard to add, in the words of the line itself where it can.
func guardFor(u placedUse, code string) string {
	value := expression(u.place, code)
	switch {
	case u.place.Origin.Host != "":
		return fmt.Sprintf("if raw := d.%s(); !raw.IsNull()", u.place.Origin.Host)
	case u.Kind == flow.Assert:
		return fmt.Sprintf("v, ok := %s.(%s)", value, typeName(u.Asserted))
	case u.Kind == flow.SplitIndex:
		return "if len(parts) > i"
	case u.Kind == flow.Index:
		return fmt.Sprintf("if len(%s) >= %d", value, u.Length)
	}
	return fmt.Sprintf("if %s != nil", value)
}

const (
	operand = `[A-Za-z_][\w.]*(?:(?:\[[^\]]*\]|\(\))[\w.]*)*`
	// anyValue stands for an expression that the line does not spell out.
	anyValue = "value"
)

// dereferenced finds `*p`, or the last `p.Field` of a line.
var dereferenced = regexp.MustCompile(`(?:^|[ (])\*([a-z]\w*)|.*\b([a-z]\w*)\.[A-Z]\w*(?:[^(\w]|$)`)

func expression(place *flow.Place, code string) string {
	var ending string
	switch key := place.Path.Key(); {
	case place.Field != nil:
		ending = `\.(?:` + place.Field.Name() + `|Get` + place.Field.Name() + `\(\))(?:\.Get\(\))?`
	case key != "":
		ending = regexp.QuoteMeta(`["` + key + `"]`)
	}
	if match := regexp.MustCompile(`(` + operand + ending + `)(?:\W|$)`).FindStringSubmatch(code); ending != "" && match != nil {
		return match[1]
	}
	if match := dereferenced.FindStringSubmatch(code); match != nil {
		return match[1] + match[2]
	}
	return anyValue
}
