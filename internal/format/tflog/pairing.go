package tflog

import "github.com/drift/drift/internal/traffic"

// calls pairs responses with requests by a key that they share.
type calls struct {
	recorder *traffic.Recorder
	pending  map[string]pendingCall
	// unpaired counts the responses without a request, and unanswered the requests without a response.
	unpaired, unanswered int
}

// pendingCall is the requests that wait under one key: the latest, and how many there are.
type pendingCall struct {
	traffic.Request
	count int
	// ambiguous means that different calls wait under one key.
	ambiguous bool
}

// with adds a request to those that wait.
func (p pendingCall) with(request traffic.Request, recorder *traffic.Recorder) pendingCall {
	ambiguous := p.count > 0 && (p.ambiguous || !recorder.SameCall(request, p.Request))
	return pendingCall{Request: request, count: p.count + 1, ambiguous: ambiguous}
}

func (c *calls) ask(key string, request traffic.Request) {
	c.pending[key] = c.pending[key].with(request, c.recorder)
}

func (c *calls) answer(key string, response traffic.Exchange) error {
	waiting := c.pending[key]
	err := c.record(&waiting, response)
	c.pending[key] = waiting
	if waiting.count == 0 {
		delete(c.pending, key)
	}
	return err
}

// record takes one request off those that wait, and never guesses which.
func (c *calls) record(waiting *pendingCall, response traffic.Exchange) error {
	paired := waiting.count > 0 && !waiting.ambiguous && response.Status > 0
	waiting.count = max(0, waiting.count-1)
	if !paired {
		c.unpaired++
		return nil
	}
	response.Request = waiting.Request
	response.Unrecorded = response.Unrecorded || response.LacksItsBody()
	return c.recorder.Add(response)
}

// message is a request, or else a response without its request.
type message struct {
	traffic.Exchange
	isRequest bool
}

// sequence pairs messages that have nothing but their order. Two requests in
// a row are an overlap or a lost response, and only what follows tells which.
type sequence struct {
	calls *calls
	// held are the messages since every request last had its response.
	held     []message
	inFlight int
	// overlapped means that two held responses came in a row, which they never do in a serial log.
	overlapped bool
}

func (s *sequence) add(m message) error {
	if m.isRequest {
		s.inFlight++
	} else {
		s.inFlight = max(0, s.inFlight-1)
		followsResponse := len(s.held) > 0 && !s.held[len(s.held)-1].isRequest
		s.overlapped = s.overlapped || followsResponse
	}
	s.held = append(s.held, m)
	if s.inFlight > 0 {
		return nil
	}
	return s.flush()
}

func (s *sequence) flush() error {
	var waiting pendingCall
	for _, m := range s.held {
		switch {
		case !m.isRequest:
			if err := s.calls.record(&waiting, m.Exchange); err != nil {
				return err
			}
		case s.overlapped:
			waiting = waiting.with(m.Request, s.calls.recorder)
		default:
			waiting = pendingCall{Request: m.Request, count: 1}
		}
	}
	s.calls.unanswered += s.inFlight
	*s = sequence{calls: s.calls}
	return nil
}
