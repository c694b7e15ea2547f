// Package stored lets a snapshot stand wherever a document can. It takes a snapshot of any format, and gives its
// contracts, which are already finished. All that it knows of snapshots is in the package snapshot.
package stored

import (
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/snapshot"
)

// Format lets a snapshot stand wherever a document can.
var Format = document.Format{
	Name:    snapshot.Marker,
	Matches: func(outline *document.Outline) bool { return outline.Value("drift") == snapshot.Marker },
	Read: func(doc *document.Document) ([]*schema.Set, error) {
		data, err := doc.Bytes()
		if err != nil {
			return nil, err
		}
		set, err := snapshot.Decode(data)
		if err != nil {
			return nil, err
		}
		set.File = doc.File
		return []*schema.Set{set}, nil
	},
}
