// Package graphql reads GraphQL schemas, and works out the answers that a provider's queries get from one.
//
// It takes SDL, which may be spread over several files, or the result of introspection. It gives one contract for
// each type. A field names its type without leading into it, since in a graph nearly every type leads to every
// other.
//
// Given queries too, Parse and Apply give a contract for each operation, with the paths of its response, and say
// which fields and arguments are in use. It assumes that a query which does not parse may ask for anything.
package graphql

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
)

// Format is a schema or a part of one in SDL, or a file of operations.
var Format = document.Format{Name: document.Name(schema.GraphQL), Matches: matches, Read: read}

var (
	operationKeywords = []string{"query", "mutation", "subscription", "fragment", "{"}
	// opening matches the first tokens of a document, where those tell it from prose and from other languages.
	opening = lazy.Regexp(`^(?:extend )?(?:` +
		`(?:type|interface|input|enum) \w+ (?:[{@]|implements|type|extend)|union \w+ [=@]|` +
		`scalar \w+ (?:@|$|scalar|type|interface|input|enum|union|schema|directive|extend)|schema [{@]|directive @|` +
		`(?:query|mutation|subscription) (?:\w+ )?[{(@]|fragment \w+ on |\{ \w+ [{(])`)
	anonymousQuery = lazy.Regexp(`^\s*\{\s*\w+\s*[{(]`)
)

func matches(outline *document.Outline) bool {
	if outline.JSON {
		return anonymousQuery().Match(outline.Head)
	}
	_, ok := keywordOf(string(outline.Head))
	return ok
}

// keywordOf returns the first token of text, if text starts as GraphQL does.
func keywordOf(text string) (keyword string, ok bool) {
	const enough = 4
	var start string
	tokens := lexer.New(&ast.Source{Input: text})
	for count := 0; count < enough; {
		token, err := tokens.ReadToken()
		if err != nil || token.Kind == lexer.EOF {
			break
		}
		if token.Kind != lexer.Comment && token.Kind != lexer.String && token.Kind != lexer.BlockString {
			word := cmp.Or(token.Value, token.Kind.String())
			keyword = cmp.Or(keyword, word)
			start += word + " "
			count++
		}
	}
	return keyword, opening().MatchString(start)
}

// IsOperation reports whether text starts as a query, a mutation or a fragment does.
func IsOperation(text string) bool {
	keyword, ok := keywordOf(text)
	return ok && slices.Contains(operationKeywords, keyword)
}

func read(doc *document.Document) ([]*schema.Set, error) {
	data, err := doc.Bytes()
	if err != nil {
		return nil, err
	}
	set := schema.NewSet(schema.GraphQL)
	source := &ast.Source{Name: doc.Name(), Input: string(data)}
	if IsOperation(source.Input) {
		if _, err := parser.ParseQuery(source); err != nil {
			return nil, explain(err, source)
		}
		set.Queries[schema.Query{Text: source.Input}] = doc.Name()
		return []*schema.Set{set}, nil
	}
	parsed, err := parser.ParseSchema(source)
	if err != nil {
		return nil, explain(err, source)
	}
	parsed.Position = &ast.Position{Src: source}
	set.Draft = draft{parsed}
	return []*schema.Set{set}, nil
}

// ErrSyntax is text that only starts as GraphQL does.
var ErrSyntax = errors.New("this is not valid GraphQL")

// explain drops the library's wording, which quotes the text.
func explain(err error, source *ast.Source) error {
	cause := fmt.Errorf("%w; correct it, and keep types and operations in separate files", ErrSyntax)
	located, ok := errors.AsType[*gqlerror.Error](err)
	if !ok || len(located.Locations) == 0 {
		return cause
	}
	line := located.Locations[0].Line
	if line == lineOfBadToken(source) {
		cause = fmt.Errorf("%w: a character here is out of place, "+
			"such as a no-break space, an accent in a name or a lone quote; correct it", ErrSyntax)
	}
	return &stream.LineError{Line: line, Err: cause}
}

// lineOfBadToken is 0 if all of the text is made of GraphQL's tokens.
func lineOfBadToken(source *ast.Source) int {
	for tokens := lexer.New(source); ; {
		token, err := tokens.ReadToken()
		if err != nil {
			return token.Pos.Line
		}
		if token.Kind == lexer.EOF {
			return 0
		}
	}
}
