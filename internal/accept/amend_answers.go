package accept

import (
	"cmp"
	"maps"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/schema"
)

// amendObserved gives a draft of an inferred set the changes of some verdicts, and no other.
func amendObserved(draft, observed *schema.Set, verdicts []diff.Difference, how manner) {
	diff.MatchLoneTests(draft, observed)
	maps.Copy(draft.Tests, observed.Tests)
	verdicts = slices.Clone(verdicts)
	for i := range verdicts {
		v := &verdicts[i]
		v.OldContract = ownBaseline(draft, observed, *v)
		if stored := storedAs(draft, v.OldContract); isInTree(*v) {
			alignWith(stored, v.OldContract.Root, v.Path)
		}
	}
	// A new status starts from the old one's tree, so that must be amended first.
	for _, v := range verdicts {
		if isInTree(v) {
			for _, c := range storedAs(draft, v.OldContract) {
				amendTree(c.Root, v, how)
			}
		} else if v.Questions == nil {
			amendAnswer(draft, v)
		}
	}
	for _, v := range verdicts {
		if v.Questions != nil {
			addStatus(draft, v)
		}
	}
	for _, v := range verdicts {
		if v.Questions != nil {
			dropStatus(draft, observed, v)
		}
	}
}

// ownBaseline returns the old contract to amend. A new file that was judged by others like it gets a
// copy of theirs if they are still there, since its changes are not theirs.
func ownBaseline(draft, observed *schema.Set, v diff.Difference) *schema.Contract {
	isObserved := func(c *schema.Contract) bool { return observed.Contracts[c.ID] != nil }
	if v.Contract.IsEndpoint() || v.OldContract == nil || v.OldContract.ID == v.Contract || !slices.ContainsFunc(storedAs(draft, v.OldContract), isObserved) {
		return v.OldContract
	}
	own := v.OldContract.Clone()
	own.ID = v.Contract
	if draft.Contracts[own.ID] == nil {
		draft.Contracts[own.ID] = own.Clone()
	}
	return own
}

// isInTree reports whether a change is to a value, rather than to a whole answer.
func isInTree(c diff.Difference) bool {
	return c.Aspect != diff.AspectNextToken && (len(c.Path) > 0 || c.Old != nil && c.New != nil)
}

// storedAs returns the contracts of the draft that a compared one stands for. It may be nil.
func storedAs(draft *schema.Set, compared *schema.Contract) (stored []*schema.Contract) {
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

// alignWith reads the way to a path as the comparison did, which may have taken an object for a map, a union or a list.
func alignWith(stored []*schema.Contract, aligned *schema.Node, path schema.Path) {
	if len(stored) > 1 && slices.ContainsFunc(stored, func(c *schema.Contract) bool { return c.Root.At(path) != nil }) {
		return // they differ from their sum anyway
	}
	for _, c := range stored {
		for depth := range len(path) + 1 {
			own := c.Root.At(path[:depth])
			read := aligned.At(path[:depth])
			if own != nil && read != nil && (own.Facts != read.Facts || own.Support().Union != read.Support().Union || !slices.Equal(own.FieldNames(), read.FieldNames())) {
				*own = *read.Clone()
			}
		}
	}
}

func amendAnswer(draft *schema.Set, v diff.Difference) {
	stored := storedAs(draft, v.OldContract)
	switch {
	case v.Aspect == diff.AspectAdded && len(stored) == 0:
		draft.Contracts[v.Contract] = v.NewContract.Clone()
	case v.Aspect == diff.AspectBrokenBody && len(stored) == 0:
		stored = storedAs(draft, diff.FirstContract(v.Baseline))
	}
	for _, c := range stored {
		otherCodec := v.Aspect == diff.AspectBrokenBody && v.NewContract.Root != nil && v.NewContract.XML != v.WasXML && v.NewContract.Opaque&v.Bodies == 0
		switch {
		case v.Aspect == diff.AspectUnobserved:
			delete(draft.Contracts, c.ID)
		case v.Aspect == diff.AspectAdded || otherCodec:
			c.Root = v.NewContract.Root.Clone()
			c.XML = v.NewContract.XML
		case v.Aspect == diff.AspectBrokenBody:
			c.Opaque |= v.Bodies
		case v.Aspect == diff.AspectNextToken || v.Aspect == diff.AspectNextLink:
			c.Paged = true
		default:
			takeTrait(c, v.NewContract, v.Aspect)
		}
	}
}

// addStatus files a verdict's questions under the status that they now get.
func addStatus(draft *schema.Set, v diff.Difference) {
	id := v.OldContract.ID.Answered(v.Contract.Status)
	c := draft.Contracts[id]
	isAsked := len(cmp.Or(c, v.OldContract).Questions) > 0
	if c == nil {
		// Another success is held against the old one's body, whose changes are findings of their own.
		c = v.NewContract.Clone()
		if v.Aspect == diff.AspectSuccessChanged && v.OldContract.Root != nil {
			c = draft.Contracts[v.OldContract.ID].Clone()
		}
		c.ID = id
		c.Questions = nil
		c.Gaps = v.OldContract.Gaps
		draft.Contracts[id] = c
	}
	if isAsked {
		c.Questions = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(c.Questions, v.Questions)), schema.Question.Compare))
	}
}

// dropStatus takes a verdict's questions from the statuses that they no longer get.
func dropStatus(draft, observed *schema.Set, v diff.Difference) {
	olds := storedAs(draft, v.OldContract)
	for _, c := range draft.Contracts {
		if v.Aspect == diff.AspectNowFails && c.ID.Call == v.OldContract.ID.Call && c.ID.Status.Succeeded() {
			olds = append(olds, c)
		}
	}
	for _, c := range olds {
		now := observed.Contracts[v.Contract.Answered(c.ID.Status)]
		wasAsked := len(c.Questions) > 0
		c.Questions = slices.DeleteFunc(slices.Clone(c.Questions), func(q schema.Question) bool {
			return slices.Contains(v.Questions, q) && (now == nil || !slices.Contains(now.Questions, q))
		})
		switch {
		case len(c.Questions) > 0:
		case now == nil:
			delete(draft.Contracts, c.ID)
		case wasAsked:
			c.Questions = now.Questions // other questions get it now, and with none it would stand for any
		}
	}
}
