package observe

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/drift/drift/internal/finding/ignore"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

// listener infers each exchange of a command as it passes. It keeps only those that may be passing faults,
// since what they mean depends on how the command goes on.
type listener struct {
	isWanted func(traffic.Request) bool
	snapshot fault.Snapshot

	mutex sync.Mutex
	// recorder is nil once the command has ended.
	recorder *traffic.Recorder
	// held has the latest fault of each request that has had no sound answer since.
	held  map[fault.RequestID]heldFault
	count int
	// err is the first exchange that could not be inferred.
	err error
}

// heldFault is a request that met a fault, got no answer, or was redirected for the first time.
type heldFault struct {
	traffic.Exchange
	kind fault.Kind
	// unanswered is why there is no answer.
	unanswered error
}

func newListener(recorder *traffic.Recorder, hosts []string, snapshot fault.Snapshot) *listener {
	held := map[fault.RequestID]heldFault{}
	return &listener{isWanted: hostFilter(hosts), recorder: recorder, snapshot: snapshot, held: held}
}

// hostFilter returns the test for a request to one of some hosts. With none, every request passes.
func hostFilter(hosts []string) func(traffic.Request) bool {
	var only []ignore.Pattern
	for _, host := range hosts {
		only = append(only, ignore.NewPattern(strings.ToLower(host)))
	}
	return func(request traffic.Request) bool {
		address, _ := url.Parse(request.URL) // it was printed from one
		host := strings.ToLower(address.Hostname())
		return len(only) == 0 || slices.ContainsFunc(only, func(p ignore.Pattern) bool { return p.Matches(host) })
	}
}

func (l *listener) saw(e traffic.Exchange) {
	if format.IsDescription(e.Body) {
		return
	}
	kind := l.snapshot.Unexpected(e)
	// A redirect may turn out to lead to a sign-in page.
	isNewRedirect := e.Status/100 == 3 && l.snapshot.Knows(e.Request) && l.snapshot.ContractOf(e) == nil
	l.note(heldFault{Exchange: e, kind: kind}, kind != fault.None || isNewRedirect)
}

func (l *listener) failed(request traffic.Request, err error) {
	l.note(heldFault{Exchange: traffic.Exchange{Request: request}, unanswered: err}, true)
}

func (l *listener) note(call heldFault, hold bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.recorder == nil || !l.isWanted(call.Request) {
		return
	}
	l.count++
	call.Number = l.count
	if hold {
		l.held[fault.IDOf(call.Request)] = call
		return
	}
	delete(l.held, fault.IDOf(call.Request))
	l.err = cmp.Or(l.err, l.recorder.Add(call.Exchange))
}

// end returns what was heard. commandErr is how the command ended.
func (l *listener) end(commandErr error) Observation {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var seen Observation
	if commandErr != nil {
		seen.Errors = append(seen.Errors, commandErr)
	}
	held := slices.SortedFunc(maps.Values(l.held), func(a, b heldFault) int { return a.Number - b.Number })
	sawPage := slices.ContainsFunc(held, func(f heldFault) bool { return f.kind == fault.Page })
	var lasting []heldFault
	for _, f := range held {
		switch {
		case f.unanswered != nil:
			lasting = append(lasting, f)
		case f.kind == fault.None && sawPage:
			f.kind = fault.Page
			lasting = append(lasting, f)
		case f.kind == fault.None, commandErr == nil && l.snapshot.MayBeUsual(f.Request, f.kind):
			l.err = cmp.Or(l.err, l.recorder.Add(f.Exchange))
		default:
			lasting = append(lasting, f)
		}
	}
	set := l.recorder.Set()
	l.recorder = nil
	if l.err != nil {
		seen.Errors = append(seen.Errors, l.err)
	}
	if len(set.Contracts) > 0 {
		seen.Sets = []*schema.Set{set}
	}
	l.report(&seen, lasting, set)
	return seen
}

// report names each kind of fault once. One that cost nothing is a note: a test may ask for a 403 of a
// call that others use, and a tool may look for updates.
func (l *listener) report(seen *Observation, lasting []heldFault, heard *schema.Set) {
	commandFailed := len(seen.Errors) > 0
	told := map[string]bool{}
	for _, f := range lasting {
		err := cmp.Or(f.unanswered, error(fault.Error{Kind: f.kind, Status: f.Status}))
		wasAskedFor := f.kind == fault.Refused && fault.Snapshot{Set: heard}.Knows(f.Request)
		isAside := f.unanswered != nil && len(heard.Contracts) > 0 && !l.snapshot.Knows(f.Request)
		isNote := !commandFailed && (wasAskedFor || isAside)
		key := fmt.Sprint(isNote, err)
		switch {
		case told[key]:
		case isNote:
			seen.Notices = append(seen.Notices, "a call was left out: "+err.Error())
		default:
			seen.Errors = append(seen.Errors, err)
		}
		told[key] = true
	}
}
