package recording

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic/route"
)

// Privacy says which words in the answers to one type are the user's, unless the provider has them too.
type Privacy struct {
	// HoldsSecrets is set if the type has a sensitive attribute. Any word may then be part of a secret.
	HoldsSecrets bool `json:"holds_secrets,omitzero"`
	// Words are the keys and values of the maps and JSON documents in the type's state, sorted.
	Words []string `json:"words,omitempty"`
	// Names are the segments of its requests' paths that its state has too, sorted.
	Names []string `json:"names,omitempty"`
}

func (p Privacy) with(other Privacy) Privacy {
	return Privacy{
		HoldsSecrets: p.HoldsSecrets || other.HoldsSecrets,
		Words:        collect.SortedUnion(p.Words, other.Words),
		Names:        collect.SortedUnion(p.Names, other.Names),
	}
}

// FindPrivacy fills in the privacy of a recording of one provider, from its schema and the live outcomes.
func (r *Recording) FindPrivacy(described provider.Description) {
	r.Privacy = map[string]Privacy{ConfigureLabel: {HoldsSecrets: described.Config().HasSensitive()}}
	for _, entry := range r.Entries {
		privacy := r.Privacy[entry.Call.Label()]
		privacy.add(entry, described.Type(entry.Call.TypeID()))
		r.Privacy[entry.Call.Label()] = privacy
	}
	for label, privacy := range r.Privacy {
		r.Privacy[label] = Privacy{}.with(privacy)
	}
}

// Documents returns the entry's states, stored and read, and its arguments.
func (e *Entry) Documents() []*edit.Value {
	var documents []*edit.Value
	for _, text := range [][]byte{e.Call.Stored.State, e.Call.Config, e.Outcome.State.JSON()} {
		if body := edit.Parse(text); body != nil {
			documents = append(documents, body.Root)
		}
	}
	return documents
}

func (p *Privacy) add(entry *Entry, of *provider.Type) {
	mayBeSecret := of.HasUnmarkedSecrets || of.Attributes.HasSensitive()
	p.HoldsSecrets = p.HoldsSecrets || len(entry.Call.Stored.Secrets) > 0 || mayBeSecret
	inState := route.Split(cmp.Or(entry.Call.ImportID, entry.Call.Stored.ID))
	for _, document := range entry.Documents() {
		p.Words = append(p.Words, userWords(document, provider.Attribute{Nested: of.Attributes})...)
		for _, text := range document.Texts(schema.String) {
			inState = append(inState, route.Split(text)...)
		}
	}
	for _, exchange := range entry.Exchanges {
		for _, segment := range route.Split(route.PathOf(exchange.URL)) {
			if slices.Contains(inState, segment) {
				p.Names = append(p.Names, segment)
			}
		}
	}
}

// userWords returns the words of whatever in a state has no fixed attributes: maps, dynamic values and JSON in strings.
func userWords(v *edit.Value, attribute provider.Attribute) []string {
	if attribute.FreeForm || isDocument(v) {
		return wordsOf(v)
	}
	var words []string
	for _, child := range v.Children {
		if v.Type == schema.Array {
			words = append(words, userWords(child, attribute)...)
		} else {
			words = append(words, userWords(child, attribute.Nested[child.Key])...)
		}
	}
	return words
}

func isDocument(v *edit.Value) bool {
	return v.Type == schema.String && (strings.HasPrefix(v.Text, "{") || strings.HasPrefix(v.Text, "["))
}

// wordsOf returns the keys below a value, and the strings that are short enough to be kept as an enum's.
func wordsOf(root *edit.Value) []string {
	var words []string
	root.Walk(func(v *edit.Value) {
		if v != root && v.Key != "" {
			words = append(words, v.Key)
		}
		if v.Type == schema.String && len(v.Text) <= infer.LongestWord {
			words = append(words, v.Text)
		}
		if !isDocument(v) {
			return
		}
		if inner := edit.Parse([]byte(v.Text)); inner != nil {
			words = append(words, wordsOf(inner.Root)...)
		}
	})
	return words
}
