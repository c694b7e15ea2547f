package accept

import (
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// amendHabits takes in what the new answers did at the path of a difference. A change of shape is the cause of
// whatever they did differently at or below it, so it takes that in too.
func amendHabits(root *schema.Node, d diff.Difference) {
	switch {
	case d.Fact == diff.Habit:
		infer.NoteHabits(root, d.Behaviours)
	case d.Old != nil && d.Severity() > finding.Info:
		root.At(d.Path).Walk(func(below schema.Path, n *schema.Node) {
			n.EditSupport(func(s *schema.Support) { s.Habits = d.New.At(below).Support().Habits })
		})
	}
}
