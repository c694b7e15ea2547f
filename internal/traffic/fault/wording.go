package fault

import (
	"regexp"
	"strings"

	"github.com/drift/drift/internal/schema/naming"
)

// Many APIs report every error as a 400, or even a 200, and only its wording tells a passing fault from
// a request that they no longer take. The patterns match lower-case words with one space between.
const (
	credential = `(?:token|credentials?|signature|session|jwt|(?:api|access) ?key|client|grant)`
	rejected   = `(?:expired|invalid|revoked|bad|unrecognized|not match|mismatch)`
	// nearby allows for a few words, as in "token has expired".
	nearby = ` (?:\w+ ){0,5}`
)

var wordings = []struct {
	kind    Kind
	pattern *regexp.Regexp
}{
	{Throttled, regexp.MustCompile(`\b(?:throttl|rate ?limit|too many requests|slow down|` +
		`(?:rate|requests?|quota|throughput)(?: limit)? exceeded)`)},
	{Refused, regexp.MustCompile(`\b(?:unauth|not auth|auth\w* (?:fail|required|error)|(?:access|permission) denied|` +
		`forbidden|sign in|log ?in required|` +
		rejected + ` (?:\w+ )?` + credential + `\b|` + credential + nearby + rejected + `)`)},
	{Timeout, regexp.MustCompile(`\b(?:timed out|(?:request|gateway) timeout|deadline exceeded)`)},
	{Unavailable, regexp.MustCompile(`\b(?:(?:for|under|in|scheduled|undergoing) maintenance|maintenance mode|` +
		`(?:service|temporarily) unavailable|try again|internal (?:server )?error|overloaded)|^maintenance$`)},
}

// ofWording returns the fault that an error's code or message names.
func ofWording(text string) Kind {
	words := strings.Join(naming.Words(text), " ")
	for _, wording := range wordings {
		if wording.pattern.MatchString(words) {
			return wording.kind
		}
	}
	return None
}
