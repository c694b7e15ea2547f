package accept

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// sampledDraft is an inferred set that is being amended. It has its own trees.
type sampledDraft struct {
	*schema.Set
	observed *schema.Set
}

// amendSampled gives a draft of an inferred set some differences, and no other.
func amendSampled(set, observed *schema.Set, differences []diff.Difference, how strategy) {
	pairing.LoneTests(set, observed)
	maps.Copy(set.Tests, observed.Tests)
	draft := sampledDraft{Set: set, observed: observed}
	var shapes, statuses []diff.Difference
	for _, d := range differences {
		d.OldContract = draft.ownBaseline(d)
		if isInTree(d) {
			alignWith(draft.storedAs(d.OldContract), d.OldContract.Root, d.Path)
		}
		if d.Fact == diff.Status {
			statuses = append(statuses, d)
		} else {
			shapes = append(shapes, d)
		}
	}
	// A new status starts from the old one's tree, so that must be amended first.
	for _, d := range shapes {
		if !isInTree(d) {
			draft.amendAnswer(d)
			continue
		}
		for _, c := range draft.storedAs(d.OldContract) {
			amendHabits(c.Root, d)
			if d.Fact != diff.Habit {
				amendTree(c.Root, d, how)
			}
		}
	}
	for _, d := range statuses {
		draft.addStatus(d)
	}
	for _, d := range statuses {
		draft.dropStatus(d)
	}
}

// storedAs returns the draft's contracts that a compared one stands for, which are several if
// the comparison merged them. compared may be nil.
func (draft sampledDraft) storedAs(compared *schema.Contract) (stored []*schema.Contract) {
	if compared == nil {
		return nil
	}
	for _, id := range append([]schema.ID{compared.ID}, compared.Joined...) {
		if c := draft.Contracts[id]; c != nil {
			stored = append(stored, c)
		}
	}
	return stored
}

// ownBaseline returns the old contract to amend. A new file that was judged by others like it gets a
// copy of theirs if they are still there, since its changes are not theirs.
func (draft sampledDraft) ownBaseline(d diff.Difference) *schema.Contract {
	isJudgedByOthers := !d.Contract.IsEndpoint() && d.OldContract != nil && d.OldContract.ID != d.Contract
	isStillThere := func(c *schema.Contract) bool { return draft.observed.Contracts[c.ID] != nil }
	if !isJudgedByOthers || !slices.ContainsFunc(draft.storedAs(d.OldContract), isStillThere) {
		return d.OldContract
	}
	own := d.OldContract.Clone()
	own.ID = d.Contract
	if draft.Contracts[own.ID] == nil {
		draft.Contracts[own.ID] = own.Clone()
	}
	return own
}

// alignWith reads the way to a path as the comparison did, which may have taken an object for a map, a union or a list.
func alignWith(stored []*schema.Contract, compared *schema.Node, path schema.Path) {
	hasPath := func(c *schema.Contract) bool { return c.Root.At(path) != nil }
	if len(stored) > 1 && slices.ContainsFunc(stored, hasPath) {
		return // each of them differs from their sum anyway
	}
	for _, c := range stored {
		for depth := range len(path) + 1 {
			own := c.Root.At(path[:depth])
			read := compared.At(path[:depth])
			if own != nil && read != nil && !readAlike(own, read) {
				*own = *read.Clone()
			}
		}
	}
}

func readAlike(a, b *schema.Node) bool {
	return a.Facts == b.Facts && a.Support().Union == b.Support().Union && slices.Equal(a.FieldNames(), b.FieldNames())
}

// amendAnswer takes a difference in a whole answer, other than in its status.
func (draft sampledDraft) amendAnswer(d diff.Difference) {
	stored := draft.storedAs(d.OldContract)
	switch {
	case len(stored) > 0:
	case d.IsAddition():
		draft.Contracts[d.Contract] = d.NewContract.Clone()
	case d.Fact == diff.Body && len(d.Precedents) > 0:
		stored = draft.storedAs(d.Precedents[0])
	}
	for _, c := range stored {
		switch {
		case d.Fact == diff.Coverage:
			delete(draft.Contracts, c.ID)
		case d.IsAddition(), isOtherCodec(d):
			c.Root = d.NewContract.Root.Clone()
			c.XML = d.NewContract.XML
		case d.Fact == diff.Body:
			c.Opaque |= d.Bodies
		case d.Fact == diff.Paging:
			c.Paged = true
		default:
			takeTrait(c, d.NewContract, d.Fact)
		}
	}
}

// isOtherCodec reports whether the body is now sound XML in the place of JSON, or the reverse.
func isOtherCodec(d diff.Difference) bool {
	if d.Fact != diff.Body {
		return false
	}
	now := d.NewContract
	return now.Root != nil && now.XML != d.WasXML && now.Opaque&d.Bodies == 0
}

// addStatus files a difference's questions under the status that they now get.
func (draft sampledDraft) addStatus(d diff.Difference) {
	id := d.OldContract.ID.Answered(d.Contract.Status)
	c := draft.Contracts[id]
	// Where the questions are unknown they stay so, since these few would pass for all of them.
	knowsQuestions := len(d.OldContract.Questions) > 0
	if c == nil {
		c = draft.firstShape(d).Clone()
		c.ID = id
		c.Questions = nil
		c.Gaps = d.OldContract.Gaps
		draft.Contracts[id] = c
	} else {
		knowsQuestions = len(c.Questions) > 0
	}
	if knowsQuestions {
		c.Questions = slices.Concat(c.Questions, d.Questions)
		slices.SortFunc(c.Questions, schema.Question.Compare)
		c.Questions = slices.Compact(c.Questions)
	}
}

// firstShape returns the contract that a new status starts as. Another success is
// held against the old one's body, whose changes are findings of their own.
func (draft sampledDraft) firstShape(d diff.Difference) *schema.Contract {
	isOtherSuccess := d.Rule.ID == rules.SuccessChanged || d.Rule.ID == rules.EmptyAnswerChanged
	if isOtherSuccess && d.OldContract.Root != nil {
		return draft.Contracts[d.OldContract.ID]
	}
	return d.NewContract
}

// dropStatus takes a difference's questions from the statuses that they no longer get.
func (draft sampledDraft) dropStatus(d diff.Difference) {
	olds := draft.storedAs(d.OldContract)
	for _, c := range draft.Contracts {
		isSuccessOfCall := c.ID.Call == d.OldContract.ID.Call && c.ID.Status.Succeeded()
		if d.Rule.ID == rules.NowFails && isSuccessOfCall {
			olds = append(olds, c)
		}
	}
	for _, c := range olds {
		draft.dropQuestions(c, d)
	}
}

func (draft sampledDraft) dropQuestions(c *schema.Contract, d diff.Difference) {
	now := draft.observed.Contracts[d.Contract.Answered(c.ID.Status)]
	knewQuestions := len(c.Questions) > 0
	c.Questions = slices.DeleteFunc(slices.Clone(c.Questions), func(q schema.Question) bool {
		stillGetsIt := now != nil && slices.Contains(now.Questions, q)
		return slices.Contains(d.Questions, q) && !stillGetsIt
	})
	switch {
	case len(c.Questions) > 0:
	case now == nil:
		delete(draft.Contracts, c.ID)
	case knewQuestions:
		c.Questions = now.Questions // other questions get it now, and with none it would stand for any
	}
}
