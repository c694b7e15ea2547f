package traffic

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/codec"
)

// pagingWords make up the query keys that choose a page, and not what is on it.
var pagingWords = naming.NewWordList(`page pagesize perpage per size limit offset cursor token next marker after before
	start starting number max results count continuation skip top items`)

var digits = regexp.MustCompile(`\d+`)

// queryKeys spells the keys of the URL's query, without those of paging and any that is data.
func (r Request) queryKeys(options *infer.Options) string {
	_, query, _ := strings.Cut(r.URL, "?")
	query, _, _ = strings.Cut(query, "#")
	values, _ := url.ParseQuery(query) // keeps the pairs that do parse
	var keys []string
	for key := range values {
		switch {
		case options.HoldsSecret(key) || naming.IsData(key) || slices.ContainsFunc(strings.FieldsFunc(key, isBracket), naming.IsData):
			keys = append(keys, "*")
		case slices.ContainsFunc(naming.Words(key), func(word string) bool { return !pagingWords[word] }):
			keys = append(keys, digits.ReplaceAllString(key, "N"))
		}
	}
	slices.Sort(keys)
	return strings.Join(slices.Compact(keys), "&")
}

func isBracket(r rune) bool { return r == '[' || r == ']' }

// sent returns the shape of the request's body, as the write after previous.
func (r Request) sent(previous *schema.Sent) *schema.Sent {
	body := strings.TrimSpace(r.RequestBody)
	if body == "" {
		return previous
	}
	sent := schema.NewSent(previous)
	switch body[0] {
	case '{', '[':
		infer.ReadSent(sent, codec.JSONOf([]byte(body)))
	case '<':
		infer.ReadSent(sent, codec.NewXML(strings.NewReader(body)))
	default:
		form, _ := url.ParseQuery(body) // any other body has no keys to speak of
		for key := range form {
			var at schema.SentKey
			for _, part := range strings.FieldsFunc(digits.ReplaceAllString(key, ""), func(r rune) bool { return r == '.' || isBracket(r) }) {
				at = at.Member(part)
				sent.AddKey(at)
			}
		}
	}
	return sent
}

var graphQLName = regexp.MustCompile(`\w+`)

// selection returns the names in a GraphQL query, whose answer has only what was asked for.
func (r Request) selection() *schema.Sent {
	sent := schema.NewSent(nil)
	for _, name := range graphQLName.FindAllString(r.call().Query, -1) {
		sent.AddKey(schema.SentKey{}.Member(name))
	}
	return sent
}
