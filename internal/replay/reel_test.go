package replay_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/traffic"
)

// reelOf takes lines of "METHOD PATH [BODY] -> ANSWER".
func reelOf(lines ...string) *replay.Reel {
	var exchanges []*traffic.Exchange
	for _, line := range lines {
		asked, answer, _ := strings.Cut(line, " -> ")
		exchanges = append(exchanges, &traffic.Exchange{Request: requestOf(asked), Status: 200, Body: []byte(answer)})
	}
	return replay.NewReel(exchanges)
}

func requestOf(line string) traffic.Request {
	parts := append(strings.SplitN(line, " ", 3), "")
	return traffic.Request{Method: parts[0], URL: "https://api.test" + parts[1], RequestBody: parts[2]}
}

func TestATakeFindsACallsAnswers(t *testing.T) {
	reel := reelOf(
		`POST /vms {"name":"a","project":"7"} -> made 11`,
		`POST /vms {"name":"b","project":"7"} -> made 12`,
		`GET /vms/11 -> starting`,
		`POST /disks {} -> disk`,
		`GET /vms/11 -> running`,
		`PATCH /vms/11 {"name":"c"} -> renamed`,
		`GET /vms/11 -> new name`,
		`GET /vms?page=1 -> first`,
		`GET /vms?page=2 -> second`,
		`POST /vms {"name":"b","project":"7"} -> made 13`,
	)
	for name, c := range map[string]struct {
		cue         replay.Cue
		asks, wants []string
	}{
		"a poll gets its last answer at once": {
			asks:  []string{`POST /vms {"name":"a"}`, `GET /vms/11`, `GET /vms/11`},
			cue:   replay.Cue{Taken: map[int]bool{1: true}},
			wants: []string{"made 11", "running", "running"},
		},
		"or each in turn": {
			cue:  replay.Cue{Pace: replay.InOrder},
			asks: []string{`GET /vms/11`, `GET /vms/11`}, wants: []string{"starting", "running"},
		},
		"a read after a write gets what came after it": {
			asks: []string{`PATCH /vms/11 {"name":"c"}`, `GET /vms/11`}, wants: []string{"renamed", "new name"},
		},
		"two like writes differ by the resource's id": {
			cue:  replay.Cue{Names: []string{"north/13"}},
			asks: []string{`POST /vms {"name":"b"}`}, wants: []string{"made 13"},
		},
		"the query counts": {asks: []string{`GET /vms?page=1&key=x`}, wants: []string{"first"}},
		"what lies behind is better than none": {
			cue: replay.Cue{From: 8}, asks: []string{`GET /vms/11`}, wants: []string{"new name"},
		},
		"another endpoint has no answer": {asks: []string{`GET /zones`, `DELETE /vms/11`}, wants: []string{"", ""}},
	} {
		c.cue.To = len(reel.Exchanges())
		take := reel.Take(c.cue)
		var got []string
		for _, asked := range c.asks {
			got = append(got, string(cmp.Or(take.Answer(requestOf(asked)), &traffic.Exchange{}).Body))
		}
		if !slices.Equal(got, c.wants) {
			t.Errorf("%s: got %q, want %q", name, got, c.wants)
		}
	}
}
