package diff

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/schema"
)

const (
	statusBadRequest schema.Status = 400
	statusNotAllowed schema.Status = 405
	statusThrottled  schema.Status = 429
)

// outcome says how the status of a question changed.
type outcome uint8

// The outcomes, in the order in which they are reported.
const (
	unchanged outcome = iota
	nowFails
	someFail
	notFoundChanged
	nowFound
	successChanged
)

// statuses reports the questions whose status changed. Statuses are compared for each question
// by itself, since a test that asks for a deleted object gets 404 from a healthy API.
func (c *comparer) statuses(call pairing.CallPair) {
	if len(call.Old.ByStatus) == 0 {
		return
	}
	history := newStatusHistory(call)
	for _, contract := range call.New.Contracts() {
		if call.Old.LacksQuestions() && call.Old.ByStatus[contract.ID.Status] != nil {
			continue // the same questions may have got this status before
		}
		for _, d := range history.changesTo(contract) {
			c.current = pairing.Pair{Old: d.OldContract, New: contract}
			c.Compared++
			c.report(d.outOf(responsesTo(call.New, d.Questions)))
		}
	}
}

// statusHistory has what each question got from one call, on both sides.
type statusHistory struct {
	call                       pairing.CallPair
	before, after              pairing.Outcomes
	oldForms, newForms         map[schema.Question]formTally
	oldSuccesses, newSuccesses successes
}

func newStatusHistory(call pairing.CallPair) statusHistory {
	h := statusHistory{call: call, before: call.Old.Outcomes(), after: call.New.Outcomes()}
	h.oldForms = tallyForms(h.before)
	h.newForms = tallyForms(h.after)
	h.oldSuccesses = successesOf(call.Old)
	h.newSuccesses = successesOf(call.New)
	return h
}

// changesTo gives one difference for each way in which questions came to get a contract's status.
func (h statusHistory) changesTo(contract *schema.Contract) (differences []Difference) {
	byOutcome := map[outcome]*Difference{}
	answers := answersByQuestion(contract)
	for _, q := range contract.Questions {
		how, replaced := h.judge(q, answers[q], contract.ID.Status)
		if how == unchanged {
			continue
		}
		if byOutcome[how] == nil {
			byOutcome[how] = &Difference{Fact: Status, outcome: how}
			byOutcome[how].OldContract = h.call.Old.ByStatus[replaced]
		}
		byOutcome[how].Questions = append(byOutcome[how].Questions, q)
	}
	for _, how := range slices.Sorted(maps.Keys(byOutcome)) {
		differences = append(differences, *byOutcome[how])
	}
	return differences
}

// judge takes a question's answers with one status. It says what changed, and names the old status.
func (h statusHistory) judge(
	q schema.Question, answers []*schema.Answer, status schema.Status,
) (outcome, schema.Status) {
	was, is := h.statusesOf(q, status)
	how, replaced := outcomeOf(h.call, q, was, is, status)
	switch detour := h.redirectedTo(answers); {
	case detour != nil && how == nowFails && !detour.ID.Failed():
		return successChanged, replaced
	case detour != nil && slices.Contains(was, detour.ID.Status):
		return unchanged, 0
	case how == unchanged && isFailure(status) && h.failsSomeRequests(answers, status):
		success, _ := firstWhere(was, schema.Status.Succeeded)
		return someFail, success
	}
	return how, replaced
}

func isFailure(status schema.Status) bool { return status >= statusBadRequest || status.Redirects() }

// statusesOf returns what a question that now gets some status got before, and all that it gets now. If it was not
// asked before, the nearest thing that was stands in for it. If nothing can, was is empty.
func (h statusHistory) statusesOf(q schema.Question, status schema.Status) (was, is []schema.Status) {
	anyQuestion := schema.Question{}
	oldForm := h.oldForms[formOf(q)]
	newForm := h.newForms[formOf(q)]
	testNoLongerSucceeds := q.After != schema.Deleted && succeedsFor(h.before, q) && !succeedsFor(h.after, q)
	newToSeveralTests := oldForm.got[status] == 0 && min(oldForm.tests, newForm.got[status]) >= schema.SeveralTests
	switch {
	case h.before[q] != nil:
		return h.before[q], h.after[q]
	case h.before[anyQuestion] != nil:
		return h.before[anyQuestion], h.call.New.Statuses()
	case q.Test == "":
		return h.call.Old.Statuses(), h.after[q]
	case testNoLongerSucceeds:
		return slices.DeleteFunc(h.call.Old.Statuses(), isNoSuccess), h.after[q]
	case newToSeveralTests:
		return oldForm.statusesOfAtLeast(schema.SeveralTests), newForm.statusesOfAtLeast(1)
	}
	return nil, h.after[q]
}

