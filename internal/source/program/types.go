package program

import (
	"regexp"

	"github.com/drift/drift/internal/schema"
)

// otherMetadata matches the method by which the framework's other sorts of thing name themselves.
var otherMetadata = regexp.MustCompile(`\b(?:action|ephemeral|function|statestore)\.MetadataRe`)

// Types lists the resources and data sources that the provider's code was seen to declare, as Owners names them.
func (w *Workspace) Types() (names []schema.ID) {
	others := map[functionKey]bool{}
	for _, d := range declarationsOf(w.own) {
		if d.textIfNamed("Metadata") != nil && otherMetadata.Match(d.header()) {
			others[functionKey{pkg: d.file.source.PkgPath, receiver: d.receiver}] = true
		}
	}
	for key, owned := range w.owners() {
		if !others[key] {
			names = append(names, owned...)
		}
	}
	return names
}
