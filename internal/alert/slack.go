package alert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/slack-go/slack"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic/fault"
)

const (
	deliveryTimeout = 15 * time.Second
	deliveryTries   = 3
	// longestRateLimit is how long one run waits for Slack in all.
	longestRateLimit = 2 * time.Minute
)

// errorCode matches Slack's own names for errors. Any other answer is not
// repeated, since a proxy's page may quote the webhook's URL.
var errorCode = lazy.Regexp(`^[a-z_]{2,50}$`)

// Ready reports what, if anything, keeps alerts from being sent.
func Ready(c *config.Config) error {
	hasBot := c.Slack.Token != "" && c.Slack.Channel != ""
	switch {
	case c.Slack.WebhookURL != "" || hasBot:
		return nil
	case c.SlackUnset != nil:
		return c.SlackUnset
	}
	return errors.New("alerts have nowhere to go; " +
		"set slack.webhook_url, or slack.token and slack.channel, or preview with --dry-run")
}

// deliver retries only a rate limit. After any other failure Slack may have
// the message already, and the next run tries again anyway.
func deliver(ctx context.Context, c *config.Config, m *Message) error {
	if err := Ready(c); err != nil {
		return err
	}
	answers := &answerKeeper{}
	client := &http.Client{
		Timeout: deliveryTimeout, Transport: answers,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	var last error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		last = post(ctx, client, c.Slack, m)
		switch {
		case answers.saidOK():
			return struct{}{}, nil
		case answers.status == http.StatusTooManyRequests:
			return struct{}{}, &backoff.RetryAfterError{Duration: answers.retryAfter}
		}
		return struct{}{}, backoff.Permanent(errors.New("refused")) // explain has the words
	}, backoff.WithMaxTries(deliveryTries), backoff.WithMaxElapsedTime(longestRateLimit))
	if err == nil {
		return nil
	}
	return fmt.Errorf("the Slack alert was not delivered: %s; the next run tries again", answers.explain(last))
}

func post(ctx context.Context, client *http.Client, settings config.Slack, m *Message) error {
	if settings.WebhookURL != "" {
		payload := &slack.WebhookMessage{Text: m.Text, Blocks: &m.Blocks}
		return slack.PostWebhookCustomHTTPContext(ctx, settings.WebhookURL, client, payload)
	}
	options := []slack.Option{slack.OptionHTTPClient(client)}
	if settings.APIURL != "" {
		options = append(options, slack.OptionAPIURL(strings.TrimSuffix(settings.APIURL, "/")+"/"))
	}
	_, _, err := slack.New(settings.Token, options...).PostMessageContext(ctx, settings.Channel,
		slack.MsgOptionText(m.Text, false), slack.MsgOptionBlocks(m.Blocks.BlockSet...), slack.MsgOptionDisableLinkUnfurl())
	return err
}

// answerKeeper keeps the last answer, since slack-go throws a refusal away and takes any 200 for success.
type answerKeeper struct {
	status     int
	body       []byte
	retryAfter time.Duration
}

func (a *answerKeeper) RoundTrip(req *http.Request) (*http.Response, error) {
	*a = answerKeeper{}
	req = req.Clone(req.Context())
	req.Close = true // one message a run needs no pool
	response, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	a.status = response.StatusCode
	a.retryAfter = fault.RetryAfter(response.Header, time.Second)
	a.body, _ = io.ReadAll(io.LimitReader(response.Body, int64(stream.MiB))) // whatever came will do
	response.Body = io.NopCloser(bytes.NewReader(a.body))
	return response, nil
}

// retryAfter reads seconds or a date. Without either, it is Slack's pace of one message a second.

// saidOK takes a webhook's "ok", and the Web API's {"ok": true}.
func (a *answerKeeper) saidOK() bool {
	if a.status != http.StatusOK {
		return false
	}
	if string(bytes.TrimSpace(a.body)) == "ok" {
		return true
	}
	var answer struct {
		OK bool `json:"ok"`
	}
	return stream.Unmarshal(a.body, &answer) == nil && answer.OK
}

// explain never uses the error's own text, which holds the webhook's URL.
func (a *answerKeeper) explain(err error) string {
	if refusal, ok := errors.AsType[slack.SlackErrorResponse](err); ok && errorCode().MatchString(refusal.Err) {
		return "Slack answered " + refusal.Err + ", so check slack.token and slack.channel"
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	body := bytes.TrimSpace(a.body)
	switch {
	case a.status == http.StatusOK:
		return "the answer was not Slack's `ok`, so check the Slack URL"
	case errorCode().Match(body):
		return fmt.Sprintf("Slack answered %d %s", a.status, body)
	case a.status != 0:
		return fmt.Sprintf("Slack answered %d", a.status)
	case isNetwork:
		return "the connection failed (" + network.Error() + ")"
	case errors.Is(err, context.DeadlineExceeded):
		return "it timed out"
	}
	return "there was no usable answer, so check the Slack URL"
}
