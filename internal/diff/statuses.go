package diff

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

const (
	statusBadRequest schema.Status = 400
	statusNotFound   schema.Status = 404
	statusNotAllowed schema.Status = 405
	statusGone       schema.Status = 410
	statusThrottled  schema.Status = 429
)

// outcomes is the statuses that each question got from one call.
type Outcomes = outcomes

type outcomes map[schema.Question][]schema.Status

// outcomesOf files a contract that does not know its questions under the empty one, which stands for any.
func OutcomesOf(c *call) outcomes {
	all := outcomes{}
	for _, contract := range c.Contracts() {
		for _, question := range contract.Questions {
			all[question] = append(all[question], contract.ID.Status)
		}
		if len(contract.Questions) == 0 {
			all[schema.Question{}] = append(all[schema.Question{}], contract.ID.Status)
		}
	}
	return all
}

func Succeeds(statuses []schema.Status) bool {
	return slices.ContainsFunc(statuses, schema.Status.Succeeded)
}

func IsNotFound(status schema.Status) bool {
	return status == statusNotFound || status == statusGone
}

// succeedsFor reports whether a test got a success with a query, before any deletion.
func (o outcomes) succeedsFor(q schema.Question) bool {
	return Succeeds(o[schema.Question{Test: q.Test, Query: q.Query}]) || Succeeds(o[schema.Question{Test: q.Test, Query: q.Query, After: schema.Written}])
}

// poll counts the tests that asked one form of question, and those that got each status.
type poll struct {
	tests int
	got   map[schema.Status]int
}

func (o outcomes) polls() map[schema.Question]poll {
	polls := map[schema.Question]poll{}
	for question, statuses := range o {
		question.Test = ""
		p := polls[question]
		p.tests++
		if p.got == nil {
			p.got = map[schema.Status]int{}
		}
		for _, status := range statuses {
			p.got[status]++
		}
		polls[question] = p
	}
	return polls
}

// statuses lists those that at least the given number of tests got.
func (p poll) statuses(least int) []schema.Status {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.got)), func(status schema.Status) bool { return p.got[status] < least })
}

// statuses reports the questions whose outcome changed: in one test, or in all of several on each side.
func (c *comparer) statuses(p callPair) {
	if len(p.Old.statuses) == 0 {
		return
	}
	before := OutcomesOf(p.Old)
	after := OutcomesOf(p.New)
	oldPolls := before.polls()
	newPolls := after.polls()
	for _, contract := range p.New.Contracts() {
		if p.Old.lacksQuestions() && p.Old.statuses[contract.ID.Status] != nil {
			continue // it may have been the only outcome before, too
		}
		changes := map[Aspect]*Difference{}
		for _, q := range contract.Questions {
			form := schema.Question{Query: q.Query, After: q.After}
			was := before[q]
			is := after[q]
			switch {
			case was != nil:
			case before[schema.Question{}] != nil:
				was = before[schema.Question{}]
				is = AllOf(p.New)
			case q.Test == "":
				was = AllOf(p.Old)
			case q.After != schema.Deleted && before.succeedsFor(q) && !after.succeedsFor(q):
				was = slices.DeleteFunc(AllOf(p.Old), func(status schema.Status) bool { return !status.Succeeded() })
			case min(oldPolls[form].tests, newPolls[form].got[contract.ID.Status]) >= schema.SeveralTests && oldPolls[form].got[contract.ID.Status] == 0:
				was = oldPolls[form].statuses(schema.SeveralTests)
				is = newPolls[form].statuses(1)
			}
			aspect, from := outcomeChange(p, q, was, is, contract.ID.Status)
			if aspect == "" {
				continue
			}
			if changes[aspect] == nil {
				changes[aspect] = &Difference{Aspect: aspect, Change: finding.Change{OldContract: p.Old.statuses[from]}}
			}
			changes[aspect].Questions = append(changes[aspect].Questions, q)
		}
		for _, aspect := range []Aspect{nowFails, notFoundChanged, nowFound, successChanged} {
			if change := changes[aspect]; change != nil {
				c.current = pair{old: change.OldContract, new: contract}
				change.Chances = responsesTo(p.New, change.Questions)
				c.Compared++
				c.report(*change)
			}
		}
	}
}

func AllOf(c *call) (statuses []schema.Status) {
	for _, contract := range c.Contracts() {
		statuses = append(statuses, contract.ID.Status)
	}
	return statuses
}

func responsesTo(c *call, questions []schema.Question) (count int) {
	for _, contract := range c.statuses {
		count += contract.Responses().Where(answersOneOf(questions)).Values()
	}
	return count
}

func answersOneOf(sorted []schema.Question) func(schema.Observation) bool {
	return func(s schema.Observation) bool {
		_, found := slices.BinarySearchFunc(sorted, s.At.Question, schema.Question.Compare)
		return found
	}
}

// outcomeChange judges one status among those that a question now gets, and names the status that it replaces.
func outcomeChange(p callPair, q schema.Question, was, is []schema.Status, status schema.Status) (Aspect, schema.Status) {
	success := slices.IndexFunc(was, schema.Status.Succeeded)
	notFound := slices.IndexFunc(was, IsNotFound)
	failed := status >= statusBadRequest
	switch {
	case failed && success >= 0 && !Succeeds(is) && q.After != schema.Deleted:
		return nowFails, was[success]
	case notFound >= 0 && !slices.Contains(is, was[notFound]) && failed && !slices.Contains(was, status) && status != statusThrottled:
		return notFoundChanged, was[notFound]
	case notFound >= 0 && !slices.ContainsFunc(is, func(s schema.Status) bool { return !s.Succeeded() }):
		return nowFound, was[notFound]
	case status.Succeeded() && success >= 0 && !slices.Contains(was, status) && (p.Old.statuses[status] == nil || !slices.Contains(is, was[success])):
		// A body that went with the status is a finding of its own.
		if isBlank(p.New.statuses[status]) && !isBlank(p.Old.statuses[was[success]]) && p.New.statuses[status].Root == nil {
			break
		}
		return successChanged, was[success]
	}
	return "", 0
}

// isBlank reports whether a contract's bodies say nothing: there are none, or they are {}, null or "".
func isBlank(c *schema.Contract) bool {
	if c.Root == nil {
		return c.Opaque == schema.EmptyBody
	}
	root := c.Root
	return len(root.Fields) == 0 && root.Values == nil && root.Format == "" && !root.Types.Has(schema.Array|schema.Integer|schema.Number|schema.Bool)
}
