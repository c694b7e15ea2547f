package program

import (
	"bytes"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
)

// functionKey names a function of a package, or with a receiver all the methods of a type.
type functionKey struct{ pkg, receiver, name string }

// These are read from the text, since loading a provider's table of resources would load all of them.
var (
	// tableEntry matches `"acme_vm": compute.ResourceVM()`, perhaps inside wrappers, or the name of such a table.
	tableEntry = lazy.Regexp(`"([a-z0-9]+_\w+)":\s*(?:\{\s*Resource:\s*)?(?:[\w.]+\()*?(?:(\w+)\.)?(\w+)\(\)` +
		`|(DataSources?|Resources?)(?:Map|Registry)\b`)
	// callback matches `ReadContext: readVM`.
	callback = lazy.Regexp(`\b(?:Create|Read|Update|Delete|Exists|State)(?:Context|WithoutTimeout)?:` +
		`\s*(?:[\w.]+\()*(\w+)`)
	// typeName matches the framework's `resp.TypeName = req.ProviderTypeName + "_vm"`.
	typeName = lazy.Regexp(`\.TypeName = [^"\n]*"(?:%s)?(\w+)"`)
)

// Owners returns the resources and data sources for which Terraform calls fn.
func (p *Program) Owners(fn *ssa.Function) []schema.ID {
	if fn.Object() == nil || !p.IsOwn(fn) {
		return nil
	}
	key := functionKey{pkg: fn.Object().Pkg().Path(), name: fn.Name()}
	if receiver := fn.Signature.Recv(); receiver != nil {
		key.name = ""
		unqualified := func(*types.Package) string { return "" }
		key.receiver, _ = nextWord([]byte(types.TypeString(receiver.Type(), unqualified)))
	}
	return p.owners()[key]
}

// findOwners reads the plugin SDK's tables and the framework's Metadata methods.
func (w *Workspace) findOwners() map[functionKey][]schema.ID {
	owned := map[functionKey][]schema.ID{}
	provider := "*" // unless its own Metadata names it
	var named []*declaration
	for _, d := range declarationsOf(w.own) {
		switch name, isNamed := d.metadataName(); {
		case isNamed && bytes.Contains(d.header(), []byte("provider.")):
			provider = name
		case isNamed:
			named = append(named, d)
		case d.isResourceTable():
			d.ownCallbacks(owned)
		}
	}
	for _, d := range named {
		name, _ := d.metadataName()
		if name[0] == '_' {
			name = provider + name
		}
		owned[d.receiverKey()] = append(owned[d.receiverKey()], sortOf(d.header()).Of(name))
	}
	return owned
}

func (d *declaration) receiverKey() functionKey {
	return functionKey{pkg: d.file.source.PkgPath, receiver: d.receiver}
}

func (d *declaration) isMetadata() bool { return len(d.names) == 1 && d.names[0] == "Metadata" }

// metadataName returns the name that a Metadata method gives its type.
func (d *declaration) metadataName() (name string, ok bool) {
	if !d.isMetadata() {
		return "", false
	}
	match := typeName().FindSubmatch(d.text())
	if match == nil {
		return "", false
	}
	return string(match[1]), true
}

// isResourceTable tells a table of resources from one resource, whose callbacks come before its table of attributes.
func (d *declaration) isResourceTable() bool {
	const opening = 400 // bytes
	listsResources := d.contains("schema.Resource{") && d.contains("()") || d.contains("Resource: ")
	return listsResources && d.contains(`":`) && !callback().Match(d.text()[:min(d.size(), opening)])
}

func sortOf(hint []byte) schema.Sort {
	if bytes.Contains(bytes.ToLower(hint), []byte("datasource")) {
		return schema.DataSort
	}
	return schema.ResourceSort
}

// ownCallbacks gives the callbacks of each entry in a table to that entry's resource or data source.
func (d *declaration) ownCallbacks(owned map[functionKey][]schema.ID) {
	const typeGroup, packageGroup, constructorGroup, tableGroup = 1, 2, 3, 4
	tableSort := sortOf([]byte(d.names[0]))
	for _, entry := range tableEntry().FindAllSubmatch(d.text(), -1) {
		if len(entry[tableGroup]) > 0 {
			tableSort = sortOf(entry[tableGroup])
			continue
		}
		pkg := d.file.source
		if imported := d.file.imports()[string(entry[packageGroup])]; len(imported) > 0 {
			pkg = imported[0]
		}
		for _, constructor := range pkg.named(string(entry[constructorGroup])) {
			for _, field := range callback().FindAllSubmatch(constructor.text(), -1) {
				key := functionKey{pkg: pkg.PkgPath, name: string(field[1])}
				owned[key] = append(owned[key], tableSort.Of(string(entry[typeGroup])))
			}
		}
	}
}

// otherMetadata matches the method by which the framework's other sorts of thing name themselves.
var otherMetadata = lazy.Regexp(`\b(?:action|ephemeral|function|statestore)\.MetadataRe`)

// Types lists the resources and data sources that the provider's code was seen to declare, in any order.
func (w *Workspace) Types() (declared []schema.ID) {
	others := map[functionKey]bool{}
	for _, d := range declarationsOf(w.own) {
		if d.isMetadata() && otherMetadata().Match(d.header()) {
			others[d.receiverKey()] = true
		}
	}
	for key, owned := range w.owners() {
		if !others[key] {
			declared = append(declared, owned...)
		}
	}
	return declared
}
