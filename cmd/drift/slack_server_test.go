package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

// slackServer takes webhooks and chat.postMessage, and refuses whatever is
// past Slack's limits.
type slackServer struct {
	url      string
	received requestLog
	// refusal is the status to answer with instead, if not 0.
	refusal atomic.Int64
	// taken, if set, is called between taking a message and saying so.
	taken atomic.Pointer[func()]
}

const slackToken = "xoxb-test-canary"

func (w *workspace) serveSlack() *slackServer {
	s := &slackServer{}
	s.url = w.serve(func(rw http.ResponseWriter, r *http.Request) {
		if status := int(s.refusal.Load()); status != 0 {
			rw.Header().Set("Retry-After", "86400")
			http.Error(rw, "channel_is_archived", status)
			return
		}
		payload, ok := "", "ok"
		if r.URL.Path == "/api/chat.postMessage" {
			rw.Header().Set("Content-Type", "application/json")
			if r.FormValue("token")+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") != slackToken || r.FormValue("channel") != "0123" {
				fmt.Fprint(rw, `{"ok":false,"error":"invalid_auth"}`)
				return
			}
			payload = fmt.Sprintf(`{"text":%s,"blocks":%s}`, quote(r.FormValue("text")), r.FormValue("blocks"))
			ok = `{"ok":true}`
		} else if body, err := io.ReadAll(r.Body); err == nil {
			payload = string(body)
		} else {
			return // the sender was killed
		}
		text, err := slackText(payload)
		if err != nil {
			w.Errorf("Slack would refuse this message: %v", err)
			http.Error(rw, "invalid_blocks", http.StatusBadRequest)
			return
		}
		s.received.add(text)
		if taken := s.taken.Load(); taken != nil {
			(*taken)()
		}
		fmt.Fprint(rw, ok)
	})
	w.setenv("SLACK_WEBHOOK_URL", s.url+"/services/T0/B0/webhook-canary")
	return s
}

// controlSequence matches the mentions and links that Slack would act on.
var controlSequence = regexp.MustCompile(`<[!@#]|<\w+:`)

func slackText(payload string) (string, error) {
	var message struct {
		Text   string
		Blocks []struct {
			Type string
			Text struct {
				Type, Text string
				Verbatim   bool
			}
		}
	}
	if err := json.Unmarshal([]byte(payload), &message); err != nil {
		return "", err
	}
	if message.Text == "" || utf8.RuneCountInString(message.Text) > 4000 || len(message.Blocks) > 50 || controlSequence.MatchString(message.Text) {
		return "", fmt.Errorf("it has %d blocks and the text %q", len(message.Blocks), message.Text)
	}
	all := ""
	for _, block := range message.Blocks {
		text := block.Text
		if length := utf8.RuneCountInString(text.Text); length < 1 || length > map[string]int{"header": 150, "section": 3000}[block.Type] {
			return "", fmt.Errorf("a %s has %d characters", block.Type, length)
		}
		if text.Type == "mrkdwn" && (!text.Verbatim || controlSequence.MatchString(text.Text)) {
			return "", fmt.Errorf("this could ping or link: %s", text.Text)
		}
		all += text.Text + "\n"
	}
	if length := utf8.RuneCountInString(all); length > 11_000 {
		return "", fmt.Errorf("the blocks have %d characters in all", length)
	}
	return all, nil
}

// got expects exactly one new message with all the parts, or none if there are no parts.
func (s *slackServer) got(w *workspace, parts ...string) string {
	w.Helper()
	messages := s.received.take()
	if len(messages) != min(1, len(parts)) {
		w.Fatalf("Slack got %d messages, want %d: %q", len(messages), min(1, len(parts)), messages)
	}
	contains(w, strings.Join(messages, ""), parts...)
	return strings.Join(messages, "")
}
