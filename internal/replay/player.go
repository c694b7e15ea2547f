package replay

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/drift/drift/internal/traffic"
)

// Match says how like a recorded request another must be.
type Match uint8

const (
	// Exactly wants the same query and body, except at the script's volatile endpoints.
	Exactly Match = iota
	// Loosely takes any request to the same endpoint if none is exact, and logs that endpoint as volatile.
	// It is for an unchanged replay, where only a time or a nonce can make the arguments differ.
	Loosely
)

// Changes has the answer to give in the place of each of some recorded ones.
type Changes map[*traffic.Exchange]*traffic.Exchange

// Script is what a player answers with.
type Script struct {
	// Own has the exchanges of the call. Shared has those of all calls, since a provider
	// asks some things only once, in whichever call comes first.
	Own, Shared Tape
	Changes     Changes
	Match       Match
	// Volatile has the endpoints whose arguments differ from run to run.
	Volatile map[Endpoint]bool
}

// Log is what a player was asked.
type Log struct {
	// Served has the recorded exchanges that it answered from, changed or not.
	Served map[*traffic.Exchange]bool
	// Order has them as they were asked for.
	Order []*traffic.Exchange
	// Volatile has the endpoints at which it went by no arguments.
	Volatile map[Endpoint]bool
	// Unmatched is set if some request had not been recorded.
	Unmatched bool
	// FirstUnmatched is then the first such.
	FirstUnmatched *traffic.Request
}

// Player answers the requests of one call. It is safe for concurrent use.
type Player struct {
	script Script

	mutex sync.Mutex
	// asked is the player's place: how often each request has come.
	asked map[requestKey]int
	log   Log
}

// NewPlayer returns a player at the start of a script.
func NewPlayer(script Script) *Player {
	return &Player{script: script, asked: map[requestKey]int{}, log: newLog()}
}

func newLog() Log { return Log{Served: map[*traffic.Exchange]bool{}, Volatile: map[Endpoint]bool{}} }

// Log returns what has been asked so far.
func (p *Player) Log() Log {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	log := p.log
	log.Served = maps.Clone(log.Served)
	log.Order = slices.Clone(log.Order)
	log.Volatile = maps.Clone(log.Volatile)
	return log
}

// NextCall returns the log and starts another. The player keeps its place.
func (p *Player) NextCall() Log {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	log := p.log
	p.log = newLog()
	return log
}

// Answer returns nil for a request that was not recorded. One that was
// repeated gets each of its answers in turn, and then the last again.
func (p *Player) Answer(request traffic.Request) *traffic.Exchange {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	key, answers := p.match(keyOf(request))
	if len(answers) == 0 {
		p.log.Unmatched = true
		p.log.FirstUnmatched = cmp.Or(p.log.FirstUnmatched, &request)
		return nil
	}
	recorded := answers[min(p.asked[key], len(answers)-1)]
	p.asked[key]++
	p.log.Served[recorded] = true
	p.log.Order = append(p.log.Order, recorded)
	return cmp.Or(p.script.Changes[recorded], recorded)
}

// AnswerAfresh answers each of some requests with a recorded answer that has not been given yet.
// Unless all of them have one, it answers none.
func (p *Player) AnswerAfresh(requests []traffic.Request) bool {
	p.mutex.Lock()
	needed := map[requestKey]int{}
	hasAll := true
	for _, request := range requests {
		key := keyOf(request)
		needed[key]++
		hasAll = hasAll && p.asked[key]+needed[key] <= len(p.script.Own.byRequest[key])
	}
	p.mutex.Unlock()
	if hasAll {
		for _, request := range requests {
			p.Answer(request)
		}
	}
	return hasAll
}

// match returns a request's recorded answers, and the key under which to count its turns.
func (p *Player) match(key requestKey) (requestKey, []*traffic.Exchange) {
	tapes := []Tape{p.script.Own, p.script.Shared}
	for _, tape := range tapes {
		if answers := tape.byRequest[key]; answers != nil {
			return key, answers
		}
	}
	if p.script.Match == Exactly && !p.script.Volatile[key.Endpoint] {
		return key, nil
	}
	for _, tape := range tapes {
		if answers := tape.byEndpoint[key.Endpoint]; answers != nil {
			p.log.Volatile[key.Endpoint] = true
			return requestKey{Endpoint: key.Endpoint}, answers
		}
	}
	return key, nil
}
