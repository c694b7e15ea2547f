// Package slacktest is a stand-in for Slack on loopback. It takes webhooks and chat.postMessage, and gives the text
// of the messages. It fails the test for a message that is past Slack's limits, or that could ping or link.
package slacktest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"github.com/drift/drift/internal/support/lazy"
)

// Token and Channel are the only ones that the server takes.
const (
	Token   = "xoxb-test-canary"
	Channel = "0123"
)

// Server is one workspace with one channel.
type Server struct {
	Webhook, API string
	// Refusal is the status to answer with instead, if not 0.
	Refusal atomic.Int64
	// BeforeOK, if set, is called between taking a message and saying so.
	BeforeOK atomic.Pointer[func()]

	tb       testing.TB
	mutex    sync.Mutex
	messages []string
}

// Serve starts a server, which ends with the test.
func Serve(tb testing.TB) *Server {
	s := &Server{tb: tb}
	server := httptest.NewServer(http.HandlerFunc(s.handle))
	tb.Cleanup(server.Close)
	s.Webhook = server.URL + "/services/T0/B0/webhook-canary"
	s.API = server.URL + "/api"
	return s
}

// Take returns the messages that have come since it was last called.
func (s *Server) Take() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	messages := s.messages
	s.messages = nil
	return messages
}

// Expect takes exactly one new message with all the parts, or none if there are no parts.
func (s *Server) Expect(parts ...string) string {
	s.tb.Helper()
	messages := s.Take()
	if want := min(1, len(parts)); len(messages) != want {
		s.tb.Fatalf("Slack got %d messages, want %d: %q", len(messages), want, messages)
	}
	message := strings.Join(messages, "")
	for _, part := range parts {
		if !strings.Contains(message, part) {
			s.tb.Errorf("%q is missing from:\n%.4000s", part, message)
		}
	}
	return message
}

func (s *Server) handle(rw http.ResponseWriter, r *http.Request) {
	if status := int(s.Refusal.Load()); status != 0 {
		rw.Header().Set("Retry-After", "86400")
		http.Error(rw, "channel_is_archived", status)
		return
	}
	if r.URL.Path == "/api/chat.postMessage" {
		s.postMessage(rw, r)
		return
	}
	payload, err := io.ReadAll(r.Body)
	if err != nil {
		return // the sender was killed
	}
	s.accept(rw, payload, "ok")
}

func (s *Server) postMessage(rw http.ResponseWriter, r *http.Request) {
	rw.Header().Set("Content-Type", "application/json")
	token := r.FormValue("token") + strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if token != Token || r.FormValue("channel") != Channel {
		fmt.Fprint(rw, `{"ok":false,"error":"invalid_auth"}`)
		return
	}
	text, _ := json.Marshal(r.FormValue("text")) // a string cannot fail
	s.accept(rw, fmt.Appendf(nil, `{"text":%s,"blocks":%s}`, text, r.FormValue("blocks")), `{"ok":true}`)
}

func (s *Server) accept(rw http.ResponseWriter, payload []byte, ok string) {
	text, err := textOf(payload)
	if err != nil {
		s.tb.Errorf("Slack would refuse this message: %v", err)
		http.Error(rw, "invalid_blocks", http.StatusBadRequest)
		return
	}
	s.mutex.Lock()
	s.messages = append(s.messages, text)
	s.mutex.Unlock()
	if hook := s.BeforeOK.Load(); hook != nil {
		(*hook)()
	}
	fmt.Fprint(rw, ok)
}

// Slack's limits on a message. It does not document the last.
const (
	longestNotification = 4000
	mostBlocks          = 50
	longestMessage      = 11_000
)

var (
	longestBlock = map[string]int{"header": 150, "section": 3000}
	// controlSequence matches the mentions and links that Slack would act on.
	controlSequence = lazy.Regexp(`<[!@#]|<\w+:`)
)

func textOf(payload []byte) (string, error) {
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
	if err := json.Unmarshal(payload, &message); err != nil {
		return "", err
	}
	tooLarge := utf8.RuneCountInString(message.Text) > longestNotification || len(message.Blocks) > mostBlocks
	if message.Text == "" || tooLarge || controlSequence().MatchString(message.Text) {
		return "", fmt.Errorf("it has %d blocks and the text %q", len(message.Blocks), message.Text)
	}
	all := ""
	for _, block := range message.Blocks {
		text := block.Text
		if length := utf8.RuneCountInString(text.Text); length < 1 || length > longestBlock[block.Type] {
			return "", fmt.Errorf("a %s has %d characters", block.Type, length)
		}
		if text.Type == "mrkdwn" && (!text.Verbatim || controlSequence().MatchString(text.Text)) {
			return "", fmt.Errorf("this could ping or link: %s", text.Text)
		}
		all += text.Text + "\n"
	}
	if length := utf8.RuneCountInString(all); length > longestMessage {
		return "", fmt.Errorf("the blocks have %d characters in all", length)
	}
	return all, nil
}
