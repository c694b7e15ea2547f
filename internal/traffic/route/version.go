package route

import (
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// minorPart matches what follows the major version in v2.77.1.
var minorPart = lazy.Regexp(`[._]\d.*`)

func isVersion(segment string) bool {
	return version().MatchString(segment) || bareVersion().MatchString(segment)
}

// Series returns a template with only the major part of each version, so that /v2.77.1/vms and /v2.80.0/vms are equal.
func Series(template string) string {
	return withVersions(template, func(segment string) string { return minorPart().ReplaceAllString(segment, "") })
}

// Unversioned returns a template that is equal for all versions, such as /v1/vms and /v2beta1/vms.
func Unversioned(template string) string {
	return withVersions(template, func(string) string { return "{version}" })
}

func withVersions(template string, respell func(segment string) string) string {
	segments := Split(template)
	for i, segment := range segments {
		if isVersion(segment) {
			segments[i] = respell(segment)
		}
	}
	return "/" + strings.Join(segments, "/")
}
