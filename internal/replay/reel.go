package replay

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// Reel is exchanges in their order, of which nothing says whose each is: a cassette, or all that a command has sent.
// A request need not be just like the recorded one, since a test may have other credentials and random names.
// It never changes, so many takes can share it.
type Reel struct {
	exchanges []*traffic.Exchange
	isWrite   []bool
	// byPath has the indexes of the exchanges at each endpoint, whatever its host. byNearPath has them under each
	// path that has one segment left out.
	byPath, byNearPath map[Endpoint][]int
}

// NewReel takes exchanges in the order in which they were sent.
func NewReel(exchanges []*traffic.Exchange) *Reel {
	r := &Reel{exchanges: exchanges, byPath: map[Endpoint][]int{}, byNearPath: map[Endpoint][]int{}}
	for i, e := range exchanges {
		r.isWrite = append(r.isWrite, !e.OnlyReads())
		at := pathEndpoint(e.Request)
		r.byPath[at] = append(r.byPath[at], i)
		for _, near := range nearPaths(at) {
			r.byNearPath[near] = append(r.byNearPath[near], i)
		}
	}
	return r
}

// Exchanges returns all that it has.
func (r *Reel) Exchanges() []*traffic.Exchange { return r.exchanges }

func pathEndpoint(r traffic.Request) Endpoint {
	return Endpoint{method: strings.ToUpper(r.Method), url: route.PathOf(r.URL), operation: r.Operation()}
}

// nearPaths leaves out each segment in turn that could be a name or an id.
func nearPaths(at Endpoint) []Endpoint {
	var near []Endpoint
	segments := strings.Split(at.url, "/")
	for i, segment := range segments {
		if strings.ContainsAny(segment, "0123456789") {
			other := at
			other.url = strings.Join(slices.Concat(segments[:i], []string{"*"}, segments[i+1:]), "/")
			near = append(near, other)
		}
	}
	return near
}

// Pace says which answer a read gets, where it was recorded several times.
type Pace uint8

// The paces, from the quickest to the most faithful. A provider that polls waits between its reads, so the first two
// give it the last answer at once.
const (
	// UpToRelatedWrite takes the last one before a write to the same object or its collection.
	UpToRelatedWrite Pace = iota
	// UpToAnyWrite takes the last one before any write.
	UpToAnyWrite
	// InOrder takes each in turn.
	InOrder
)

// Cue says where on a reel a call's exchanges lie.
type Cue struct {
	// From and To are indexes. What lies before From is used only for want of anything else.
	From, To int
	// Taken has the writes that other calls have made.
	Taken map[int]bool
	// Names are what the call's resource is known by, which tells apart the answers to two like requests.
	Names []string
	Pace  Pace
}

// NextWrite returns the index of the first write in a cue that no call has made, or its To.
func (r *Reel) NextWrite(cue Cue) int {
	for i := cue.From; i < cue.To; i++ {
		if r.isWrite[i] && !cue.Taken[i] {
			return i
		}
	}
	return cue.To
}

// Take answers the requests of one call from a reel. It is safe for concurrent use.
type Take struct {
	reel *Reel

	mutex sync.Mutex
	// cue's From moves on with each write. lastRead has the latest answer to each read.
	cue      Cue
	lastRead map[requestKey]int
	result   Taken
}

// Taken is what a take was asked.
type Taken struct {
	// Exchanges have the requests as they came, with their recorded answers.
	Exchanges []*traffic.Exchange
	// Writes are the indexes of those among them.
	Writes []int
	// Unmatched is the first request that had no answer, or nil.
	Unmatched *traffic.Request
}

// Take starts one.
func (r *Reel) Take(cue Cue) *Take { return &Take{reel: r, cue: cue, lastRead: map[requestKey]int{}} }

// Result returns what has been asked so far.
func (t *Take) Result() Taken {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.result
}

// Answer returns nil for a request that is like none on the reel.
func (t *Take) Answer(request traffic.Request) *traffic.Exchange {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	ahead, behind := t.candidates(request)
	var index int
	switch {
	case len(ahead)+len(behind) == 0:
		t.result.Unmatched = cmp.Or(t.result.Unmatched, &request)
		return nil
	case request.OnlyReads():
		index = t.chooseRead(request, ahead, behind)
		t.lastRead[keyOf(request)] = index
	default:
		index = t.chooseWrite(ahead, behind)
		t.result.Writes = append(t.result.Writes, index)
		t.cue.From = max(t.cue.From, index)
	}
	answer := *t.reel.exchanges[index]
	answer.Request = request
	t.result.Exchanges = append(t.result.Exchanges, &answer)
	return &answer
}

