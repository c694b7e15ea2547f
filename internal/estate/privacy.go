package estate

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/secret"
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

// providerLabel stands for Configure among the types that make a call.
const providerLabel = string(schema.ProviderSort)

func (r *Recording) findPrivacy(p *Program) {
	r.Privacy = map[string]Privacy{providerLabel: {HoldsSecrets: hasSensitive(p.declared.ConfigSchema.Block)}}
	for _, read := range r.Reads {
		block := p.SchemaOf(read.Subject).Block
		privacy := r.Privacy[read.Label()]
		privacy.HoldsSecrets = privacy.HoldsSecrets || len(read.secrets) > 0 || hasSensitive(block)
		segments := route.Split(read.ImportID)
		for _, document := range [][]byte{read.Subject.State, read.Config, read.stateJSON()} {
			body := edit.Parse(document)
			if body == nil {
				continue
			}
			privacy.Words = append(privacy.Words, userWords(body.Root, typeOf(block))...)
			for _, text := range body.Root.Texts(schema.String) {
				segments = append(segments, route.Split(text)...)
			}
		}
		for _, exchange := range read.Exchanges[read.Setup:] {
			for _, segment := range route.Split(route.PathOf(exchange.URL)) {
				if slices.Contains(segments, segment) {
					privacy.Names = append(privacy.Names, segment)
				}
			}
		}
		r.Privacy[read.Label()] = privacy
	}
	for label, privacy := range r.Privacy {
		privacy.Words = collect.SortedUnion(privacy.Words)
		privacy.Names = collect.SortedUnion(privacy.Names)
		r.Privacy[label] = privacy
	}
}

func hasSensitive(block *tfjson.SchemaBlock) bool {
	for _, attribute := range block.Attributes {
		isNested := attribute.AttributeNestedType != nil
		if attribute.Sensitive || attribute.WriteOnly || isNested && hasSensitive(blockOf(attribute)) {
			return true
		}
	}
	for _, nested := range block.NestedBlocks {
		if hasSensitive(nested.Block) {
			return true
		}
	}
	return false
}

// userWords returns the words of whatever in a state has no fixed attributes: maps, dynamic values and JSON in strings.
func userWords(v *edit.Value, t cty.Type) []string {
	if v.Type == schema.String && !isDocument(v.Text) {
		return nil
	}
	if v.Type == schema.String || t.IsMapType() || t == cty.DynamicPseudoType {
		return wordsOf(v)
	}
	var words []string
	for _, child := range v.Children {
		switch {
		case t.IsObjectType() && t.HasAttribute(child.Key):
			words = append(words, userWords(child, t.AttributeType(child.Key))...)
		case t.IsCollectionType():
			words = append(words, userWords(child, t.ElementType())...)
		}
	}
	return words
}

func isDocument(text string) bool {
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

// wordsOf returns the keys below a value, and the strings that are short enough to be kept as an enum's.
func wordsOf(root *edit.Value) []string {
	var words []string
	root.Walk(func(v *edit.Value) {
		if v != root && v.Key != "" {
			words = append(words, v.Key)
		}
		if v.Type != schema.String {
			return
		}
		if len(v.Text) <= infer.LongestWord {
			words = append(words, v.Text)
		}
		if !isDocument(v.Text) {
			return
		}
		if inner := edit.Parse([]byte(v.Text)); inner != nil {
			words = append(words, wordsOf(inner.Root)...)
		}
	})
	return words
}

// Filter keeps a user's data out of the contracts of a recording.
type Filter struct {
	privacy map[string]Privacy
	own     *secret.Vocabulary
}

// Filter returns the filter for a recording that is read with this provider. A session must have started.
func (p *Program) Filter(r *Recording) Filter {
	var sought []string
	for _, privacy := range r.Privacy {
		sought = slices.Concat(sought, privacy.Words, privacy.Names)
	}
	for _, read := range r.Reads {
		for i, exchange := range read.Exchanges {
			if !r.Privacy[read.caller(i)].HoldsSecrets {
				continue
			}
			if body := edit.Parse(exchange.Body); body != nil {
				sought = append(sought, wordsOf(body.Root)...)
			}
		}
	}
	p.vocabulary.LookUp(sought)
	return Filter{r.Privacy, p.vocabulary}
}

// caller returns the label of the type that made one of the read's exchanges.
func (r *Read) caller(exchange int) string {
	if exchange < r.Setup {
		return providerLabel
	}
	return r.Label()
}

// isUsers returns the test for a key or word in the answers to some types.
func (f Filter) isUsers(labels ...string) func(word string) bool {
	return func(word string) bool {
		mayBe := slices.ContainsFunc(labels, func(label string) bool {
			_, inState := slices.BinarySearch(f.privacy[label].Words, word)
			return inState || f.privacy[label].HoldsSecrets
		})
		return mayBe && !f.own.Has(strings.TrimPrefix(word, schema.AttributePrefix))
	}
}

// isName returns the test for a segment of the paths that some types call.
func (f Filter) isName(labels ...string) func(segment string) bool {
	return func(segment string) bool {
		inState := slices.ContainsFunc(labels, func(label string) bool {
			return slices.Contains(f.privacy[label].Names, segment)
		})
		return inState && f.own.Complete() && !f.own.Has(segment)
	}
}

// Apply takes the user's data out of a snapshot that still holds some, so that it reads like the recording.
func (f Filter) Apply(snapshot *schema.Set) {
	var sought []string
	for _, contract := range snapshot.Contracts {
		contract.Root.Walk(func(_ schema.Path, n *schema.Node) {
			sought = append(append(sought, n.FieldNames()...), n.Enum...)
		})
	}
	f.own.LookUp(sought)
	f.hideNames(snapshot)
	f.hideWords(snapshot)
}

// hideWords needs a settled set.
func (f Filter) hideWords(set *schema.Set) {
	for _, contract := range set.Contracts {
		infer.Conceal(contract, f.isUsers(contract.Resources...))
	}
}

// hideNames merges the contracts whose routes then are the same.
func (f Filter) hideNames(set *schema.Set) {
	contracts := set.Sorted()
	clear(set.Contracts)
	for _, contract := range contracts {
		was := contract.ID
		if was.IsEndpoint() {
			contract.ID.Route = route.WithoutNames(was.Route, f.isName(contract.Resources...))
		}
		for i := range set.Waived {
			if set.Waived[i].Contract == was {
				set.Waived[i].Contract = contract.ID
			}
		}
		set.Add(contract)
	}
}
