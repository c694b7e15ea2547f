package traffic

import (
	"net/url"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/codec"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
)

// pagingWords make up the query keys that choose a page, and not what is on it.
var pagingWords = naming.NewWordList(`page pagesize perpage per size limit offset cursor token next marker after before
	start starting number max results count continuation skip top items`)

var digits = lazy.Regexp(`\d+`)

// queryKeys spells the keys of the URL's query, as in "expand&filter[N]". Those of paging are left out,
// and * stands for any that is data.
func (r Request) queryKeys(options *infer.Options) string {
	_, query, _ := strings.Cut(r.URL, "?")
	query, _, _ = strings.Cut(query, "#")
	values, _ := url.ParseQuery(query) // keeps the pairs that do parse
	var keys []string
	for key := range values {
		holdsData := naming.IsData(key) || slices.ContainsFunc(strings.FieldsFunc(key, isBracket), naming.IsData)
		switch {
		case holdsData || options.HoldsSecret(key):
			keys = append(keys, "*")
		case !pagingWords.Covers(key):
			keys = append(keys, digits().ReplaceAllString(key, "N"))
		}
	}
	return strings.Join(collect.SortedUnion(keys), "&")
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
		readForm(sent, body)
	}
	return sent
}

// readForm takes the parts of a key such as Tag.1.Key or tags[0][key] for nested members.
func readForm(sent *schema.Sent, body string) {
	isSeparator := func(r rune) bool { return r == '.' || isBracket(r) }
	form, _ := url.ParseQuery(body) // any other body has no keys to speak of
	for key := range form {
		var at schema.SentKey
		for part := range strings.FieldsFuncSeq(digits().ReplaceAllString(key, ""), isSeparator) {
			at = at.Member(part)
			sent.AddKey(at)
		}
	}
}

var graphQLName = lazy.Regexp(`\w+`)

// selection returns the names in a GraphQL query, whose answer has only what was asked for.
func (r Request) selection() *schema.Sent {
	sent := schema.NewSent(nil)
	sent.IsSelection = true
	for _, name := range graphQLName().FindAllString(r.rpcBody().Query, -1) {
		sent.AddKey(schema.SentKey{}.Member(name))
	}
	return sent
}
