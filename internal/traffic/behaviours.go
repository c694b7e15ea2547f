package traffic

import (
	"sync"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// behaviours gathers what the answers of one test did, apart from their shapes.
type behaviours struct {
	// outcomes has what became of each write in each contract, and order their keys as they came.
	outcomes map[outcomeKey]*schema.Behaviour
	order    []outcomeKey
	// keys holds each way to a value once, so that pointers to them can be compared.
	keys map[schema.Keys]*schema.Keys
	// created has the latest objects of each collection that a list of it should hold.
	created map[string][]*write
}

type outcomeKey struct {
	contract *schema.Contract
	write    *write
	// kind is what is expected, also where the opposite came.
	kind schema.BehaviourKind
	keys *schema.Keys
	code string
}

func newBehaviours() *behaviours {
	return &behaviours{
		outcomes: map[outcomeKey]*schema.Behaviour{},
		keys:     map[schema.Keys]*schema.Keys{},
		created:  map[string][]*write{},
	}
}

// answer is one response, while its behaviour is noted.
type answer struct {
	*behaviours
	Exchange
	contract *schema.Contract
	at       schema.Observation
	// body parses it on first use, since most answers need not be. It gives nil for one that cannot be compared.
	body func() *value
}

func (b *behaviours) of(exchange Exchange, contract *schema.Contract, sample infer.Sample) answer {
	number := int32(sample.Interaction)
	return answer{
		behaviours: b,
		Exchange:   exchange,
		contract:   contract,
		at:         schema.Observation{At: sample.At, Count: 1, First: number, Last: number},
		body: sync.OnceValue(func() *value {
			plain, _ := PlainBody(exchange.Body) // the Recorder reports one that is too large
			return parseValue(plain)
		}),
	}
}

// noteSuccess holds an answer against the test's writes. It returns the write that its thing now stands at, or nil.
func (a answer) noteSuccess(s step) *write {
	collection := collectionOf(a.contract.ID.Call, s)
	switch s.effect {
	case schema.Deleted:
		clear(a.created) // it may have taken other objects with it
	case schema.Written:
		s.write = a.newWrite(s.about)
		if s.about == nil {
			a.noteCreated(collection, s.write)
		}
	default:
		a.noteListed(collection)
	}
	if s.write != nil {
		a.noteReadBack(s.write)
	}
	return s.write
}

// below returns the way to a value that lies some keys below another.
func (b *behaviours) below(parent *schema.Keys, keys ...string) *schema.Keys {
	for _, key := range keys {
		next := schema.Keys{Parent: parent, Last: key}
		if b.keys[next] == nil {
			b.keys[next] = new(next)
		}
		parent = b.keys[next]
	}
	return parent
}

// note keeps the first behaviour under a key, unless a later one is what was expected. An API may take a moment
// to show a write, so one answer that has it makes up for those that did not.
func (a answer) note(key outcomeKey, kind schema.BehaviourKind, keys *schema.Keys) {
	key.contract = a.contract
	known := a.outcomes[key]
	if known == nil {
		a.order = append(a.order, key)
	}
	if known == nil || kind == key.kind && known.Kind != kind {
		a.outcomes[key] = &schema.Behaviour{Kind: kind, Keys: keys, Code: key.code, Observation: a.at}
	}
}

// finish gives each contract its behaviours. Like ones are counted, so that they need no more memory than shapes do.
func (b *behaviours) finish() {
	index := map[outcomeKey]int{}
	for _, key := range b.order {
		behaviour := b.outcomes[key]
		contract := key.contract
		alike := outcomeKey{contract: contract, kind: behaviour.Kind, keys: behaviour.Keys, code: behaviour.Code}
		if i, isKnown := index[alike]; isKnown {
			contract.Behaviours[i].Count++
			continue
		}
		index[alike] = len(contract.Behaviours)
		contract.Behaviours = append(contract.Behaviours, *behaviour)
	}
	b.order = nil
}
