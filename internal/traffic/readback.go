package traffic

import (
	"cmp"
	"maps"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// write is what one request sent, and the ids or names of the thing that it wrote.
type write struct {
	sent  *value
	names []string
	// earlier has the bare keys of the writes before it. Their values may have stayed, and are no defaults.
	earlier map[string]bool
	// lastRead is the latest answer that was held against it. Polling repeats one many times.
	lastRead     schema.Digest
	lastContract *schema.Contract
}

// newWrite takes the answer to a write, and the thing that it updates, if any.
// The API's own id names the thing best, and else what the request called it.
func (a answer) newWrite(about *thing) *write {
	w := &write{sent: parseValue([]byte(a.RequestBody))}
	if about != nil && about.write != nil {
		w.earlier = about.write.earlier
		if w.earlier == nil {
			w.earlier = map[string]bool{}
		}
		about.write.sent.addKeysTo(w.earlier)
	}
	given, role := a.body().names()
	w.names = given
	if sent, sentRole := w.sent.names(); role < naming.OwnName && sentRole >= role {
		w.names = sent
	}
	return w
}

// noteReadBack holds an answer against the latest write to the thing that it is about.
func (a answer) noteReadBack(w *write) {
	digest := schema.DigestOfBytes(a.Body)
	isRepeat := w.lastRead == digest && w.lastContract == a.contract
	if w.sent == nil || isRepeat || a.body() == nil {
		return
	}
	w.lastRead = digest
	w.lastContract = a.contract
	if sent, got, found := w.counterparts(a.body()); found {
		a.compare(w, sent.group, got.group, a.below(nil, got.keys...))
	}
}

// counterparts finds the thing inside the envelopes of the request and of an answer. It takes the two objects
// that have most keys in common. In a list, only the element that has the thing's name can be it.
func (w *write) counterparts(body *value) (sent, got candidate, found bool) {
	inRequest := candidates(w.sent, func(p place) bool { return !p.inList })
	inAnswer := candidates(body, func(p place) bool { return !p.inList || p.holds(w.names...) })
	most := 0
	for _, request := range inRequest {
		for _, answer := range inAnswer {
			score := 2 * sharedKeys(request.group.members(), answer.group.members())
			if score > 0 && answer.holds(w.names...) {
				score++
			}
			if score > most {
				most = score
				sent = request
				got = answer
			}
		}
	}
	return sent, got, most > 0
}

// candidate is an object that may be the thing.
type candidate struct {
	place
	group *group
}

func candidates(body *value, mayBe func(place) bool) (found []candidate) {
	const most = 12 // each of one body is held against each of the other
	for p := range body.places {
		if p.isObject && mayBe(p) {
			found = append(found, candidate{place: p, group: groupOf(p.value)})
		}
		if len(found) == most {
			break
		}
	}
	return found
}

func sharedKeys(sent, got map[string]*group) (shared int) {
	for key, member := range sent {
		if other := got[key]; other != nil {
			shared += 1 + sharedKeys(member.members(), other.members())
		}
	}
	return shared
}

// compare notes what became of the values that were sent at one place. got is nil if the answer lacks the place.
// Lists count as sets, so the API may reorder one or add to it.
func (a answer) compare(w *write, sent, got *group, keys *schema.Keys) {
	if texts := sent.texts(); len(texts) > 0 {
		returned := got.texts()
		maps.DeleteFunc(texts, func(text string, _ bool) bool { return returned[text] })
		kind := schema.ReadBack
		if len(texts) > 0 {
			kind = schema.NotReadBack
		}
		a.note(outcomeKey{write: w, kind: schema.ReadBack, keys: keys}, kind, keys)
	}
	sentMembers := sent.members()
	if sentMembers == nil {
		return
	}
	gotMembers := got.members()
	for key, member := range sentMembers {
		spelled := cmp.Or(gotMembers[key], member).key
		a.compare(w, member, gotMembers[key], a.below(keys, spelled))
	}
	for key, member := range gotMembers {
		isLeftOut := sentMembers[key] == nil && !w.earlier[key]
		isCleared := sentMembers[key] != nil && !sentMembers[key].isFilled()
		if (isLeftOut || isCleared) && member.isFilled() {
			below := a.below(keys, member.key)
			a.note(outcomeKey{write: w, kind: schema.ReturnedUnsent, keys: below}, schema.ReturnedUnsent, below)
		}
	}
}