// candidates returns the indexes of the recorded requests that are most like one, after the cue's From and before.
func (t *Take) candidates(request traffic.Request) (ahead, behind []int) {
	const mostBehind = 100 // the reel of a whole suite may have the same request thousands of times
	at := pathEndpoint(request)
	indexes := t.reel.byPath[at]
	if len(indexes) == 0 {
		for _, near := range nearPaths(at) {
			indexes = collect.SortedUnion(indexes, t.reel.byNearPath[near])
		}
	}
	from, _ := slices.BinarySearch(indexes, t.cue.From)
	to, _ := slices.BinarySearch(indexes, t.cue.To)
	from = min(from, to)
	indexes = indexes[max(0, from-mostBehind):to]
	if !request.OnlyReads() {
		// Only a sign-in or a search is sent again, which others may have used up.
		if unused := slices.DeleteFunc(slices.Clone(indexes), t.isTaken); len(unused) > 0 {
			indexes = unused
		}
	}
	best := t.reel.mostLike(request, indexes)
	split, _ := slices.BinarySearch(best, t.cue.From)
	return best[split:], best[:split]
}

func (t *Take) isTaken(index int) bool {
	return t.cue.Taken[index] || slices.Contains(t.result.Writes, index)
}

func (t *Take) chooseWrite(ahead, behind []int) int {
	slices.Reverse(behind)
	nearestFirst := slices.Concat(ahead, behind)
	for _, index := range nearestFirst {
		if t.reel.exchanges[index].Mentions(t.cue.Names) {
			return index
		}
	}
	return nearestFirst[0]
}

func (t *Take) chooseRead(request traffic.Request, ahead, behind []int) int {
	last, isRepeated := t.lastRead[keyOf(request)]
	if isRepeated {
		ahead = slices.DeleteFunc(ahead, func(index int) bool { return index <= last })
	}
	end := t.endOfRound(request, t.cue.From)
	switch {
	case len(ahead) == 0 && isRepeated:
		return last
	case len(ahead) == 0:
		return behind[len(behind)-1]
	case t.cue.Pace == InOrder:
		return ahead[0]
	case ahead[0] > end && isRepeated && !t.isRepeatedAgain(request):
		return last // a read follows a poll, and the next answer is that of a later call
	}
	end = t.endOfRound(request, ahead[0])
	split, _ := slices.BinarySearch(ahead, end)
	return ahead[split-1]
}

// isRepeatedAgain reports whether a provider keeps asking, and so is waiting for an answer that comes later.
func (t *Take) isRepeatedAgain(request traffic.Request) bool {
	const patience = 3
	count := 0
	for _, e := range slices.Backward(t.result.Exchanges) {
		if keyOf(e.Request) != keyOf(request) {
			break
		}
		count++
	}
	return count >= patience
}

// endOfRound returns the index of the first write from some place on that could change the answer to a read.
func (t *Take) endOfRound(read traffic.Request, from int) int {
	for i := from; i < t.cue.To; i++ {
		isOthers := t.reel.isWrite[i] && !t.isTaken(i)
		if isOthers && (t.cue.Pace != UpToRelatedWrite || areRelated(read, t.reel.exchanges[i].Request)) {
			return i
		}
	}
	return t.cue.To
}

// areRelated reports whether one path lies within the other.
func areRelated(read, write traffic.Request) bool {
	a := strings.TrimSuffix(route.PathOf(read.URL), "/") + "/"
	b := strings.TrimSuffix(route.PathOf(write.URL), "/") + "/"
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// mostLike keeps the indexes of the requests that have the largest share of their words in common with one.
func (r *Reel) mostLike(request traffic.Request, indexes []int) []int {
	own := wordsOf(request)
	best := -1.0
	var kept []int
	for _, index := range indexes {
		other := wordsOf(r.exchanges[index].Request)
		all := len(collect.SortedUnion(own, other))
		share := float64(len(own)+len(other)-all) / float64(all)
		if share > best {
			best = share
			kept = nil
		}
		if share == best {
			kept = append(kept, index)
		}
	}
	return kept
}

// wordsOf returns the parts of a request's URL, the pairs of its query, and the members of its body.
func wordsOf(r traffic.Request) []string {
	isSeparator := func(c rune) bool { return strings.ContainsRune("/?&,{}[]<>\n", c) }
	body := strings.Join(strings.Fields(r.RequestBody), "")
	return collect.SortedUnion(strings.FieldsFunc(r.URL+"?"+body, isSeparator))
}
