package trial

import (
	"sync"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
)

// isolator makes the answers on which one finding is tried by itself.
//
// A live answer may show several changes at once, and a panic on the first would hide the rest. So every
// trial starts from the repaired answer, which has all of them taken out. One of the recording's own findings
// is tried by leaving just its change in, and one from another probe by putting its change in.
type isolator struct {
	contracts *contractIndex
	own       []*finding.Finding
	repairs   map[*traffic.Exchange]*repair
}

// repair is one live answer, parsed once, with the edits that take each change out of it.
type repair struct {
	answer mutate.Answer
	undos  []undo
	// repaired is the answer after all of them, and parsed has it parsed at the first need.
	repaired *traffic.Exchange
	parsed   func() (mutate.Answer, bool)
}

// undo takes out one of a finding's changes, which has the given index among them.
type undo struct {
	finding *finding.Finding
	change  int
	edit    mutate.Edit
}

// repairOf returns nil for an exchange that has no contract, or whose body is neither JSON nor XML.
func (s *isolator) repairOf(e *traffic.Exchange) *repair {
	if known, done := s.repairs[e]; done {
		return known
	}
	s.repairs[e] = nil
	if s.contracts.of(e) == nil {
		return nil
	}
	answer, ok := mutate.Parse(e)
	if !ok {
		return nil
	}
	r := &repair{answer: answer}
	for _, f := range s.own {
		for i, change := range f.Changes {
			if !s.contracts.isOf(change.Contract, e) {
				continue
			}
			if edit := mutate.TakeOut(answer, f.Event, change); !edit.ChangesNothing() {
				r.undos = append(r.undos, undo{finding: f, change: i, edit: edit})
			}
		}
	}
	r.repaired = r.leavingIn(nil)
	r.parsed = sync.OnceValues(func() (mutate.Answer, bool) { return mutate.Parse(r.repaired) })
	s.repairs[e] = r
	return r
}

// leavingIn returns the answer with every change taken out but those of one finding, which may be nil.
func (r *repair) leavingIn(f *finding.Finding) *traffic.Exchange {
	var edits []mutate.Edit
	for _, u := range r.undos {
		if u.finding != f {
			edits = append(edits, u.edit)
		}
	}
	return r.answer.With(edits...)
}

// repaired returns the repaired answer of each exchange that shows a change.
func (s *isolator) repaired(exchanges []*traffic.Exchange) replay.Changes {
	changes := replay.Changes{}
	for _, e := range exchanges {
		if r := s.repairOf(e); r != nil && len(r.undos) > 0 {
			changes[e] = r.repaired
		}
	}
	return changes
}

// isolated is one finding in the answer to one request.
type isolated struct {
	// reached has the indexes of the finding's changes that the answer has a place for.
	reached []int
	// answer makes it only when it is needed, since an answer can be megabytes.
	answer func() *traffic.Exchange
	// marked makes the repaired answer with a marker in each of the places that is blank. It gives nil if none is.
	marked func() *traffic.Exchange
}

// leaveIn isolates one of the recording's own findings.
func (s *isolator) leaveIn(f *finding.Finding, e *traffic.Exchange) isolated {
	r := s.repairOf(e)
	if r == nil {
		return isolated{}
	}
	result := isolated{answer: func() *traffic.Exchange { return r.leavingIn(f) }}
	for _, u := range r.undos {
		if u.finding == f {
			result.reached = append(result.reached, u.change)
		}
	}
	result.marked = r.marker(f, result.reached, s.contracts.of(e))
	return result
}

// putIn isolates a finding of another probe.
func (s *isolator) putIn(f *finding.Finding, e *traffic.Exchange) isolated {
	return s.putInWith(f, e, func(a mutate.Answer, change finding.Change, own *schema.Contract) mutate.Edit {
		if !Covers(change.Contract, f.Kind, s.contracts.endpointOf(e)) {
			return mutate.Edit{}
		}
		return mutate.PutIn(a, f.Event, change, own.Root)
	})
}

// putInSameObject is putIn for the answer of a related endpoint, such as that of the object's create.
func (s *isolator) putInSameObject(f *finding.Finding, e *traffic.Exchange) isolated {
	result := s.putInWith(f, e, func(a mutate.Answer, change finding.Change, own *schema.Contract) mutate.Edit {
		if !MayShareObjects(change.Contract, own.ID) {
			return mutate.Edit{}
		}
		return mutate.PutInSameObject(a, f.Event, change)
	})
	result.marked = func() *traffic.Exchange { return nil }
	return result
}

func (s *isolator) putInWith(
	f *finding.Finding, e *traffic.Exchange, editOf func(mutate.Answer, finding.Change, *schema.Contract) mutate.Edit,
) isolated {
	r := s.repairOf(e)
	contract := s.contracts.of(e)
	if r == nil || contract == nil {
		return isolated{}
	}
	repaired, ok := r.parsed()
	if !ok {
		return isolated{}
	}
	var result isolated
	var edits []mutate.Edit
	for i, change := range f.Changes {
		if edit := editOf(repaired, change, contract); !edit.ChangesNothing() {
			edits = append(edits, edit)
			result.reached = append(result.reached, i)
		}
	}
	result.answer = func() *traffic.Exchange { return repaired.With(edits...) }
	result.marked = r.marker(f, result.reached, contract)
	return result
}

// marker returns the marked of an isolated finding, given the indexes of the changes that the answer has a place for.
func (r *repair) marker(f *finding.Finding, reached []int, contract *schema.Contract) func() *traffic.Exchange {
	return func() *traffic.Exchange {
		repaired, ok := r.parsed()
		if !ok {
			return nil
		}
		var edits []mutate.Edit
		for _, i := range reached {
			if edit := mutate.MarkBlanks(repaired, f.Changes[i].Path, contract.Root); !edit.ChangesNothing() {
				edits = append(edits, edit)
			}
		}
		if len(edits) == 0 {
			return nil
		}
		return repaired.With(edits...)
	}
}
