// Package urltext works on the strings from which code builds a request, as far as
// they are known without running it. `"/vms/" + id` is the text "/vms/" and a Hole.
// It assumes that a string with a slash and a word of its own is a route.
package urltext

import (
	"slices"
	"strings"
	"sync"

	"github.com/drift/drift/internal/support/lazy"
)

// Hole stands in a text for the parts that are only known at run time.
const Hole = "\x00"

const (
	// longest is the length past which a text is taken for prose or data, and becomes a hole.
	longest = 300
	// mostSpellings bounds what one concatenation gives, since each one multiplies them.
	mostSpellings = 8
)

var (
	// notARoute matches the other strings that have a slash: prose, regular expressions and media types.
	notARoute = lazy.Regexp(`[\s^|]|^(?:application|text|multipart)/`)
	// commonParts matches what any URL may have: a host, a query, parameters, a version and punctuation.
	commonParts = lazy.Regexp(`^\w+://[^/]*|\?.*|\{+[^}]*\}+|%\w|(?i:\b(?:api|rest|v\d\w*|json)\b)|[^a-zA-Z]`)
	// requestWord matches a method, or the name of an operation.
	requestWord = lazy.Regexp(`^[A-Z][A-Za-z0-9]+$`)
	formatVerb  = lazy.Regexp(`%[-+# \d.\[\]]*[a-zA-Z]`)
)

// routes remembers IsRoute, which is asked of the same few texts at every call.
var routes sync.Map

// IsRoute reports whether a text may be a URL, or a part of one, that tells requests apart.
// "/v2/droplets/%d" is one; "https://example.test/api/v2/" and "application/json" are not.
func IsRoute(text string) bool {
	if is, known := routes.Load(text); known {
		return is.(bool)
	}
	is := strings.Contains(text, "/") && !notARoute().MatchString(text) && commonParts().ReplaceAllString(text, "") != ""
	routes.Store(text, is)
	return is
}

// DescribesRequest reports whether a text may be a request's route, method or operation.
func DescribesRequest(text string) bool { return IsRoute(text) || requestWord().MatchString(text) }

// HasHole reports whether a part of a text is only known at run time.
func HasHole(text string) bool { return strings.Contains(text, Hole) }

// Show spells a text for a reader, with {} for each hole.
func Show(text string) string { return strings.ReplaceAll(text, Hole, "{}") }

// Concatenate returns each of the left texts followed by each of the right ones.
func Concatenate(lefts, rights []string) (joined []string) {
	for _, left := range lefts {
		for _, right := range rights {
			whole := strings.ReplaceAll(left+right, Hole+Hole, Hole)
			if len(whole) >= longest || len(joined) >= mostSpellings {
				whole = Hole
			}
			if !slices.Contains(joined, whole) {
				joined = append(joined, whole)
			}
		}
	}
	return joined
}

// Format returns what fmt.Sprintf may give, where each operand is any of several texts.
func Format(format string, operands [][]string) []string {
	pieces := formatVerb().Split(format, -1)
	whole := Concatenate([]string{""}, pieces[:1])
	for i, piece := range pieces[1:] {
		operand := []string{Hole}
		if i < len(operands) {
			operand = operands[i]
		}
		whole = Concatenate(Concatenate(whole, operand), []string{piece})
	}
	return whole
}

// JoinPath returns what path.Join may give, with a slash before each segment.
func JoinPath(segments [][]string) []string {
	joined := []string{""}
	for _, segment := range segments {
		joined = Concatenate(Concatenate(joined, []string{"/"}), segment)
	}
	return joined
}
