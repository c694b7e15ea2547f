package source

import (
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/program"
)

// owners maps the functions that Terraform calls to the resources that they serve.
func owners(p *program.Program) map[*ssa.Function][]string {
	owned := map[*ssa.Function][]string{}
	for _, fn := range p.Functions {
		if fn.Name() == "Metadata" && fn.Signature.Recv() != nil {
			ownMethods(p, fn, owned)
		}
		for instruction := range program.Instructions(fn) {
			if entry, ok := instruction.(*ssa.MapUpdate); ok && strings.HasSuffix(entry.Value.Type().String(), "schema.Resource") {
				ownCallbacks(p, entry, owned)
			}
		}
	}
	return owned
}

// ownCallbacks reads an entry of SDKv2's ResourcesMap or DataSourcesMap.
func ownCallbacks(p *program.Program, entry *ssa.MapUpdate, owned map[*ssa.Function][]string) {
	name, named := program.StringOf(entry.Key)
	if !named {
		return
	}
	sort := "resource "
	for _, use := range *entry.Map.Referrers() {
		if store, ok := use.(*ssa.Store); ok {
			if field, ok := store.Addr.(*ssa.FieldAddr); ok && program.FieldOf(field).Name() == "DataSourcesMap" {
				sort = "data "
			}
		}
	}
	call, isCall := entry.Value.(*ssa.Call)
	if !isCall || call.Call.StaticCallee() == nil || !p.Body(call.Call.StaticCallee()) {
		return
	}
	for instruction := range program.Instructions(call.Call.StaticCallee()) {
		if store, ok := instruction.(*ssa.Store); ok && program.FunctionIn(store.Val) != nil {
			callback := program.FunctionIn(store.Val)
			owned[callback] = append(owned[callback], sort+name)
		}
	}
}

// ownMethods reads the name that a plugin-framework resource gives itself.
func ownMethods(p *program.Program, metadata *ssa.Function, owned map[*ssa.Function][]string) {
	response := metadata.Params[len(metadata.Params)-1].Type().String()
	sort := "resource "
	if strings.Contains(response, "/datasource.") {
		sort = "data "
	} else if !strings.Contains(response, "/resource.") {
		return
	}
	for instruction := range program.Instructions(metadata) {
		for _, operand := range instruction.Operands(nil) {
			name, ok := program.StringOf(*operand)
			if !ok {
				continue
			}
			if strings.HasPrefix(name, "_") {
				name = providerName(p) + name
			}
			for method := range p.MethodSets.MethodSet(metadata.Signature.Recv().Type()).Methods() {
				fn := p.FuncValue(method.Obj().(*types.Func))
				owned[fn] = append(owned[fn], sort+name)
			}
		}
	}
}

// providerName returns what the provider's own Metadata calls it, or "*".
func providerName(p *program.Program) string {
	for _, fn := range p.Functions {
		if fn.Name() != "Metadata" || !strings.Contains(fn.Signature.String(), "/provider.MetadataResponse") {
			continue
		}
		for instruction := range program.Instructions(fn) {
			if store, ok := instruction.(*ssa.Store); ok {
				if name, ok := program.StringOf(store.Val); ok {
					return name
				}
			}
		}
	}
	return "*"
}
