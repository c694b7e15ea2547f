package provider

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/lazy"
)

// runtimeFault matches the panics that Go itself words, which hold types and lengths but no value.
var runtimeFault = lazy.Regexp(
	`^panic: (?:runtime error: |interface conversion: |assignment to entry in nil map)`)

// Explain says what went wrong, in the provider's own words and without a value.
// given has every value that the provider was given.
func Explain(err error, own *secret.Vocabulary, given []string) string {
	crash, crashed := errors.AsType[*Crash](err)
	diagnostic, answered := errors.AsType[Diagnostic](err)
	switch {
	case crashed && runtimeFault().MatchString(crash.Panic):
		firstLine, _, _ := strings.Cut(crash.Panic, "\n")
		return firstLine
	case crashed && crash.Panic != "":
		return secret.Scrub(crash.Panic, given, own)
	case crashed:
		return "the provider stopped: " + crash.Cause
	case answered:
		// The rest of the message is drift's.
		return strings.Replace(err.Error(), diagnostic.Text, secret.Scrub(diagnostic.Text, given, own), 1)
	}
	return err.Error()
}

// Values returns every value that the call gives the provider.
func (c *Call) Values() []string {
	values := slices.AppendSeq([]string{c.ImportID, c.Stored.ID}, maps.Values(c.Stored.Flat))
	for _, document := range []jsontext.Value{c.Stored.State, c.Stored.Inputs, c.Stored.Identity, c.Config} {
		values = append(values, ValuesIn(document)...)
	}
	return values
}

// ValuesIn returns the strings and numbers of a JSON or XML document, and of the JSON inside its strings.
// Any other text is one value.
func ValuesIn(document []byte) []string {
	body := edit.Parse(document)
	if body == nil {
		return []string{string(document)}
	}
	var values []string
	for _, value := range body.Root.Texts(schema.String | schema.Integer | schema.Number) {
		values = append(values, value)
		if value[0] == '{' || value[0] == '[' {
			values = append(values, ValuesIn([]byte(value))...)
		}
	}
	return values
}
