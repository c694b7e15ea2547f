package diff

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// This file has the reasons that lie in the data: the value is part of somebody's
// document, or it tells of the account that the tests ran in.

// documentAround returns the path of the outermost document that holds the value.
func (s *suspect) documentAround() (_ schema.Path, found bool) {
	// An answer that is itself a schema is the resource that was asked for, so the API chose its shape.
	answerIsSchema := false
	for _, object := range s.enclosing {
		isSchema := infer.IsSchemaDocument(object.old) || infer.IsSchemaDocument(object.new)
		if object.path.Depth() == 0 {
			answerIsSchema = isSchema
			continue
		}
		// Where all members have had one type, a reader expects that type under any key.
		mayBeAnything := infer.HasMixedMembers(object.old) || s.Rule.Event == finding.Absent
		if isSchema && !answerIsSchema || mayBeAnything && infer.IsFreeForm(object.old, object.new, object.path) {
			return object.path, true
		}
	}
	return nil, false
}

// blamesAccount says why a change may lie in the account and not in the API, or is empty.
// Only a suite of tests has an account: a live probe, or a single recording, is about just what it shows.
func (s *suspect) blamesAccount() (because string) {
	showing := s.unexplained()
	if len(s.sets.after.Tests) < 2 || len(s.enclosing) == 0 || len(showing) == 0 {
		return ""
	}
	if s.isOnlyInNewcomers(showing) {
		return "only objects that are new to the list, and that no test wrote, show it"
	}
	// A time such as last_used is null until its event has happened to the object.
	isUnsetTime := s.Rule.Event == finding.Null && s.Old.Format.IsTime()
	if isUnsetTime && showing.Objects() == 1 && !slices.ContainsFunc(showing, s.wasWritten) {
		return "it is a time that is unset in only one object, which no test wrote"
	}
	return ""
}

// isOnlyInNewcomers reports whether the difference shows only in objects that a list has gained from outside the
// test, beside several that are as before. A snapshot knows no objects, so against one it never holds.
func (s *suspect) isOnlyInNewcomers(showing schema.Observations) bool {
	oldObjects := s.enclosing[len(s.enclosing)-1].old.Observations()
	if !s.Path.HasWildcard() || len(oldObjects) == 0 {
		return false
	}
	subjectOf := func(o schema.Observation) schema.Digest { return o.At.Above(len(s.enclosing)).Subject }
	known := map[schema.Digest]bool{}
	for _, o := range oldObjects {
		known[subjectOf(o)] = true
	}
	answers := map[*schema.Answer]bool{}
	for _, o := range showing {
		if known[subjectOf(o)] || s.wasWritten(o) {
			return false
		}
		answers[o.At.Answer] = true
	}
	unchanged := map[schema.Digest]bool{}
	for _, o := range s.notShowing() {
		if answers[o.At.Answer] {
			unchanged[subjectOf(o)] = true
		}
	}
	return len(unchanged) >= schema.SeveralObjects
}

// wasWritten reports whether a test has written the object that holds a value.
func (s *suspect) wasWritten(o schema.Observation) bool {
	// A write to a collection says nothing of its other members.
	if isGet(s.Contract) && !isRead(s.Contract) && s.Path.HasWildcard() {
		return s.writes.returned(o.At)
	}
	if o.At.After != "" {
		return true
	}
	// A POST may only be a way to ask, so its body must have had some key of the object or of one around it.
	for _, object := range s.enclosing {
		at := schema.SentKeyOf(object.path)
		for key := range object.new.Fields {
			if o.At.Sent.Has(at.Member(key)) != schema.Unsent {
				return true
			}
		}
	}
	return false
}
