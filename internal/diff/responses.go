package diff

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// answers is a pair of sampled contracts, with what it takes to judge a body that cannot be decoded.
type answers struct {
	pairing.Pair
	// oldSuccesses are the call's old contracts under any 2xx status, if the new contract is a success too.
	oldSuccesses []*schema.Contract
	// newSuccesses counts the call's new responses that succeeded.
	newSuccesses int
}

func (c *comparer) responses() {
	pairing.LoneTests(c.before, c.after)
	oldCalls, oldFiles := pairing.Split(c.before)
	newCalls, newFiles := pairing.Split(c.after)
	var all []answers
	for _, call := range pairing.Calls(oldCalls, newCalls) {
		c.statuses(call)
		all = append(all, answersOf(call)...)
	}
	for _, files := range pairing.Files(oldFiles, newFiles) {
		all = append(all, answers{Pair: files})
	}
	if len(oldFiles)+len(newFiles) > 0 {
		all = pairLastResort(all)
	}
	for _, p := range all {
		if p.Old != nil && !p.Old.ID.IsEndpoint() {
			p.oldSuccesses = []*schema.Contract{p.Old}
		}
		c.contract(p)
	}
}

// answersOf pairs a call's contracts by status. A success under a new status is held against the one that it replaced.
func answersOf(call pairing.CallPair) []answers {
	oldSuccesses := call.Old.Successes()
	var replaced *schema.Contract
	for _, old := range oldSuccesses {
		if old.Root != nil && call.New.ByStatus[old.ID.Status] == nil {
			replaced = old
		}
	}
	newSuccesses := 0
	for _, current := range call.New.Successes() {
		newSuccesses += current.Responses().Values()
	}

	var all []answers
	for _, current := range call.New.Contracts() {
		p := answers{Pair: pairing.Pair{Old: call.Old.ByStatus[current.ID.Status], New: current}}
		if !current.ID.Failed() {
			p.Old = cmp.Or(p.Old, replaced)
			p.oldSuccesses = oldSuccesses
			p.newSuccesses = newSuccesses
		}
		all = append(all, p)
	}
	for _, old := range call.Old.Contracts() {
		if !slices.ContainsFunc(all, func(p answers) bool { return p.Old == old }) {
			all = append(all, answers{Pair: pairing.Pair{Old: old}})
		}
	}
	return all
}

// pairLastResort pairs the only body of each side, if no name or likeness has paired anything.
// A user who compares one plain file with one recording means them to be the same thing.
func pairLastResort(all []answers) []answers {
	var olds, news []int
	for i, p := range all {
		switch {
		case p.Old != nil && p.New != nil:
			return all
		case cmp.Or(p.Old, p.New).Root == nil || p.ID().Failed():
		case p.New == nil:
			olds = append(olds, i)
		default:
			news = append(news, i)
		}
	}
	if len(olds) != 1 || len(news) != 1 {
		return all
	}
	all[news[0]].Old = all[olds[0]].Old
	return slices.Delete(all, olds[0], olds[0]+1)
}

// contract compares one pair of sampled contracts.
func (c *comparer) contract(p answers) {
	c.current = p.Pair
	c.noteMissed(p.Pair)
	if p.New == nil {
		c.report(at(Coverage, nil, p.Old.Root, nil))
		return
	}
	onlyEmptyList := p.New.NoItems && p.New.Root == nil && p.New.Opaque == 0
	if onlyEmptyList && p.Old != nil {
		c.Compared++
		c.report(at(Coverage, nil, p.Old.Root, nil))
		return
	}
	c.bodies(p)
	switch {
	case p.New.Root == nil:
	case p.Old == nil || p.Old.Root == nil:
		added := at(Presence, nil, nil, p.New.Root)
		added.Precedents = p.oldSuccesses
		c.report(added)
	case p.Old.XML == p.New.XML:
		c.trees(p.Pair)
	}
	if p.Old != nil {
		for _, fact := range differingTraits(p.Old.Traits, p.New.Traits) {
			c.report(Difference{Fact: fact})
		}
	}
}

func (c *comparer) trees(p pairing.Pair) {
	c.Compared++
	if c.before.Kind == c.after.Kind {
		infer.Align(p.Old, p.New)
	}
	saysNothing := p.ID().IsEndpoint() && isBlank(p.Old) && isBlank(p.New)
	if !saysNothing {
		c.sampled(place{old: p.Old.Root, new: p.New.Root})
	}
	c.paging(p)
	c.habits(p)
}

// noteMissed lists a known answer that the new side does not show in a form that can be compared.
func (c *comparer) noteMissed(p pairing.Pair) {
	if p.Old == nil || p.Old.Root == nil || isBlank(p.Old) {
		return
	}
	isSuccess := !p.Old.ID.Failed()
	isAbsent := p.New == nil
	isUnsaved := !isAbsent && p.New.Root == nil && p.New.Opaque&schema.UnrecordedBody != 0
	if isUnsaved || isAbsent && isSuccess && c.after.LacksAnswers {
		c.Unsaved = append(c.Unsaved, p.Old.ID)
	}
	if (isUnsaved || isAbsent) && isSuccess && c.before.Kind == schema.Responses {
		c.Missed = append(c.Missed, p.Old.ID)
	}
}

// expectedBodies is what a call's reader has been given so far.
type expectedBodies struct {
	json, xml bool
	opaque    schema.Bodies
}

func (c *comparer) expectedFrom(successes []*schema.Contract) (expected expectedBodies) {
	for _, old := range successes {
		expected.opaque |= old.Opaque
		hasContent := old.Root != nil && (!isBlank(old) || c.before.Kind.Declared())
		expected.json = expected.json || hasContent && !old.XML
		expected.xml = expected.xml || hasContent && old.XML
	}
	return expected
}

// bodies reports the responses that could not be decoded, or came in another codec. They are broken if
// the reader has so far been given something that it could decode, and otherwise only not inspected.
func (c *comparer) bodies(p answers) {
	expected := c.expectedFrom(p.oldSuccesses)
	seen := p.New.Opaque
	switch {
	case p.New.XML && expected.json && !expected.xml:
		seen |= schema.XMLBody
	case p.New.Root != nil && !p.New.XML && expected.xml && !expected.json:
		seen |= schema.TextBody
	}
	var broken schema.Bodies
	if expected.json || expected.xml {
		broken = seen &^ expected.opaque &^ schema.UnrecordedBody
	}
	for body := schema.EmptyBody; body <= broken; body <<= 1 {
		if broken&body != 0 {
			c.Compared++
			d := Difference{Fact: Body, Bodies: body, WasXML: !expected.json, Precedents: p.oldSuccesses}
			c.report(d.outOf(p.newSuccesses))
		}
	}
	if rest := seen &^ broken; rest != 0 {
		c.report(Difference{Fact: OpaqueBody, Bodies: rest, Precedents: p.oldSuccesses})
	}
}

// isBlank reports whether a contract's bodies say nothing: there are none, or they are {}, null or "".
func isBlank(c *schema.Contract) bool {
	root := c.Root
	if root == nil {
		return c.Opaque == schema.EmptyBody
	}
	hasContent := len(root.Fields) > 0 || root.Values != nil || root.Format != ""
	return !hasContent && !root.Types.Has(schema.Array|schema.Integer|schema.Number|schema.Bool)
}
