package diff

import (
	"slices"

	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// One question can stand for many requests, as when a test reads five objects. This file judges those by themselves.

// request is all the repeats of one request in one test.
type request struct {
	test   schema.TestID
	target schema.Digest
}

func requestOf(answer *schema.Answer) request {
	return request{test: answer.Test, target: answer.Target}
}

// successes has the requests of a call that succeeded, and counts them for each test. A snapshot has none.
type successes struct {
	requests map[request]bool
	inTest   map[schema.TestID]int
}

func successesOf(call *pairing.Call) successes {
	all := successes{requests: map[request]bool{}, inTest: map[schema.TestID]int{}}
	for _, contract := range call.Successes() {
		for _, reply := range contract.Replies {
			if r := requestOf(reply.At.Answer); !all.requests[r] {
				all.requests[r] = true
				all.inTest[r.test]++
			}
		}
	}
	return all
}

// answersByQuestion lists the distinct answers of a contract.
func answersByQuestion(contract *schema.Contract) map[schema.Question][]*schema.Answer {
	all := map[schema.Question][]*schema.Answer{}
	for _, reply := range contract.Replies {
		all[reply.At.Question] = append(all[reply.At.Question], reply.At.Answer)
	}
	for question, answers := range all {
		all[question] = collect.Distinct(answers)
	}
	return all
}

// failsSomeRequests takes the answers with one failing status to a question that also succeeds. It reports whether
// they are a change, and neither retries nor a step that the test added to see an error.
func (h statusHistory) failsSomeRequests(answers []*schema.Answer, status schema.Status) bool {
	isRetried := func(a *schema.Answer) bool { return h.newSuccesses.requests[requestOf(a)] }
	failing := slices.DeleteFunc(slices.Clone(answers), isRetried)
	if len(failing) == 0 || status == statusThrottled {
		return false
	}
	q := failing[0].Question
	usedToSucceed := func(a *schema.Answer) bool { return h.oldSuccesses.requests[requestOf(a)] }
	switch {
	case q.After == schema.Deleted || !succeeds(h.before[q]):
		return false
	case slices.ContainsFunc(failing, usedToSucceed):
		return true
	case failing[0].Writes || slices.Contains(h.before[q], status):
		return false
	case len(h.oldSuccesses.requests) > 0:
		// Ids differ from one recording to the next, but the test reads as many objects as before.
		return h.newSuccesses.inTest[q.Test] < h.oldSuccesses.inTest[q.Test]
	}
	return !status.IsNotFound() && (q.After == schema.Written || len(failing) > 1)
}

// redirectedTo returns the old contract whose answer some redirects all led to in the end, or nil.
func (h statusHistory) redirectedTo(answers []*schema.Answer) (old *schema.Contract) {
	for _, answer := range answers {
		end := answer.Redirect
		if end == nil || end.IsPage {
			return nil
		}
		old = h.call.Old.ByStatus[end.Status]
		if successes := h.call.Old.Successes(); old == nil && end.Status.Succeeded() && len(successes) > 0 {
			old = successes[0]
		}
		if old == nil {
			return nil
		}
		was := schema.SignatureOf(old.Root)
		if was.Unlike(end.Signature) || len(was) > 0 && len(end.Signature) == 0 {
			return nil
		}
	}
	return old
}
