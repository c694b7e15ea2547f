package snapshot

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
)

// ErrNewer marks a snapshot that a later drift wrote.
var ErrNewer = errors.New("upgrade drift to read it")

// Reload returns a set as it would be after being saved and loaded, without touching the disk.
func Reload(set *schema.Set) (*schema.Set, error) { return Decode(Encode(set)) }

// Decode reads the bytes of a snapshot, or of one part, in any format up to Version.
func Decode(data []byte) (*schema.Set, error) {
	var stored file
	err := unmarshal(data, &stored, &stored.header)
	switch {
	case stored.Role == listRole:
		return nil, errors.New("this only lists the parts of a snapshot; name their folder, on this machine")
	case err != nil:
		return nil, err
	case !stored.isComplete():
		return nil, errors.New("it lacks the header or the contracts of a drift snapshot")
	}
	set, err := stored.set()
	if err != nil {
		return nil, err
	}
	migrate(set, &stored)
	return set, nil
}

// unmarshal reads a file into a value, of which top is the header.
func unmarshal[T any](data []byte, into *T, top *header) error {
	err := stream.Unmarshal(data, into, json.RejectUnknownMembers(true))
	if err != nil {
		// A later format need not parse as this one, but will start like it.
		_ = stream.Unmarshal(data, top)
	}
	if top.Format > Version {
		return fmt.Errorf("this snapshot has the newer format %d, and this drift reads up to %d; %w",
			top.Format, Version, ErrNewer)
	}
	return err
}

func (f *file) isComplete() bool {
	isKnownKind := f.Kind.Phrase() != ""
	// A plan whose providers have no API gets no answers.
	hasContracts := len(f.Contracts)+len(f.Definitions) > 0 || f.Kind == schema.Responses && f.Contracts != nil
	return f.Drift == Marker && f.Format >= 1 && isKnownKind && hasContracts
}

func (f *file) set() (*schema.Set, error) {
	set := schema.NewSet(f.Kind)
	set.About = f.About
	maps.Copy(set.Tests, f.Tests)
	for name, lines := range f.Definitions {
		definition, err := buildTree(lines, f.Kind)
		if err != nil {
			return nil, fmt.Errorf("definition %q: %w", name, err)
		}
		set.Definitions[name] = definition
	}
	for id, stored := range f.Contracts {
		root, err := buildTree(stored.Paths, f.Kind)
		if err != nil {
			return nil, fmt.Errorf("contract %q: %w", id, err)
		}
		c := &schema.Contract{ID: id, Traits: stored.Traits, Root: root, Resources: stored.Resources}
		if f.Kind == schema.Responses {
			c.Questions = questionsOf(stored.Asked)
			restoreInherited(c)
		}
		set.Add(c)
	}
	return set, nil
}

// questionsOf undoes formsOf.
func questionsOf(forms []asked) (questions []schema.Question) {
	for _, form := range forms {
		if form.Tests == nil {
			questions = append(questions, form.Question)
		}
		for _, test := range form.Tests {
			form.Test = test
			questions = append(questions, form.Question)
		}
	}
	slices.SortFunc(questions, schema.Question.Compare)
	return questions
}

func buildTree(lines tree, kind schema.Kind) (*schema.Node, error) {
	var root *schema.Node
	// A parent's path is a prefix of its child's, so it sorts first.
	for _, text := range slices.Sorted(maps.Keys(lines)) {
		path, err := schema.ParsePath(text)
		if err != nil {
			return nil, err
		}
		l := lines[text]
		node := &schema.Node{Facts: l.Facts, Enum: l.Enum}
		node.SetSupport(l.migratedSupport())
		// Only a secret in state, and a reference in a schema, has no type.
		if node.Types == 0 && !node.Sensitive && !kind.Declared() {
			return nil, fmt.Errorf("%s has no type", path)
		}
		if len(path) == 0 {
			root = node
			continue
		}
		parent := root.At(path[:len(path)-1])
		if parent == nil {
			return nil, fmt.Errorf("%s has no line for its parent", path)
		}
		parent.SetChild(path[len(path)-1], node)
	}
	return root, unfold(root, lines)
}
