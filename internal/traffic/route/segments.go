package route

import (
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/lazy"
)

var (
	// keywords follow a collection without naming one of its members.
	keywords = naming.NewWordList(`search list find query filter lookup me self my current default latest all any
		count total detail summary info status health config configuration schema metadata usage quota history
		create new update delete get set batch bulk import export validate verify check sync refresh action
		availability available active public private global admin api rest graphql rpc token auth login logout
		compatibility stream feed preview recent top type billing pricing`)
	// uncountable words end in s without naming a collection.
	uncountable = naming.NewWordList(`status settings stats statistics analytics metrics apis dns aws tls https
		access address kubernetes preferences ops devops options compute services actions`)
	// forges address a repository by two names, its owner's and its own.
	forges = naming.NewWordList(`repos repositories`)
	// places name the parameter that follows them.
	places = map[string]string{"zones": "{zone}", "regions": "{region}", "locations": "{location}"}

	// version matches v1, v2.1, v1alpha1 and 2024-01-01-preview.
	version = lazy.Regexp(`^(?i)(?:v\d{1,3}(?:[._]\d+)*(?:[a-z]+\d*){0,2}|` +
		`v?\d{4}-?\d\d-?\d\d(?:-?(?:preview|beta))|v\d{4}-?\d\d-?\d\d|beta|alpha)$`)
	// bareVersion matches 2, 2.1 and 2010-04-01, which are versions only at the start of a path.
	bareVersion = lazy.Regexp(`^(?:\d(?:\.\d+)?|\d{4}-\d\d(?:-\d\d)?)$`)
	// numbered matches a name with a serial number, such as web-1.
	numbered = lazy.Regexp(`[-_.]\d|^\d`)
	// suffix is a file extension or a custom verb, which belongs to the route.
	suffix    = lazy.Regexp(`(?:\.(?:json|xml|ya?ml|txt|csv)|:[a-z][A-Za-z]+)$`)
	parameter = lazy.Regexp(`\{[^{}/]*\}`)
)

// Split returns the segments of a path.
func Split(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

func cutSuffix(segment string) (base, ending string) {
	ending = suffix().FindString(segment)
	return strings.TrimSuffix(segment, ending), ending
}

// namesCollection reports whether a segment is a plural, such as "servers" and unlike "status".
func namesCollection(segment string) bool {
	return isPlural(segment) && !uncountable[strings.ToLower(segment)]
}

// CouldBeName reports whether a segment might name one member of a collection.
func CouldBeName(segment string) bool {
	return !isPlural(segment) && !IsKeyword(segment)
}

// IsKeyword reports whether a segment is one that an API's author would choose, and a user would not.
func IsKeyword(segment string) bool {
	return keywords.Covers(segment) || version().MatchString(segment)
}

func isPlural(segment string) bool {
	return strings.HasSuffix(segment, "s") && !strings.HasSuffix(segment, "ss") && !schema.IsParameter(segment)
}

// last returns the nth segment from the end, counted from 1, or "" if there are fewer.
func last(segments []string, n int) string {
	if len(segments) < n {
		return ""
	}
	return segments[len(segments)-n]
}

// parameterAfter names a parameter by its place alone, so that an id and a
// name in the same place give the same template.
func parameterAfter(prefix []string) string {
	if name := places[last(prefix, 1)]; name != "" {
		return name
	}
	return "{id}"
}

// Verb returns the custom verb that ends a segment, as in {topic}:publish, or is empty.
func Verb(segment string) string {
	_, ending := cutSuffix(segment)
	if strings.HasPrefix(ending, ":") {
		return ending
	}
	return ""
}

// FollowsWord reports whether the segment at position comes after one that could name a collection.
func FollowsWord(segments []string, position int) bool {
	previous := last(segments[:position], 1)
	return previous != "" && previous != "api" && !schema.IsParameter(previous) && !version().MatchString(previous)
}

// isGroup reports whether the segment at position names one of a server's APIs, as in /apis/networking.k8s.io/v1.
// It looks like a name, but each has answers of its own.
func isGroup(segments []string, position int) bool {
	isBeforeVersion := position+1 < len(segments) && version().MatchString(segments[position+1])
	return isBeforeVersion && last(segments[:position], 1) == "apis"
}
