package flow

import (
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
)

// Hole stands in a text for the parts that are only known at run time.
const Hole = "\x00"

const (
	longestText = 300
	// mostSpellings bounds what one concatenation gives, and mostRequests the markers of one call.
	mostSpellings = 8
	mostRequests  = 16
)

var (
	verb      = regexp.MustCompile(`%[-+# \d.\[\]]*[a-zA-Z]`)
	notARoute = regexp.MustCompile(`[\s^|]|^(?:application|text|multipart)/`)
	// noRouteWords matches what any URL may have: a host, a version and parameters.
	noRouteWords = regexp.MustCompile(`^\w+://[^/]*|\?.*|\{+[^}]*\}+|%\w|(?i:\b(?:api|rest|v\d\w*|json)\b)|[^a-zA-Z]`)
	// requestWord matches a method, or the name of an operation.
	requestWord = regexp.MustCompile(`^[A-Z][A-Za-z0-9]+$`)
)

// IsRoute reports whether a text may be a URL, or a part of one, that tells requests apart.
func IsRoute(text string) bool {
	is, known := routes.Load(text)
	if !known {
		is = strings.Contains(text, "/") && !notARoute.MatchString(text) && noRouteWords.ReplaceAllString(text, "") != ""
		routes.Store(text, is)
	}
	return is.(bool)
}

// routes remembers IsRoute, which is asked of the same few texts at every call.
var routes sync.Map

func describesRequest(a atom) bool {
	return a.kind == request || a.kind == text && (IsRoute(a.text) || requestWord.MatchString(a.text))
}

// requestsIn returns markers for the texts in v that describe a request.
func requestsIn(v value) (marks value) {
	for _, a := range v {
		if mark := (atom{kind: request, text: a.text}); describesRequest(a) && len(marks) < mostRequests && !slices.Contains(marks, mark) {
			marks = append(marks, mark)
		}
	}
	return marks
}

// noteTexts remembers those that this function hands on.
func (f *frame) noteTexts(v value) {
	for _, a := range v {
		if describesRequest(a) && len(f.texts) < maxTexts && !slices.Contains(f.texts, a.text) {
			f.texts = append(f.texts, a.text)
		}
	}
}

func hasHole(text string) bool { return strings.Contains(text, Hole) }

func literal(s string) value { return value{{kind: text, text: s}} }

// spellings returns the strings that v may be, with a hole for those that are not known.
func spellings(v value) (texts []string) {
	for _, a := range v.of(text) {
		texts = append(texts, a.text)
	}
	if len(texts) == 0 || v.has(unknown) || v.has(configured) || v.anyTracked() {
		texts = append(texts, Hole)
	}
	return texts
}

func concatenate(x, y value) (joined value) {
	for _, left := range spellings(x) {
		for _, right := range spellings(y) {
			whole := atom{kind: text, text: strings.ReplaceAll(left+right, Hole+Hole, Hole)}
			if len(whole.text) >= longestText || len(joined) >= mostSpellings {
				whole.text = Hole
			}
			if !slices.Contains(joined, whole) {
				joined = append(joined, whole)
			}
		}
	}
	return joined
}

// applyToText interprets the functions that compute one plain value from others.
func (f *frame) applyToText(effect model.Effect, c *invocation, given value) {
	f.useEach(given, Whole)
	subject := given.only(atom.isPlain)
	switch operands := c.operands(); effect {
	case model.Trims:
		c.give(f, c.args[0].of(text, unknown, part, zeroIf))
		if !c.args[0].has(text) {
			c.give(f, value{{kind: unknown}})
		}
		given = given.only(func(a atom) bool { return !slices.Contains(c.args[0].of(part, zeroIf), a) })
	case model.Formats:
		c.give(f, format(c.args[0], f.variadic(operands[1])))
	case model.JoinsPath:
		joined := literal("")
		for _, segment := range slices.Concat(c.args[:len(c.args)-1], f.variadic(operands[len(operands)-1])) {
			joined = concatenate(concatenate(joined, literal("/")), segment)
		}
		c.give(f, joined)
	case model.Recognises:
		c.implies = map[bool]situation{true: passing(subject, nonEmpty)}
	case model.Splits:
		c.give(f, subject.of(part).as(pieces))
		c.give(f, subject.of(zeroIf, derived).as(derived))
		return
	case model.Matches:
		f.useEach(given, Parse)
		c.give(f, subject.of(part).as(sameLength))
	case model.MustParse:
		f.useEach(given, Parse)
		f.needNonZero(subject.of(part, zeroIf), Use{Kind: Abort, Argument: Argument{InCall: true}})
	case model.Parses:
		f.parse(c, subject, given)
	default:
	}
	c.give(f, slices.Concat(given.as(derived), given.markers()))
	if len(c.results) > 0 && !c.results[0].has(text) {
		c.give(f, requestsIn(given))
	}
}

// parse fails on an empty string, and then returns nil for a pointer.
func (f *frame) parse(c *invocation, subject, given value) {
	f.useEach(given, Parse)
	if last := len(c.results) - 1; last > 0 && isError(c.resultType(last)) {
		c.implies = map[bool]situation{true: passing(subject, nonEmpty)}
	}
	for i := range c.results {
		if _, isPointer := c.resultType(i).(*types.Pointer); isPointer && !program.IsNamed(c.resultType(i), "net/url", "URL") {
			f.join(&c.results[i], failing(subject, emptied).causes.ofType(c.resultType(i)).failing()...)
		}
	}
}

func format(formats value, operands []value) (built value) {
	for _, spelled := range spellings(formats) {
		whole := literal("")
		for i, between := range verb.Split(spelled, -1) {
			if i > 0 {
				whole = concatenate(whole, append(operands, make([]value, i)...)[i-1])
			}
			whole = concatenate(whole, literal(between))
		}
		built = append(built, whole...)
	}
	return built
}

// variadic returns each of the arguments that a call spells out in its last place.
func (f *frame) variadic(packed ssa.Value) (operands []value) {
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
