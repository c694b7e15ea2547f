package main

import "github.com/drift/drift/internal/support/slacktest"

// slackServer is the Slack that a workspace's SLACK_WEBHOOK_URL leads to.
type slackServer struct{ *slacktest.Server }

func (w *workspace) serveSlack() *slackServer {
	server := slacktest.Serve(w.TB)
	w.setenv("SLACK_WEBHOOK_URL", server.Webhook)
	return &slackServer{server}
}

// got expects exactly one new message with all the parts, or none if there are no parts.
func (s *slackServer) got(w *workspace, parts ...string) string {
	w.Helper()
	return s.Expect(parts...)
}
