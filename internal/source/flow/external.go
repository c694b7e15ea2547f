package flow

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

var (
	// logging takes any value without a panic, and nothing comes of it.
	logging = regexp.MustCompile(`^(?:log|log/slog|errors|.*/(?:tflog|diag|go-hclog|logrus|zap|spew))$|^fmt\.(?:Errorf|F?[Pp]rint)`)
	// configuration is where values come from that no API sent.
	configuration = regexp.MustCompile(`terraform|pulumi|go-cty|^os$|^embed$`)
)

// external models a call whose body is not analysed. args starts with the
// receiver, or for a call of an unknown function with that function.
func (f *frame) external(site ssa.CallInstruction, args []value, out *outcome) {
	call := site.Common()
	pkg, name := program.Callee(call)
	path := ""
	if pkg != nil {
		path = pkg.Path()
	}
	all := slices.Concat(args...)
	out.add(f, nil)
	f.mark(call, path, name, all, out)
	switch {
	case path == "os" && name == "Exit", path == "log" && (strings.HasPrefix(name, "Fatal") || strings.HasPrefix(name, "Panic")):
		f.here.dead = true
	case logging.MatchString(path) || logging.MatchString(path+"."+name):
	case f.buildText(call, path+"."+name, args, out):
		f.useAll(all, Whole)
	case f.hostCall(name, args, out):
	case strings.Contains(path, "jsonpath") && len(args) == 2 && len(out.results) > 0:
		out.results[0] = f.query(args[0], args[1])
	case path == "strings" && (strings.HasPrefix(name, "Split") || name == "Fields"):
		out.results[0] = append(out.results[0], derive(args[0], pieces)...)
		f.useEach(args[0], Parsed)
	case strings.HasPrefix(name, "Parse") || strings.HasPrefix(name, "MustParse") || name == "Atoi":
		f.useEach(all, Parsed)
	case f.callBack(site, args, out):
	case takesNil(path, name):
		f.useAll(all, Whole)
	default:
		f.letGo(all)
	}
}

// takesNil knows the plugin SDKs' setters, which turn nil into a null or zero.
func takesNil(path, name string) bool {
	return strings.Contains(path, "hashicorp/terraform") && (name == "Set" && strings.HasSuffix(path, "/schema") || strings.HasSuffix(name, "PointerValue")) ||
		path == "sort" || path == "strings" || path == "reflect" && name == "DeepEqual"
}

// mark says whether a call's results come from the network or from configuration.
func (f *frame) mark(call *ssa.CallCommon, path, name string, args value, out *outcome) {
	switch {
	case f.program.AbilityOf(call) == program.Fetches:
		args = value{{kind: body}}
	case configuration.MatchString(path) || strings.HasPrefix(name, "Marshal"):
		args = value{{kind: local}}
	}
	f.passMarkers(args, out)
	if name == "Copy" || name == "ReadFrom" {
		for _, a := range args {
			if a.kind == pointer {
				f.write(a.cell, args.markers())
			}
		}
	}
}

// hostCall models the raw configuration, plan and state, which a host such as
// Pulumi's bridge may leave null.
func (f *frame) hostCall(name string, args []value, out *outcome) bool {
	if len(args) == 0 {
		return false
	}
	raw := args[0].only(func(a atom) bool { return a.kind == data && a.place.Origin.Host != "" })
	switch {
	case len(raw) == 0:
		return false
	case name == "IsNull":
		out.implies = map[bool]situation{false: nilTest(raw, false)}
	case name == "GetAttr":
		for _, a := range raw {
			if !a.known.has(a.place, notNil, 0) {
				f.use(a, Use{Kind: Deref})
			}
		}
	}
	return true
}

// query models a JSONPath library, which fails on a missing key and passes a null on.
func (f *frame) query(expression, document value) value {
	var found value
	for _, literal := range expression {
		path, err := schema.ParsePath(literal.text)
		if literal.kind != text || err != nil || path.HasWildcard() {
			continue
		}
		for _, a := range document.only(func(a atom) bool { return a.kind == data }) {
			parts := value{a}
			for i := 0; i < len(path) && len(parts) > 0; i++ {
				parts = f.descend(f.passed(parts[0]), childKey{step: path[i]}, types.NewInterfaceType(nil, nil), false)
			}
			for _, part := range parts {
				part.known = f.learn(part.known, guard{part.place, present, 0})
				found = append(found, part)
			}
		}
	}
	if len(found) == 0 {
		f.lose(document)
	}
	return found
}

// callBack runs the functions that a library is given: a retry loop's, a
// waiter's Refresh, or a set's hash. A waiter returns what its function did.
func (f *frame) callBack(site ssa.CallInstruction, args []value, out *outcome) bool {
	var functions, items value
	for _, argument := range args {
		for _, a := range argument {
			if a.kind == closure {
				functions = append(functions, a)
			} else if a.kind == pointer && strings.HasPrefix(site.Common().Value.Name(), "Wait") {
				for _, field := range slices.DeleteFunc(slices.Clone(a.cell.fields), func(c *cell) bool { return c == nil }) {
					functions = append(functions, field.contents.only(func(held atom) bool { return held.kind == closure })...)
				}
			}
		}
	}
	for i := 0; i < len(args) && len(functions) > 0; i++ {
		f.useEach(args[i], Read)
		items = append(items, f.elements(args[i], site)...)
	}
	for _, function := range functions {
		if !f.program.Body(function.fn) {
			f.hash(function.fn, items)
			continue
		}
		inner := make([]value, len(function.fn.Params))
		if len(inner) == 1 && types.IsInterface(function.fn.Params[0].Type()) {
			inner[0] = items
		}
		f.invoke(site, target{fn: function.fn, captured: function.cell}, inner, out)
	}
	return len(functions) > 0
}

// hash models the plugin SDK's hash functions, which assert their element's type.
func (f *frame) hash(fn *ssa.Function, items value) {
	asserted, known := map[string]types.BasicKind{"HashString": types.String, "HashInt": types.Int}[fn.Name()]
	for _, a := range items {
		switch {
		case !known:
			f.letGo(value{a})
		case a.kind == data && types.IsInterface(a.typ) && !a.known.has(a.place, typed, 0):
			f.use(a, Use{Kind: Assert, Asserted: types.Typ[asserted]})
		case a.kind == data && !wire.Nilable(a.typ):
			f.use(a, Use{Kind: Read})
		}
	}
}
