package accept

import (
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// amendHabits takes in what the new answers did at the path of a difference. A change of shape is the cause of
// whatever they did differently at or below it, so it takes that in too.
func amendHabits(root *schema.Node, d diff.Difference) {
	if d.Fact == diff.Habit {
		infer.NoteHabits(root, d.Behaviours)
	}
	path, explains := d.HabitsExplained()
	if !explains {
		return
	}
	seen := d.NewContract.Root.At(path)
	root.At(path).Walk(func(below schema.Path, n *schema.Node) {
		n.EditSupport(func(s *schema.Support) { s.Habits = seen.At(below).Support().Habits })
	})
}
