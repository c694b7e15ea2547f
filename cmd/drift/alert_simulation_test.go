package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// channel is a model of what the people in Slack may expect about one field.
// It knows nothing of how drift remembers.
type channel struct {
	field string
	// null is the API's state, and quiet counts the finished runs that have since seen the field whole.
	null  bool
	quiet int
	// believed is Slack's last word. owed means that a run saw the null while Slack believed otherwise.
	believed, owed bool
	// seen means that a run has seen the null since Slack last confirmed a message with it.
	seen bool
	// unconfirmed means that Slack's last word came in a message whose ok drift never read.
	unconfirmed bool
	// lapsed means that the null has stayed away long enough to clear since it was last told.
	lapsed bool
}

func (c *channel) finishRun() {
	c.quiet++
	if c.null {
		c.quiet = 0
		c.seen = true
		c.owed = c.owed || !c.believed
	}
	c.lapsed = c.lapsed || c.quiet >= runsToClear
}

func (c *channel) hear(t *testing.T, message string, confirmed bool) {
	t.Helper()
	news, ends, _ := strings.Cut(message, "*Cleared*")
	alerted := strings.Contains(news, "$."+c.field)
	cleared := strings.Contains(ends, "$."+c.field)
	switch {
	case alerted && !c.seen:
		t.Fatalf("an alert that no run gave cause for:\n%s", message)
	case alerted && c.believed && !c.unconfirmed && !c.lapsed:
		t.Fatalf("told twice:\n%s", message)
	case cleared && c.quiet < runsToClear:
		t.Fatalf("cleared after %d runs without it:\n%s", c.quiet, message)
	case cleared && !alerted && !c.believed && !c.unconfirmed:
		t.Fatalf("cleared, but not open:\n%s", message)
	}
	if alerted || cleared {
		c.believed = !cleared
		c.unconfirmed = !confirmed
	}
	if alerted {
		c.owed = false
		c.seen = !confirmed
		c.lapsed = false
	}
}

// follow takes in one run: whether it saw the API's answer, its messages, and whether it read Slack's ok.
func (c *channel) follow(t *testing.T, messages []string, looked, confirmed bool) {
	t.Helper()
	// Word of dead runs goes out before the check, so a kill there ends the run unseen.
	if len(messages) > 0 && strings.Contains(messages[0], "killed or interrupted") {
		c.hear(t, messages[0], confirmed)
		messages = messages[1:]
		looked = looked && confirmed
	}
	if looked {
		c.finishRun()
	}
	for _, message := range messages {
		c.hear(t, message, confirmed)
	}
}

func TestAlertsThroughSeededKillsAndOutages(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { simulateAlerts(t, rand.New(rand.NewPCG(seed, 1))) })
	}
}

func simulateAlerts(t *testing.T, random *rand.Rand) {
	const steps, longestWait = 40, 30
	w := newWorkspace(t)
	slack := w.serveSlack()
	fields := []*channel{{field: "a"}, {field: "b"}, {field: "c"}}
	var body atomic.Pointer[string]
	var asked atomic.Pointer[func()]
	lay := func() {
		text := `{"id":1`
		for _, c := range fields {
			text += fmt.Sprintf(",%q:%s", c.field, map[bool]string{true: "null", false: "1"}[c.null])
		}
		body.Store(new(text + "}"))
	}
	w.configure("retries: 0\nprobes: [{name: vms, http: {url: %s}}]"+webhookSettings, w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		if hook := asked.Load(); hook != nil {
			(*hook)()
		}
		if text := body.Load(); text != nil {
			fmt.Fprint(rw, *text)
		} else {
			rw.WriteHeader(http.StatusBadGateway)
		}
	}))
	lay()
	w.drift(0, "record")

	check := []string{"check", "--notify"}
	step := func(mishap string) {
		lay()
		looked, confirmed := true, true
		switch mishap {
		case "killed while checking":
			looked = !w.killedAt(&asked, check...)
		case "killed before Slack's ok":
			confirmed = !w.killedAt(&slack.taken, check...)
		case "API down":
			body.Store(nil)
			looked = false
			w.drift(2, check...)
		case "Slack down":
			slack.refusal.Store(http.StatusServiceUnavailable)
			w.execute(w.command(check...))
			slack.refusal.Store(0)
		default:
			w.execute(w.command(check...)).hides("not delivered")
		}
		messages := slack.received.take()
		t.Logf("%s: %q", mishap, messages)
		for _, c := range fields {
			c.follow(t, messages, looked, confirmed)
			if mishap == "none" && (c.owed || c.null && !c.believed) {
				t.Fatalf("Slack has not heard of $.%s", c.field)
			}
		}
	}

	mishaps := []string{"none", "none", "none", "killed while checking", "killed before Slack's ok", "API down", "Slack down", "Slack down"}
	for range steps {
		for _, c := range fields {
			c.null = random.IntN(8) < map[bool]int{true: 4, false: 1}[c.null]
		}
		step(mishaps[random.IntN(len(mishaps))])
	}
	for _, c := range fields {
		c.null = false
	}
	step("none")
	for _, c := range fields {
		for c.believed && c.quiet < longestWait {
			step("none")
		}
		equal(t, c.believed, false)
	}
}
