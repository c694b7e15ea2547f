package flow

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

const longestText = 300

var verb = regexp.MustCompile(`%[-+# \d.]*[a-zA-Z]`)

func hasHole(text string) bool { return strings.Contains(text, Hole) }

// spellings returns the strings that v may be, or a hole if none is known.
func spellings(v value) []string {
	var texts []string
	for _, a := range v {
		if a.kind == text {
			texts = append(texts, a.text)
		}
	}
	if len(texts) == 0 {
		return []string{Hole}
	}
	return texts
}

func concatenate(x, y value) value {
	var joined value
	for _, left := range spellings(x) {
		for _, right := range spellings(y) {
			whole := strings.ReplaceAll(left+right, Hole+Hole, Hole)
			if whole != Hole && len(whole) < longestText && len(joined) < maxTexts {
				joined = append(joined, atom{kind: text, text: whole})
			}
		}
	}
	return joined
}

func literal(s string) value { return value{{kind: text, text: s}} }

// noteTexts remembers the strings that this function hands on, for telling
// which request a response belongs to.
func (f *frame) noteTexts(v value) {
	for _, a := range v {
		if a.kind == text && len(a.text) < longestText {
			f.texts[a.text] = true
		}
	}
}

// buildText models the functions that URLs are built with.
func (f *frame) buildText(call *ssa.CallCommon, callee string, args []value, out *outcome) bool {
	var built value
	switch callee {
	case "fmt.Sprintf":
		operands := f.variadic(call.Args[1])
		for _, format := range spellings(args[0]) {
			whole := literal("")
			for i, part := range verb.Split(format, -1) {
				if i > 0 {
					whole = concatenate(whole, append(operands, make([]value, i)...)[i-1])
				}
				whole = concatenate(whole, literal(part))
			}
			built = append(built, whole...)
		}
	case "path.Join", "net/url.JoinPath":
		built = literal("")
		for _, part := range slices.Concat(args[:len(args)-1], f.variadic(call.Args[len(args)-1])) {
			built = concatenate(concatenate(built, literal("/")), part)
		}
	case "strings.Replace", "strings.ReplaceAll", "strings.TrimPrefix", "strings.TrimSuffix", "strings.Trim", "strings.TrimLeft", "strings.TrimRight", "strings.TrimSpace", "strings.ToLower", "strings.ToUpper":
		built = args[0]
	case "fmt.Sprint":
	default:
		return false
	}
	f.join(&out.results[0], built...)
	return true
}

// variadic returns each of the arguments that a call spells out in its last place.
func (f *frame) variadic(packed ssa.Value) []value {
	var operands []value
	slice, ok := packed.(*ssa.Slice)
	if !ok || slice.X.Referrers() == nil {
		return nil
	}
	for _, use := range *slice.X.Referrers() {
		if slot, isSlot := use.(*ssa.IndexAddr); isSlot && len(*slot.Referrers()) == 1 {
			if store, isStore := (*slot.Referrers())[0].(*ssa.Store); isStore {
				operands = append(operands, f.get(store.Val))
			}
		}
	}
	return operands
}
