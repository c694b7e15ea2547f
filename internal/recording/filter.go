package recording

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// Filter keeps a user's data out of the contracts of a recording.
type Filter struct {
	privacy map[string]Privacy
	// own has the words of the providers that make the calls with each label.
	own map[string][]*secret.Vocabulary
}

// Filter returns the one for providers that have all been started.
func (r *Recording) Filter(plugins Plugins) Filter {
	f := Filter{privacy: r.Privacy, own: map[string][]*secret.Vocabulary{}}
	var sought []string
	for _, privacy := range r.Privacy {
		sought = append(sought, privacy.Words...)
		sought = append(sought, privacy.Names...)
	}
	for _, entry := range r.Entries {
		own := plugins[entry.Session].Vocabulary()
		for _, caller := range entry.byCaller() {
			f.own[caller.label] = collect.Distinct(append(f.own[caller.label], own))
			if r.Privacy[caller.label].HoldsSecrets {
				sought = append(sought, wordsInAnswers(caller.exchanges)...)
			}
		}
	}
	f.lookUp(sought)
	return f
}

// lookUp looks for all words at once, which reads each executable only once. Every provider is configured.
func (f Filter) lookUp(words []string) {
	for _, own := range f.own[ConfigureLabel] {
		own.LookUp(words)
	}
}

// isOwn reports whether a word is that of a provider behind one of the labels.
func (f Filter) isOwn(word string, labels []string) bool {
	return f.someVocabulary(labels, func(own *secret.Vocabulary) bool { return own.Has(word) })
}

func (f Filter) someVocabulary(labels []string, holds func(*secret.Vocabulary) bool) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return slices.ContainsFunc(f.own[label], holds) })
}

func wordsInAnswers(exchanges []*traffic.Exchange) []string {
	var words []string
	for _, exchange := range exchanges {
		if body := edit.Parse(exchange.Body); body != nil {
			words = append(words, wordsOf(body.Root)...)
		}
	}
	return words
}

// isUsers returns the test for a key or word in the answers to some types.
func (f Filter) isUsers(labels ...string) func(word string) bool {
	return func(word string) bool {
		mayBe := slices.ContainsFunc(labels, func(label string) bool {
			_, inState := slices.BinarySearch(f.privacy[label].Words, word)
			return inState || f.privacy[label].HoldsSecrets
		})
		return mayBe && !f.isOwn(strings.TrimPrefix(word, schema.AttributePrefix), labels)
	}
}

// isName returns the test for a segment of the paths that some types call.
func (f Filter) isName(labels ...string) func(segment string) bool {
	return func(segment string) bool {
		inState := slices.ContainsFunc(labels, func(label string) bool {
			_, found := slices.BinarySearch(f.privacy[label].Names, segment)
			return found
		})
		return inState && f.someVocabulary(labels, (*secret.Vocabulary).Complete) && !f.isOwn(segment, labels)
	}
}

// Apply takes the user's data out of a snapshot that still holds some, so that it reads like the recording.
func (f Filter) Apply(snapshot *schema.Set) {
	var sought []string
	for _, contract := range snapshot.Contracts {
		contract.Root.Walk(func(_ schema.Path, n *schema.Node) {
			sought = append(sought, n.FieldNames()...)
			sought = append(sought, n.Enum...)
		})
	}
	f.lookUp(sought)
	f.hideNames(snapshot)
	f.hideWords(snapshot)
}

// hideWords needs a finished set.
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
