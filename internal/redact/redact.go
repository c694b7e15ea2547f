// Package redact is the last line of defence for text that drift did not write.
package redact

import (
	"slices"
	"strings"
)

// Text replaces each secret in text.
func Text(text string, secrets []string) string {
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if strings.Contains(text, secret) {
			pairs = append(pairs, secret, "[redacted]")
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
