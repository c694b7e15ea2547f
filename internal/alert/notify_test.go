package alert

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/support/slacktest"
)

// expectUndelivered makes a run with news, and expects an error that has the cause and quotes no secret.
func (m *monitored) expectUndelivered(cause string) {
	m.Helper()
	said := m.notify(m.report(broken))
	if !strings.Contains(said, "not delivered") || !strings.Contains(said, cause) || strings.Contains(said, "canary") {
		m.Errorf("got the error %q, want one with %q", said, cause)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestNewsOutlivesAnOutageAndItsCause(t *testing.T) {
	m := monitor(t, sound)
	m.slack.Refusal.Store(http.StatusServiceUnavailable)
	m.check(1, broken)
	m.fail(2)
	stored, err := os.ReadFile(m.config.Memory)
	if err != nil || strings.Contains(string(stored), "401 ") || strings.Contains(string(stored), "canary") {
		t.Errorf("the memory is missing (%v), or quotes an error: %s", err, stored)
	}
	m.slack.Refusal.Store(0)
	m.check(2, sound)
	m.slack.Expect("$.a became null", "Seen by an earlier run", "1 probe failing", "1 probe recovered")
}

func TestAFailedDeliveryIsTriedAgain(t *testing.T) {
	m := monitor(t, sound)
	for _, status := range []int64{410, 429, 500} {
		m.slack.Refusal.Store(status)
		m.expectUndelivered(fmt.Sprint(status, " channel_is_archived"))
	}
	m.slack.Refusal.Store(0)
	m.check(1, broken)
	m.slack.Expect("$.a became null")
}

func TestOnlySlacksOKIsADelivery(t *testing.T) {
	m := monitor(t, sound)
	right := m.config.Slack
	for _, answer := range []string{"<html>canary</html>", "", "{}"} {
		page := serve(t, func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprint(rw, answer) })
		for _, wrong := range []config.Slack{{WebhookURL: page}, {Token: "t", Channel: "c", APIURL: page}} {
			m.config.Slack = wrong
			m.expectUndelivered("check the Slack URL")
		}
	}
	m.config.Slack = right
	m.check(1, broken)
	m.slack.Expect("$.a became null")
}

func TestBotToken(t *testing.T) {
	m := monitor(t, sound)
	m.config.Slack = config.Slack{Token: "xoxb-wrong-canary", Channel: slacktest.Channel, APIURL: m.slack.API}
	m.expectUndelivered("invalid_auth")
	m.config.Slack.Token = slacktest.Token
	m.check(1, broken)
	m.slack.Expect("$.a became null")
}

func TestSlackIsNotAskedAgainBeforeItSaid(t *testing.T) {
	t.Parallel()
	m := monitor(t, sound)
	var reopens atomic.Pointer[time.Time]
	m.config.Slack.WebhookURL = serve(t, func(rw http.ResponseWriter, _ *http.Request) {
		reopens.CompareAndSwap(nil, new(time.Now().Add(time.Second)))
		if time.Now().Before(*reopens.Load()) {
			rw.Header().Set("Retry-After", "1")
			rw.WriteHeader(http.StatusTooManyRequests)
			return
		}
		fmt.Fprint(rw, "ok")
	})
	if said := m.notify(m.report(broken)); said != "" || reopens.Load() == nil {
		t.Errorf("it was not delivered: %s", said)
	}
}

func TestLostMemoryCostsOneRepeat(t *testing.T) {
	m := monitor(t, sound)
	expectOneAlert := func() {
		t.Helper()
		m.check(2, broken)
		m.slack.Expect("$.a became null")
	}
	expectOneAlert()
	if err := os.Remove(m.config.Memory); err != nil {
		t.Fatal(err)
	}
	expectOneAlert()
	m.write(m.config.Memory, []byte(`{"format": 1, "find`))
	expectOneAlert()
}

func TestADraftChangesNothing(t *testing.T) {
	m := monitor(t, sound)
	if draft := Draft(m.config, m.report(sound), report.Options{}); draft != nil {
		t.Errorf("a quiet run drafts %q", draft.Text)
	}
	draft := Draft(m.config, m.report(broken), report.Options{})
	if got := draft.Preview()[0]; got != "drift: $.a became null (was always an integer)" {
		t.Errorf("got the title %q", got)
	}
	m.slack.Expect()
	m.check(1, broken)
	m.slack.Expect("$.a became null")
}
