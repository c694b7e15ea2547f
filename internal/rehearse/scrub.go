package rehearse

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/redact"
	"github.com/drift/drift/internal/stream"
)

// scrub takes the instance's values out of what a provider said of it, in
// each spelling that Go or JSON would print. Very short ones would match
// ordinary words, and are left.
func scrub(text string, instance state.Instance) string {
	const shortest, longestText = 4, 500
	var values []string
	add := func(value string) {
		quoted := strconv.Quote(value)
		values = append(append(values, value, quoted[1:len(quoted)-1]), strings.Split(value, "\n")...)
	}
	for _, value := range instance.Flat {
		add(value)
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(instance.Attributes), stream.Lenient...)
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		container, position := decoder.StackIndex(decoder.StackDepth())
		if isKey := container == '{' && position%2 == 1; !isKey && (token.Kind() == '"' || token.Kind() == '0') {
			add(token.String())
		}
	}
	text = redact.Text(text, slices.DeleteFunc(values, func(value string) bool { return len(value) < shortest }))
	if text = strings.Join(strings.Fields(text), " "); len(text) > longestText {
		text = strings.ToValidUTF8(text[:longestText], "") + "…"
	}
	return text
}
