package naming

import (
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
)

// longestName is the longest text that an API's author would choose as a name.
const longestName = 100

var (
	email = lazy.Regexp(`[^@\s]@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}`)
	// annotation matches what OData and its like append to a key, which looks like an email address.
	annotation = lazy.Regexp(`(?i)@(?:odata|microsoft|redfish|message|search)\.`)
	// hostname wants three labels and a common ending, since dotted keys such as "spec.replicas" are names.
	hostname = lazy.Regexp(`^[a-z0-9][a-z0-9.-]*\.[a-z0-9-]+` +
		`\.(?:com|net|org|io|dev|cloud|local|internal|test)\.?$`)
	// region matches us-east-1, fr-par-2, eu-west-1a and europe-west4-b.
	region = lazy.Regexp(`^(?:[a-z]{2}(?:-[a-z]{3,10}){1,2}-\d[a-z]?|` +
		`[a-z]+-(?:north|south|east|west|central)[a-z]*\d{1,2}(?:-[a-z])?)$`)
	// capitalToken matches an access key's id, which has no word breaks.
	capitalToken = lazy.Regexp(`[A-Z][A-Z0-9]{19}`)
	// standardNumber matches the long numbers that field names do carry, as in sha256 or x509.
	standardNumber = lazy.Regexp(
		`(?i)(?:sha|rsa|aes|rfc|iso|ed|fips|ieee|x|p|secp|k8s|route|office|[hm])_?\d{3,5}`)
)

// IsData reports whether a key or URL segment is an id, address or token, and not a name that an API's author chose.
func IsData(text string) bool {
	if len(text) > longestName || HasFormat([]byte(text)) {
		return true
	}
	return isEmail(text) || LooksRandom(text) || LooksGenerated(text) ||
		hasCapitalToken(text) || isHostname(text) || isRegion(text)
}

// HasFormat reports whether text is a number, time, UUID or the like. It is the part of IsData that needs no copy.
func HasFormat(text []byte) bool { return len(text) > 0 && schema.Classify(text) != schema.TextCode }

// Each of these makes a cheap test first, which spares most keys the regular expression.

func isEmail(text string) bool {
	return strings.Contains(text, "@") && email().MatchString(text) && !annotation().MatchString(text)
}

func hasCapitalToken(text string) bool { return len(text) >= 20 && capitalToken().MatchString(text) }
func isHostname(text string) bool {
	return strings.Count(text, ".") > 1 && hostname().MatchString(text)
}
func isRegion(text string) bool { return strings.Contains(text, "-") && region().MatchString(text) }

// IsDataKey is IsData for the key of an object. It adds the keys that name a folder or a mount, quote a JSON value,
// or repeat another key.
func IsDataKey(key string) bool {
	// The managedFields of Kubernetes list every key of an object, a map's too, as f:KEY, k:… or v:….
	repeatsKey := len(key) > 2 && key[1] == ':' && strings.ContainsAny(key[:1], "fkvi")
	return repeatsKey || strings.HasSuffix(key, "/") || strings.Contains(key, `{"`) || IsData(key)
}
