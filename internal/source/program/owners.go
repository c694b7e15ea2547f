package program

import (
	"bytes"
	"cmp"
	"go/types"
	"regexp"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
)

// functionKey names a function of a package, or with a receiver all the methods of a type.
type functionKey struct{ pkg, receiver, name string }

// These are read from the text, since loading a provider's table of resources would load all of them.
var (
	tableEntry = regexp.MustCompile(`"([a-z0-9]+_\w+)":\s*(?:\{\s*Resource:\s*)?(?:[\w.]+\()*?(?:(\w+)\.)?(\w+)\(\)|(DataSources?|Resources?)(?:Map|Registry)\b`)
	callback   = regexp.MustCompile(`\b(?:Create|Read|Update|Delete|Exists|State)(?:Context|WithoutTimeout)?:\s*(?:[\w.]+\()*(\w+)`)
	typeName   = regexp.MustCompile(`\.TypeName = [^"\n]*"(?:%s)?(\w+)"`)
)

// Owners returns the resources and data sources for which Terraform calls fn, such as "resource acme_vm".
func (p *Program) Owners(fn *ssa.Function) []schema.ID {
	if fn.Object() == nil || !p.IsOwn(fn) {
		return nil
	}
	key := functionKey{pkg: fn.Object().Pkg().Path(), name: fn.Name()}
	if receiver := fn.Signature.Recv(); receiver != nil {
		key.name = ""
		key.receiver, _ = nextWord([]byte(types.TypeString(receiver.Type(), func(*types.Package) string { return "" })))
	}
	return p.owners()[key]
}

func (w *Workspace) findOwners() map[functionKey][]schema.ID {
	owned := map[functionKey][]schema.ID{}
	provider := "*"
	var named []*declaration
	for _, d := range declarationsOf(w.own) {
		switch match := typeName.FindSubmatch(d.textIfNamed("Metadata")); {
		case match != nil && bytes.Contains(d.header(), []byte("provider.")):
			provider = string(match[1])
		case match != nil:
			named = append(named, d)
		case bytes.Contains(d.text(), []byte("schema.Resource{")) && bytes.Contains(d.text(), []byte("()")) || bytes.Contains(d.text(), []byte("Resource: ")):
			d.ownCallbacks(owned)
		}
	}
	for _, d := range named {
		name := string(typeName.FindSubmatch(d.text())[1])
		if name[0] == '_' {
			name = provider + name
		}
		key := functionKey{pkg: d.file.source.PkgPath, receiver: d.receiver}
		owned[key] = append(owned[key], sortOf(d.header()).Of(name))
	}
	return owned
}

func (d *declaration) textIfNamed(name string) []byte {
	if len(d.names) == 1 && d.names[0] == name {
		return d.text()
	}
	return nil
}

func sortOf(hint []byte) schema.Sort {
	if bytes.Contains(bytes.ToLower(hint), []byte("datasource")) {
		return schema.DataSort
	}
	return schema.ResourceSort
}

// ownCallbacks reads the entries of the plugin SDK's tables of resources and data sources.
func (d *declaration) ownCallbacks(owned map[functionKey][]schema.ID) {
	if !bytes.Contains(d.text(), []byte(`":`)) || callback.Match(d.text()[:min(d.end-d.start, 400)]) {
		return // a resource's own schema
	}
	table := []byte(d.names[0])
	for _, entry := range tableEntry.FindAllSubmatch(d.text(), -1) {
		if len(entry[4]) > 0 {
			table = entry[4]
			continue
		}
		pkg := cmp.Or(append(d.file.imports()[string(entry[2])], d.file.source)...)
		pkg.files()
		for _, constructor := range pkg.declared[string(entry[3])] {
			for _, field := range callback.FindAllSubmatch(constructor.text(), -1) {
				key := functionKey{pkg: pkg.PkgPath, name: string(field[1])}
				owned[key] = append(owned[key], sortOf(table).Of(string(entry[1])))
			}
		}
	}
}