// outcomeOf judges one of the statuses that a question now gets, and names the old status that it replaces.
func outcomeOf(
	call pairing.CallPair, q schema.Question, was, is []schema.Status, status schema.Status,
) (outcome, schema.Status) {
	success, didSucceed := firstWhere(was, schema.Status.Succeeded)
	notFound, wasNotFound := firstWhere(was, schema.Status.IsNotFound)
	isNew := !slices.Contains(was, status)
	switch {
	case didSucceed && isFailure(status) && !succeeds(is) && q.After != schema.Deleted:
		return nowFails, success
	case wasNotFound && isFailure(status) && isNew && status != statusThrottled && !slices.Contains(is, notFound):
		return notFoundChanged, notFound
	case wasNotFound && !slices.ContainsFunc(is, isNoSuccess):
		return nowFound, notFound
	case didSucceed && status.Succeeded() && isNew:
		// Another question already got this status, and this one still gets its old status too.
		isKnownVariation := call.Old.ByStatus[status] != nil && slices.Contains(is, success)
		if !isKnownVariation && !lostBody(call.Old.ByStatus[success], call.New.ByStatus[status]) {
			return successChanged, success
		}
	}
	return unchanged, 0
}

// lostBody reports whether the body went with the status, as from 200 to 204. That is a finding of its own.
func lostBody(old, current *schema.Contract) bool {
	return current.Root == nil && isBlank(current) && !isBlank(old)
}

func firstWhere(statuses []schema.Status, holds func(schema.Status) bool) (_ schema.Status, found bool) {
	if i := slices.IndexFunc(statuses, holds); i >= 0 {
		return statuses[i], true
	}
	return 0, false
}

func isNoSuccess(status schema.Status) bool { return !status.Succeeded() }

func succeeds(statuses []schema.Status) bool {
	return slices.ContainsFunc(statuses, schema.Status.Succeeded)
}

// succeedsFor reports whether the question's test got a success with its query, before any deletion.
func succeedsFor(outcomes pairing.Outcomes, q schema.Question) bool {
	untouched := schema.Question{Test: q.Test, Query: q.Query}
	written := schema.Question{Test: q.Test, Query: q.Query, After: schema.Written}
	return succeeds(outcomes[untouched]) || succeeds(outcomes[written])
}

// formOf returns a question without its test.
func formOf(q schema.Question) schema.Question {
	q.Test = ""
	return q
}

// formTally counts the tests that asked one form of question, and those of them that got each status.
type formTally struct {
	tests int
	got   map[schema.Status]int
}

func tallyForms(outcomes pairing.Outcomes) map[schema.Question]formTally {
	forms := map[schema.Question]formTally{}
	for question, statuses := range outcomes {
		tally, isKnown := forms[formOf(question)]
		if !isKnown {
			tally.got = map[schema.Status]int{}
		}
		tally.tests++
		for _, status := range statuses {
			tally.got[status]++
		}
		forms[formOf(question)] = tally
	}
	return forms
}

func (t formTally) statusesOfAtLeast(tests int) []schema.Status {
	statuses := slices.Sorted(maps.Keys(t.got))
	return slices.DeleteFunc(statuses, func(status schema.Status) bool { return t.got[status] < tests })
}

func responsesTo(call *pairing.Call, questions []schema.Question) (responses int) {
	for _, contract := range call.ByStatus {
		responses += contract.Responses().Where(answersOneOf(questions)).Values()
	}
	return responses
}

func answersOneOf(sorted []schema.Question) func(schema.Observation) bool {
	return func(o schema.Observation) bool {
		_, found := slices.BinarySearchFunc(sorted, o.At.Question, schema.Question.Compare)
		return found
	}
}
