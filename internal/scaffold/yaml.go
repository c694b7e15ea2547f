package scaffold

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/support/lazy"
)

// spellings write a repository's text into YAML, where it must stay text.
var spellings = template.FuncMap{
	"scalar": scalar, "literal": literal, "list": list, "mapping": mapping, "comment": report.Printable,
	"inert": inert, "secret": secretName,
}

var (
	plainScalar = lazy.Regexp(`^(?:[\w./]|-[a-z])[\w./=-]*$`)
	notText     = lazy.Regexp(`(?i)^(?:null|true|false|yes|no|on|off|\.inf|\.nan|[\d.][\w.]*)$`)
)

func scalar(text string) string {
	if plainScalar().MatchString(text) && !notText().MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// literal keeps drift from taking any of text for a variable.
func literal(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// inert keeps GitHub from taking any of text for an expression.
func inert(text string) string { return strings.ReplaceAll(text, "${{", "${{ '${{' }}") }

func variable(name string) string { return "${" + name + "}" }

func list(items []string) string {
	var spelled []string
	for _, item := range items {
		spelled = append(spelled, scalar(item))
	}
	return flow("[", spelled, "]")
}

func mapping(members map[string]string) string {
	var spelled []string
	for _, key := range slices.Sorted(maps.Keys(members)) {
		spelled = append(spelled, scalar(key)+": "+scalar(members[key]))
	}
	return flow("{", spelled, "}")
}

// flow breaks a long collection into lines, indented below any key of the templates.
func flow(opening string, items []string, closing string) string {
	const width, indent = 96, "\n          "
	text := opening
	column := 0
	for i, item := range items {
		switch {
		case i > 0 && column+len(item) > width:
			text += "," + indent
			column = 0
		case i > 0:
			text += ", "
		}
		text += item
		column += len(item) + len(", ")
	}
	return text + closing
}
