// Package phrase puts counts and lists into English words, for messages and reports.
package phrase

import (
	"fmt"
	"strings"
)

// Plural counts things: "1 warning", "2 warnings".
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// Few joins the first items, and counts the rest.
func Few(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// FewLines keeps the first lines, and adds one that counts the rest as noun.
func FewLines(lines []string, most int, noun string) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most:most], More(len(lines)-most, noun))
}

// More is the line that ends a list which was cut short.
func More(count int, noun string) string { return "…and " + Plural(count, "more "+noun) }
