package judge

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/phrase"
)

// folder is a configuration that --state names.
type folder struct {
	*tfconfig.Configuration
	dir string
}

// addFolder reads a configuration, and the state that lies beside it.
// A file that cannot be read leaves the rest to be used.
func (f *Focus) addFolder(dir string, read StateReader) error {
	configuration, errs := tfconfig.Read(dir)
	f.unread = append(f.unread, errs...)
	f.lacksFiles = f.lacksFiles || len(errs) > 0
	if configuration != nil {
		f.folders = append(f.folders, folder{Configuration: configuration, dir: dir})
	}
	stateFile := filepath.Join(dir, "terraform.tfstate")
	info, err := os.Stat(stateFile)
	hasState := err == nil && info.Size() > 0 // a move to a remote backend leaves an empty one behind
	switch {
	case hasState && configuration == nil:
		f.unread = append(f.unread, f.addState(stateFile, read))
	case hasState:
		instances, err := read(stateFile)
		f.folderStates.add(instances)
		f.unread = append(f.unread, err)
		f.lacksFiles = f.lacksFiles || err != nil
	case configuration == nil && len(errs) > 0:
		return errors.Join(errs...)
	case configuration == nil:
		return fmt.Errorf("--state %s: the folder has no .tf, .tf.json or .tofu file, and no terraform.tfstate; "+
			"name the folder of a configuration", dir)
	}
	return nil
}

// instanceKey matches the index of a count or for_each, which a configuration's address lacks.
var instanceKey = lazy.Regexp(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

// usage is what one finding does to the folders.
type usage struct {
	// lines are those that are sure to be hit, and breaks is set if any of them no longer works.
	lines  []finding.Location
	breaks bool
	// unsure are those of which only a plan can tell.
	unsure []finding.Location
	// stored are the instances in state that are hit.
	stored []string
	// changes are those behind any of these.
	changes []finding.Change
}

// weigh gives a finding of a provider's schema the lines and resources that it hits, and the severity that follows.
func (f *Focus) weigh(found *finding.Finding, providerName string) {
	u := f.usageOf(found, providerName)
	found.Locations = inFileOrder(u.lines)
	found.Addresses = u.addresses()
	if len(u.changes) > 0 {
		leadWith(found, u.changes)
	}

	switch {
	case u.breaks:
		found.Severity = finding.Breaking
	case len(found.Addresses) > 0 || found.Severity == finding.Info:
	case len(u.unsure) > 0:
		found.Because = doubtAbout(inFileOrder(u.unsure))
	case len(f.plugged) > 0:
		found.Because = "it hits nothing in your configuration, but a stack does not show all that its program uses"
	case !f.lacksFiles:
		found.Severity = finding.Info
		found.Because = "it hits nothing in your configuration"
	}
}

// leadWith has reports name a finding of many types by those that the user has.
func leadWith(found *finding.Finding, changes []finding.Change) {
	var used []schema.ID
	for _, change := range changes {
		used = append(used, change.Contract)
	}
	found.Contracts = collect.Distinct(slices.Concat(used, found.Contracts))
	found.Path = changes[0].Path
}

func (f *Focus) usageOf(found *finding.Finding, providerName string) (u usage) {
	for _, change := range found.Changes {
		hitBlocks := map[string]bool{}
		for _, folder := range f.folders {
			for _, hit := range folder.Hits(found.Rule, change, providerName) {
				u.add(hit, folder.spell(f.root, hit.File))
				hitBlocks[hit.Address] = hitBlocks[hit.Address] || hit.Effect != tfconfig.Unsure
			}
		}
		instances := f.storedHits(found, change, hitBlocks)
		u.stored = append(u.stored, instances...)
		if len(hitBlocks)+len(instances) > 0 {
			u.changes = append(u.changes, change)
		}
	}
	return u
}

func (u *usage) add(hit tfconfig.Hit, file string) {
	at := finding.Location{File: file, Line: hit.Line, Note: hit.Note, Address: hit.Address}
	if hit.Effect == tfconfig.Unsure {
		u.unsure = append(u.unsure, at)
		return
	}
	u.lines = append(u.lines, at)
	u.breaks = u.breaks || hit.Effect == tfconfig.Broken
}

// storedHits lists the instances that a change hits. A value in state is no hit by itself, since the provider may
// have computed it. But a change to a whole type hits each stored resource, even one that is to be destroyed.
func (f *Focus) storedHits(found *finding.Finding, change finding.Change, hitBlocks map[string]bool) []string {
	id := change.Contract.Sort.Of(change.Contract.Subject)
	hitsAll := len(change.Path) == 0 && id.Sort == schema.ResourceSort && found.Severity > finding.Info
	var addresses []string
	for _, instance := range slices.Concat(f.folderStates[id], f.states[id]) {
		if hitsAll || hitBlocks[instanceKey().ReplaceAllString(instance.Address, "")] {
			addresses = append(addresses, instance.Address)
		}
	}
	// A state that was named by itself may be of a configuration that was not.
	isDeclared := slices.ContainsFunc(f.folders, func(in folder) bool { return in.Declares(id) })
	if !isDeclared {
		addresses = append(addresses, f.states.hitBy(found, change)...)
	}
	return append(addresses, f.bridged.hitBy(found, change)...)
}

// addresses lists the stored instances, and the blocks that have none.
func (u *usage) addresses() []string {
	isStored := map[string]bool{}
	for _, address := range u.stored {
		isStored[instanceKey().ReplaceAllString(address, "")] = true
	}
	var blocks []string
	for _, at := range u.lines {
		if !isStored[at.Address] {
			blocks = append(blocks, at.Address)
		}
	}
	return collect.SortedUnion(u.stored, blocks)
}

// inFileOrder sorts locations, and keeps one for each line.
func inFileOrder(locations []finding.Location) []finding.Location {
	slices.SortFunc(locations, func(a, b finding.Location) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Note, b.Note))
	})
	return slices.CompactFunc(locations, func(a, b finding.Location) bool { return a.File == b.File && a.Line == b.Line })
}

func doubtAbout(unsure []finding.Location) string {
	var lines []string
	for _, at := range unsure {
		lines = append(lines, fmt.Sprintf("%s:%d (%s)", at.File, at.Line, at.Note))
	}
	return "only a plan can tell whether it hits " + phrase.Few(lines, mostNamed)
}

// spell names a file from the top of the repository, or else from the folder.
func (f folder) spell(root, name string) string {
	absolute, _ := filepath.Abs(name) // it has just been read
	relative, err := filepath.Rel(root, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		relative, _ = filepath.Rel(f.dir, name) // name was joined from it
	}
	return filepath.ToSlash(relative)
}
