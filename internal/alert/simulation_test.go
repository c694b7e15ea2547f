package alert

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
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

// follow takes in one run and its messages.
func (c *channel) follow(t *testing.T, messages []string, what mishap) {
	t.Helper()
	confirmed := what != okLost
	// Word of dead runs goes out before the check.
	if len(messages) > 0 && strings.Contains(messages[0], "killed or interrupted") {
		c.hear(t, messages[0], confirmed)
		messages = messages[1:]
	}
	if what != killedChecking && what != apiDown {
		c.finishRun()
	}
	for _, message := range messages {
		c.hear(t, message, confirmed)
	}
}

// mishap is what goes wrong in one run.
type mishap string

const (
	noMishap       mishap = "none"
	killedChecking mishap = "killed while checking"
	okLost         mishap = "Slack's ok is lost"
	apiDown        mishap = "API down"
	slackDown      mishap = "Slack down"
)

// simulation holds the alerts about a few fields against their models.
type simulation struct {
	*monitored
	fields []*channel
}

func (s simulation) body() string {
	text := `{"id":1`
	for _, c := range s.fields {
		value := "1"
		if c.null {
			value = "null"
		}
		text += fmt.Sprintf(",%q:%s", c.field, value)
	}
	return text + "}"
}

func (s simulation) step(what mishap) {
	switch what {
	case killedChecking:
		s.die()
	case apiDown:
		s.fail(1)
	case okLost:
		s.slack.BeforeOK.Store(new(func() { panic(http.ErrAbortHandler) }))
		s.check(1, s.body())
		s.slack.BeforeOK.Store(nil)
	case slackDown:
		s.slack.Refusal.Store(http.StatusServiceUnavailable)
		s.check(1, s.body())
		s.slack.Refusal.Store(0)
	case noMishap:
		if said := s.notify(s.report(s.body())); said != "" {
			s.Fatal(said)
		}
	}
	messages := s.slack.Take()
	s.Logf("%s: %q", what, messages)
	for _, c := range s.fields {
		c.follow(s.T, messages, what)
		if what == noMishap && (c.owed || c.null && !c.believed) {
			s.Fatalf("Slack has not heard of $.%s", c.field)
		}
	}
}

// change makes a field null in one run of eight, and keeps it so in one of two.
func (s simulation) change(random *rand.Rand) {
	for _, c := range s.fields {
		odds := 1
		if c.null {
			odds = 4
		}
		c.null = random.IntN(8) < odds
	}
}

// mend makes every field whole, and expects Slack to hear of that in time.
func (s simulation) mend() {
	for _, c := range s.fields {
		c.null = false
	}
	s.step(noMishap)
	for _, c := range s.fields {
		for c.believed && c.quiet < longestQuiet {
			s.step(noMishap)
		}
		if c.believed {
			s.Errorf("$.%s never cleared", c.field)
		}
	}
}

func TestAlertsThroughSeededKillsAndOutages(t *testing.T) {
	const steps = 40
	mishaps := []mishap{noMishap, noMishap, noMishap, killedChecking, okLost, apiDown, slackDown, slackDown}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			s := simulation{fields: []*channel{{field: "a"}, {field: "b"}, {field: "c"}}}
			s.monitored = monitor(t, s.body())
			for range steps {
				s.change(random)
				s.step(mishaps[random.IntN(len(mishaps))])
			}
			s.mend()
		})
	}
}
