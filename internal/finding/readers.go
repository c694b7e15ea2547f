package finding

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// Readers are types of resource and data source. A JSON report has them as one
// string, such as "data acme_vm, resource acme_vm".
type Readers []schema.ID

const readerSeparator = ", "

// Names spells each reader, as in "resource acme_vm".
func (r Readers) Names() (names []string) {
	for _, reader := range r {
		names = append(names, reader.String())
	}
	return names
}

// Sorted returns each reader once, in the order of their names.
func (r Readers) Sorted() Readers { return schema.SortedIDs(slices.Clone(r)) }

// MarshalText writes the readers as a JSON report has them.
func (r Readers) MarshalText() ([]byte, error) {
	return []byte(strings.Join(r.Names(), readerSeparator)), nil
}

// UnmarshalText reads the readers of a stored JSON report.
func (r *Readers) UnmarshalText(text []byte) error {
	*r = nil
	for name := range strings.SplitSeq(string(text), readerSeparator) {
		if sort, subject, hasSort := strings.Cut(name, " "); hasSort {
			*r = append(*r, schema.Sort(sort).Of(subject))
		} else if name != "" {
			*r = append(*r, schema.ID{Subject: name})
		}
	}
	return nil
}
