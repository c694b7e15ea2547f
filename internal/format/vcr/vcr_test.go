package vcr_test

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/formattest"
)

func cassette(response string) string {
	return "version: 2\ninteractions:\n- request:\n    method: GET\n    url: https://api.test/vms\n" +
		"  response:\n    code: 200\n    " + response + "\n"
}

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"a single-quoted body": {
			Document: cassette(`body: '{"a":«1¦null»,"note":"it''s"}'`),
			Want:     "became-null $.a",
		},
		"another style": {
			Document: cassette(`body: «'{"a":1}'¦"{\"a\":1}"»`),
		},
		"an anchor under a key that is dropped": {
			Document: cassette(`saved: &body '{"a":«1¦null»}'` + "\n    body: *body"),
			Want:     "became-null $.a",
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		strings.Replace(cassette("body: x"), "2", "3", 1): "has format 3",

		strings.Replace(cassette("body: canary"), "code", "status", 1): "interaction 1 lacks",
	})
}
