package diff

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/traffic/route"
)

// call is the contracts of one method, route and operation, on one side.
type call struct {
	schema.Call
	statuses map[schema.Status]*schema.Contract
}

// contracts returns them in order of status.
func (c *call) Contracts() []*schema.Contract {
	var contracts []*schema.Contract
	for _, status := range slices.Sorted(maps.Keys(c.statuses)) {
		contracts = append(contracts, c.statuses[status])
	}
	return contracts
}

func (c *call) successes() []*schema.Contract {
	return slices.DeleteFunc(c.Contracts(), func(contract *schema.Contract) bool { return contract.ID.Failed() })
}

// answer returns the tree of a success, or nil.
func (c *call) answer() *schema.Node {
	for _, contract := range c.successes() {
		if contract.Root != nil {
			return contract.Root
		}
	}
	return nil
}

func (c *call) lacksQuestions() bool {
	return slices.ContainsFunc(c.Contracts(), func(contract *schema.Contract) bool { return len(contract.Questions) == 0 })
}

// add leaves the contract itself as it is.
func (c *call) add(contract *schema.Contract) {
	known := c.statuses[contract.ID.Status]
	if known == nil {
		c.statuses[contract.ID.Status] = contract
		return
	}
	joined := slices.Concat(known.Joined, contract.Joined, []schema.ID{contract.ID})
	known = known.Clone()
	contract = contract.Clone()
	known.Joined = joined
	infer.Align(known, contract)
	known.Merge(contract)
	c.statuses[contract.ID.Status] = known
}

// sides splits a set into its calls and the contracts that are no endpoints.
func Sides(set *schema.Set) (calls []*call, documents []*schema.Contract) {
	byKey := map[schema.Call]*call{}
	for _, contract := range set.Sorted() {
		if !contract.ID.IsEndpoint() {
			documents = append(documents, contract)
			continue
		}
		key := anonymous(contract.ID).Call
		if byKey[key] == nil {
			byKey[key] = &call{Call: contract.ID.Call, statuses: map[schema.Status]*schema.Contract{}}
			calls = append(calls, byKey[key])
		}
		byKey[key].add(contract)
	}
	return calls, documents
}

// anonymous drops the names of an identity's URL parameters.
func anonymous(id schema.ID) schema.ID {
	if id.IsEndpoint() {
		id.Route = route.Key(id.Route)
	}
	return id
}

// callPair is one call on both sides, either of which may have no contracts.
type callPair struct{ Old, New *call }

// matcher finds the calls that are the same. Each side decided from its own
// evidence which words are names, so one call of a side may be several of the other.
type matcher struct {
	// calls are the old ones and then the new.
	calls []*call
	olds  int
	// leader points towards the first call of each group, as in union-find.
	leader []int
	// exact marks the calls whose route the other side has too, and matched all that have a partner.
	exact, matched []bool
}

func PairCalls(before, after []*call) []callPair {
	m := matcher{calls: slices.Concat(before, after), olds: len(before)}
	m.exact = make([]bool, len(m.calls))
	m.matched = make([]bool, len(m.calls))
	keys := make([]schema.Call, len(m.calls))
	byKey := map[schema.Call]int{}
	for i, c := range m.calls {
		m.leader = append(m.leader, i)
		keys[i] = anonymous(schema.ID{Call: c.Call}).Call
		if twin, found := byKey[keys[i]]; found {
			m.join(twin, i)
			m.exact[twin] = true
			m.exact[i] = true
		}
		byKey[keys[i]] = i
	}
	for _, match := range route.Overlapping(keys[:m.olds], keys[m.olds:]) {
		if m.overlaps(match) {
			m.join(match.Old, m.olds+match.New)
		}
	}
	for _, match := range route.Siblings(keys[:m.olds], keys[m.olds:]) {
		if m.areSiblings(match) {
			m.join(match.Old, m.olds+match.New)
		}
	}
	m.joinUnnamed(keys)
	return m.pairs()
}

func (m *matcher) find(i int) int {
	for m.leader[i] != i {
		m.leader[i], i = m.leader[m.leader[i]], m.leader[i]
	}
	return i
}

func (m *matcher) join(a, b int) {
	m.matched[a] = true
	m.matched[b] = true
	a = m.find(a)
	b = m.find(b)
	m.leader[max(a, b)] = min(a, b)
}

// overlaps judges two calls of which one has a word where the other has a parameter.
func (m *matcher) overlaps(match route.Match) bool {
	i := match.Old
	j := m.olds + match.New
	old := m.calls[i]
	current := m.calls[j]
	general := route.Key(route.Generalise(old.Route, current.Route))
	oldHasWord := general != route.Key(old.Route)
	newHasWord := general != route.Key(current.Route)
	if oldHasWord && m.exact[i] || newHasWord && m.exact[j] || slices.ContainsFunc(match.Words, route.IsKeyword) {
		return false
	}
	if old.lacksQuestions() && !newHasWord {
		return true // the very responses that it was recorded from may now be read so
	}
	was := schema.SignatureOf(old.answer())
	is := schema.SignatureOf(current.answer())
	couldBeNames := !slices.ContainsFunc(match.Words, func(word string) bool { return !route.CouldBeName(word) })
	return was.Alike(is) && (couldBeNames || infer.IsSingle(current.answer())) || couldBeNames && !m.exact[i] && !m.exact[j] && !was.Unlike(is)
}

// areSiblings judges two calls that differ in a word, which neither side knew for a name.
func (m *matcher) areSiblings(match route.Match) bool {
	i := match.Old
	j := m.olds + match.New
	old := m.calls[i]
	current := m.calls[j]
	return !m.matched[i] && !m.matched[j] && !slices.ContainsFunc(match.Words, route.IsKeyword) &&
		infer.IsSingle(old.answer()) && schema.SignatureOf(old.answer()).Alike(schema.SignatureOf(current.answer()))
}

// pairs merges each group's calls side by side, under the route that covers them all.
func (m *matcher) pairs() []callPair {
	covering := map[int]schema.Call{}
	for i, c := range slices.Backward(m.calls) {
		whole, started := covering[m.find(i)]
		if !started {
			whole = c.Call
		}
		whole.Route = route.Generalise(whole.Route, c.Route)
		covering[m.find(i)] = whole
	}
	var pairs []callPair
	index := map[int]int{}
	for i, c := range m.calls {
		leader := m.find(i)
		if leader == i {
			empty := func() *call { return &call{covering[i], map[schema.Status]*schema.Contract{}} }
			index[i] = len(pairs)
			pairs = append(pairs, callPair{empty(), empty()})
		}
		side := pairs[index[leader]].New
		if i < m.olds {
			side = pairs[index[leader]].Old
		}
		for _, contract := range c.Contracts() {
			renamed := *contract
			renamed.ID.Call = side.Call
			side.add(&renamed)
		}
	}
	return pairs
}

// joinUnnamed pairs an old GraphQL call that names no operation with the new ones at its URL that do.
func (m *matcher) joinUnnamed(keys []schema.Call) {
	isGraphQL := func(i int) bool { return m.calls[i].answer().Child(schema.Field("data")) != nil }
	unnamed := map[schema.Call]int{}
	for i, key := range keys {
		operation := key.Operation
		key.Operation = ""
		if m.matched[i] || !isGraphQL(i) {
			continue
		}
		if old, found := unnamed[key]; found && i >= m.olds {
			m.join(old, i)
		} else if i < m.olds && operation == "" {
			unnamed[key] = i
		}
	}
}
