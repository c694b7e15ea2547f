package document

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
)

// Keywords sort the keys of a model's document. Whatever they leave out is taken as not compared, and gets a digest
// of its own. So a keyword that drift has never heard of is still noted when it changes.
type Keywords struct {
	// Names hold an object whose keys the model's author chose, such as "properties".
	Names naming.WordList
	// Compared are read into contracts, and Prose says nothing about the wire.
	Compared, Prose naming.WordList
	// Types are the values of "type" that contracts tell apart.
	Types naming.WordList
}

// Digests sums up a document that has been read, and those that it refers to.
func (k *Keywords) Digests(doc *Document) schema.Digests {
	d := digester{Keywords: k, digests: schema.Digests{}}
	for _, value := range doc.values {
		d.add(value, level{})
	}
	for _, part := range doc.parts {
		values, _ := stream.AsJSON(part) // the reader has reported a part that it needed
		for _, value := range values {
			d.add(value, level{isUnread: true})
		}
	}
	return d.digests
}

// level says what the keys of an object are.
type level struct {
	// areNames is set if the author chose them.
	areNames bool
	// isUnread is set below a keyword that is not compared, where keywords get no digests of their own.
	isUnread bool
}

type digester struct {
	*Keywords
	decoder *jsontext.Decoder
	digests schema.Digests
}

func (d *digester) add(value jsontext.Value, top level) {
	d.decoder = jsontext.NewDecoder(bytes.NewBuffer(value), stream.Lenient...)
	sum := d.value(0, top)
	d.digests[schema.Compared] += sum
}

// value returns the digest of the next value, without the parts that have gone to their own keywords.
func (d *digester) value(place schema.Sum, keys level) schema.Sum {
	token, err := d.decoder.ReadToken()
	switch {
	case err != nil:
		return 0
	case token.Kind() == '{':
		return d.object(place, keys)
	case token.Kind() == '0':
		number, _ := strconv.ParseFloat(token.String(), 64) // one that is too large is infinite
		return schema.SumOf(place, strconv.FormatFloat(number, 'g', -1, 64))
	case token.Kind() != '[':
		return schema.SumOf(place, token.String())
	}
	keys.areNames = false // OpenAPI lists its parameters, where discovery names them
	var sum schema.Sum
	for d.hasMore() {
		// Hashing again ties the members of one element together.
		sum += schema.SumOf(d.value(place, keys), "")
	}
	return sum
}

// hasMore reads the end of an object or a list, if that comes next.
func (d *digester) hasMore() bool {
	if kind := d.decoder.PeekKind(); kind != '}' && kind != ']' && kind != 0 {
		return true
	}
	_, _ = d.decoder.ReadToken() // an error ends every level in this way
	return false
}

func (d *digester) object(place schema.Sum, keys level) schema.Sum {
	sum := schema.SumOf(place, "{}")
	unreadType := ""
	for d.hasMore() {
		token, _ := d.decoder.ReadToken()
		key := token.String()
		below := schema.SumOf(place, key)
		switch {
		case keys.areNames:
			sum += d.value(below, level{isUnread: keys.isUnread})
		case d.Prose[key]:
			_ = d.decoder.SkipValue()
		case key == "type" && !keys.isUnread && d.decoder.PeekKind() == '"':
			name, _ := d.decoder.ReadToken()
			sum += schema.SumOf(below, name.String())
			if !d.Types[name.String()] {
				unreadType = name.String()
			}
		case keys.isUnread || d.Compared[key]:
			sum += d.value(below, level{areNames: d.Names[key], isUnread: keys.isUnread})
		default:
			d.addTo(key, d.value(below, level{areNames: d.Names[key], isUnread: true}))
		}
	}
	if unreadType != "" {
		d.addTo("type "+unreadType, sum)
		return 0
	}
	return sum
}

var plainKeyword = lazy.Regexp(`^(?:type )?[\w$#.-]{1,60}$`)

// addTo keeps a note readable, whatever keys a document has.
func (d *digester) addTo(keyword string, sum schema.Sum) {
	if _, isKnown := d.digests[keyword]; !isKnown && !plainKeyword().MatchString(keyword) {
		keyword = "other keys"
	}
	d.digests[keyword] += sum
}
