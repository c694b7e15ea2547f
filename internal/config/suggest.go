package config

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest offers the candidate that word is a slip for, or else the fallback advice.
func Suggest(word string, candidates []string, fallback string) string {
	advice := fallback
	shortest := min(3, max(2, (len(word)+3)/3))
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if len(word) > 3 && strings.Contains(candidate, word) {
			distance = min(distance, 2)
		}
		if distance < shortest {
			advice = fmt.Sprintf("use %q", candidate)
			shortest = distance
		}
	}
	return advice
}
