package flow

import (
	"go/types"
	"slices"

	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/urltext"
)

func describesRequest(a atom) bool {
	return a.kind == request || a.kind == text && urltext.DescribesRequest(a.text)
}

// literals returns the value that is any of some strings.
func literals(texts ...string) (v value) {
	for _, spelled := range texts {
		v = append(v, atom{kind: text, text: spelled})
	}
	return v
}

// spellings returns the strings that v may be, with a hole for those that are not known.
func (v value) spellings() (texts []string) {
	for _, a := range v.of(text) {
		texts = append(texts, a.text)
	}
	if len(texts) == 0 || v.has(unknown) || v.has(configured) || v.anyTracked() {
		texts = append(texts, urltext.Hole)
	}
	return texts
}

func spellingsOf(values []value) (all [][]string) {
	for _, v := range values {
		all = append(all, v.spellings())
	}
	return all
}

// requestsIn returns markers for the texts in v that describe a request.
func requestsIn(v value) (marks value) {
	for _, a := range v {
		mark := atom{kind: request, text: a.text}
		if describesRequest(a) && len(marks) < maxRequests && !slices.Contains(marks, mark) {
			marks = append(marks, mark)
		}
	}
	return marks
}

// applyToText interprets the functions that compute one plain value from others.
func (l *library) applyToText(effect model.Effect, c *invocation, given value) {
	l.uses.useEach(given, Whole)
	subject := given.only(atom.isPlain)
	switch operands := c.operands(); effect {
	case model.Trims:
		c.give(c.args[0].of(text, unknown, part, zeroIf))
		if !c.args[0].has(text) {
			c.give(value{{kind: unknown}})
		}
		given = given.only(func(a atom) bool { return !slices.Contains(c.args[0].of(part, zeroIf), a) })
	case model.Formats:
		formatted := spellingsOf(l.values.variadic(operands[1]))
		var texts []string
		for _, format := range c.args[0].spellings() {
			texts = append(texts, urltext.Format(format, formatted)...)
		}
		c.give(literals(texts...))
	case model.JoinsPath:
		last := len(c.args) - 1
		segments := slices.Concat(c.args[:last], l.values.variadic(operands[last]))
		c.give(literals(urltext.JoinPath(spellingsOf(segments))...))
	case model.Recognises:
		c.implies = map[bool]situation{true: passing(subject, nonEmpty)}
	case model.Splits:
		c.give(subject.of(part).as(pieces))
		c.give(subject.of(zeroIf, derived).as(derived))
		return
	case model.Matches:
		l.uses.useEach(given, Parse)
		c.give(subject.of(part).as(sameLength))
	case model.MustParse:
		l.uses.useEach(given, Parse)
		l.uses.needNonZero(subject.of(part, zeroIf), Use{Kind: Abort, Argument: Argument{InCall: true}})
	case model.Parses:
		l.parse(c, subject, given)
	default:
	}
	c.give(slices.Concat(given.as(derived), given.markers()))
	if len(c.results) > 0 && !c.results[0].has(text) {
		c.give(requestsIn(given))
	}
}

// parse interprets a parser. It fails on an empty string, and then returns nil for a pointer.
func (l *library) parse(c *invocation, subject, given value) {
	l.uses.useEach(given, Parse)
	if last := len(c.results) - 1; last > 0 && ssaform.IsError(c.resultType(last)) {
		c.implies = map[bool]situation{true: passing(subject, nonEmpty)}
	}
	for i := range c.results {
		// An empty string is a valid URL.
		if t := c.resultType(i); ssaform.Is[*types.Pointer](t) && !ssaform.IsNamed(t, "net/url", "URL") {
			l.values.join(&c.results[i], failing(subject, emptied).causes.ofType(t).failing()...)
		}
	}
}
