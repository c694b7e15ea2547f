package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/support/ascii"
	"github.com/drift/drift/internal/support/lazy"
)

// StepKind says how a step descends.
type StepKind uint8

// The ways down from a node.
const (
	FieldStep StepKind = iota
	ValueStep
	ElemStep
	EmbeddedStep
)

// Step is one link of a Path.
type Step struct {
	Kind StepKind
	Key  string
}

// The steps to any element of an array, to any value of a map, and into the JSON that a string holds.
var (
	AnyElem  = Step{Kind: ElemStep}
	AnyValue = Step{Kind: ValueStep}
	Embedded = Step{Kind: EmbeddedStep}
)

// Field is the step to a named member.
func Field(key string) Step { return Step{Key: key} }

// Compare orders steps as Children yields them.
func (s Step) Compare(other Step) int {
	return cmp.Or(cmp.Compare(s.Kind, other.Kind), strings.Compare(s.Key, other.Key))
}

// DepthBelow returns the depth of a node's child, given the node's own. Only a step into an object adds to it.
func DepthBelow(depth int, step Step) int {
	if step.Kind == FieldStep || step.Kind == ValueStep {
		return depth + 1
	}
	return depth
}

// Path locates a node in a contract. The empty path is the whole contract.
type Path []Step

// With returns a new path one step longer.
func (p Path) With(step Step) Path { return append(slices.Clip(p), step) }

// HasPrefix reports whether p is prefix or lies below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Matches reports whether other is p, where a map value in p stands for any key.
func (p Path) Matches(other Path) bool {
	return slices.EqualFunc(p, other, func(want, got Step) bool {
		return want == got || want == AnyValue && got.Kind == FieldStep
	})
}

// Key returns the name that the value goes by: its own key, or its array's.
// It is empty for the root and for map values.
func (p Path) Key() string {
	for _, step := range slices.Backward(p) {
		if step.Kind != ElemStep {
			return step.Key
		}
	}
	return ""
}

// EndsInField reports whether the last step goes to a named member.
func (p Path) EndsInField() bool { return len(p) > 0 && p[len(p)-1].Kind == FieldStep }

// String renders the path as JSONPath, with no control character left in it.
func (p Path) String() string {
	var text strings.Builder
	text.WriteByte('$')
	for _, step := range p {
		switch {
		case step.Kind == ElemStep:
			text.WriteString("[*]")
		case step.Kind == ValueStep:
			text.WriteString(".*")
		case step.Kind == EmbeddedStep:
			text.WriteString("[json]")
		case isPlainKey(step.Key):
			text.WriteByte('.')
			text.WriteString(step.Key)
		default:
			quoted := strconv.Quote(step.Key)
			text.WriteString("['" + toSingleQuotes.Replace(quoted[1:len(quoted)-1]) + "']")
		}
	}
	return text.String()
}

var (
	toSingleQuotes = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`)
	toDoubleQuotes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`)
	quotedStep     = lazy.Regexp(`^\[(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")\]`)
)

// isPlainKey reports whether a key can follow a dot, as an identifier can.
func isPlainKey(key string) bool {
	for i := range len(key) {
		c := key[i]
		isAllowed := c == '_' || ascii.IsLetter(c) || i > 0 && ascii.IsDigit(c)
		if !isAllowed {
			return false
		}
	}
	return key != ""
}

const examplePaths = "$.items[*].id, $.labels.* or $['a.b']"

// ParsePath reads a path as String writes it. The leading "$." may be left out.
func ParsePath(text string) (Path, error) {
	rest, rooted := strings.CutPrefix(text, "$")
	if !rooted && !strings.HasPrefix(rest, ".") && !strings.HasPrefix(rest, "[") {
		rest = "." + rest
	}
	path := Path{}
	for rest != "" {
		step, length := parseStep(rest)
		if length == 0 {
			return nil, fmt.Errorf("cannot read the path %q at %q; write it like %s", text, rest, examplePaths)
		}
		path = append(path, step)
		rest = rest[length:]
	}
	return path, nil
}

// parseStep returns the first step of text and its length, 0 if there is none.
func parseStep(text string) (Step, int) {
	if strings.HasPrefix(text, "[*]") {
		return AnyElem, len("[*]")
	}
	if strings.HasPrefix(text, "[json]") {
		return Embedded, len("[json]")
	}
	if name, dotted := strings.CutPrefix(text, "."); dotted {
		if end := strings.IndexAny(name, ".["); end >= 0 {
			name = name[:end]
		}
		switch name {
		case "":
			return Step{}, 0
		case "*":
			return AnyValue, len(".*")
		}
		return Field(name), len(name) + 1
	}
	match := quotedStep().FindStringSubmatch(text)
	if match == nil {
		return Step{}, 0
	}
	key, err := strconv.Unquote(`"` + toDoubleQuotes.Replace(match[1]+match[2]) + `"`)
	if err != nil {
		return Step{}, 0
	}
	return Field(key), len(match[0])
}

// MarshalText writes the path as JSONPath.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what ParsePath reads.
func (p *Path) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePath(string(text))
	return err
}

// HasWildcard reports whether the path can match many values of one sample.
func (p Path) HasWildcard() bool {
	return slices.Contains(p, AnyElem) || slices.Contains(p, AnyValue)
}

// Outside returns the path as far as the first string that it leads into.
func (p Path) Outside() Path {
	if i := slices.Index(p, Embedded); i >= 0 {
		return p[:i:i]
	}
	return p
}

// Depth counts the objects around the value at the path.
func (p Path) Depth() int {
	depth := 0
	for _, step := range p {
		depth = DepthBelow(depth, step)
	}
	return depth
}

// WithoutElems returns the path of the list whose elements p leads to, at any depth, or else p itself.
func (p Path) WithoutElems() Path {
	for len(p) > 0 && p[len(p)-1] == AnyElem {
		p = p[:len(p)-1]
	}
	return p
}
