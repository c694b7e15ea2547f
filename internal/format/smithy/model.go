package smithy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
)

// model is Smithy's JSON form.
type model struct {
	Version string            `json:"smithy"`
	Shapes  map[string]*shape `json:"shapes"`
	// err is the first fault that a look-up met.
	err error
}

type reference struct {
	Target string `json:"target"`
}

type member struct {
	Target string `json:"target"`
	Traits traits `json:"traits"`
}

// shape has the keys of every type of shape.
type shape struct {
	Type    string            `json:"type"`
	Traits  traits            `json:"traits"`
	Mixins  []reference       `json:"mixins"`
	Members map[string]member `json:"members"`
	Member  member            `json:"member"`
	Key     member            `json:"key"`
	Value   member            `json:"value"`
	Input   reference         `json:"input"`
	Output  reference         `json:"output"`

	Operations           []reference `json:"operations"`
	CollectionOperations []reference `json:"collectionOperations"`
	Resources            []reference `json:"resources"`
	Create               reference   `json:"create"`
	Put                  reference   `json:"put"`
	Read                 reference   `json:"read"`
	Update               reference   `json:"update"`
	Delete               reference   `json:"delete"`
	List                 reference   `json:"list"`

	// mixed is set once the shape has taken in its mixins.
	mixed bool
}

// traits maps the id of each trait to its value.
type traits map[string]jsontext.Value

// The traits that bear on the wire.
const (
	required        = "smithy.api#required"
	defaultValue    = "smithy.api#default"
	clientOptional  = "smithy.api#clientOptional"
	deprecated      = "smithy.api#deprecated"
	sparse          = "smithy.api#sparse"
	streaming       = "smithy.api#streaming"
	mixin           = "smithy.api#mixin"
	enumList        = "smithy.api#enum"
	enumValue       = "smithy.api#enumValue"
	timestampFormat = "smithy.api#timestampFormat"
	jsonName        = "smithy.api#jsonName"
	xmlName         = "smithy.api#xmlName"
	xmlFlattened    = "smithy.api#xmlFlattened"
	xmlAttribute    = "smithy.api#xmlAttribute"
	httpBinding     = "smithy.api#http"
	httpPayload     = "smithy.api#httpPayload"
	httpHeader      = "smithy.api#httpHeader"
	httpQuery       = "smithy.api#httpQuery"
	awsService      = "aws.api#service"
	unwrappedOutput = "aws.customizations#s3UnwrappedXmlOutput"
)

func (t traits) has(id string) bool { return t[id] != nil && t[id].Kind() != 'n' }

// valueOf returns a trait's value, which is zero if the trait is missing or has another form.
func valueOf[T any](t traits, id string) (value T) {
	if t.has(id) {
		_ = json.Unmarshal(t[id], &value, stream.Lenient...)
	}
	return value
}

// over returns the traits of base with t's in their place.
func (t traits) over(base traits) traits {
	all := traits{}
	maps.Copy(all, base)
	maps.Copy(all, t)
	return all
}

const unit = "smithy.api#Unit"

// nameOf returns a shape's name without its namespace.
func nameOf(id string) string { return document.Word(id[strings.IndexByte(id, '#')+1:]) }

// shape returns a shape with all that its mixins give it.
func (m *model) shape(id string) *shape { return m.mix(id, 0) }

func (m *model) mix(id string, depth int) *shape {
	s := m.Shapes[id]
	name, isPrelude := strings.CutPrefix(id, "smithy.api#")
	switch {
	case id == "" || id == unit:
		return &shape{Type: "structure"}
	case s == nil && isPrelude:
		return &shape{Type: strings.TrimPrefix(name, "Primitive")}
	case s == nil:
		m.fail(fmt.Errorf("the shape %.200q is not in the model; "+
			"build the model into one file, as `smithy ast` does", id))
		return &shape{}
	case s.mixed:
		return s
	case depth > mostLevels:
		m.fail(errTooDeep)
		return s
	}
	s.mixed = true
	for _, parent := range slices.Backward(s.Mixins) {
		s.inherit(m.mix(parent.Target, depth+1))
	}
	return s
}

// mostLevels bounds the nesting of mixins, and of lists and maps, which Smithy does not allow to be circular.
const mostLevels = 100

var errTooDeep = schema.LimitError(
	fmt.Sprintf("its mixins, lists or maps nest past the limit of %d levels", mostLevels))

func (m *model) fail(err error) { m.err = cmp.Or(m.err, err) }

func (s *shape) inherit(parent *shape) {
	given := traits{}.over(parent.Traits)
	settings := valueOf[struct {
		Local []string `json:"localTraits"`
	}](given, mixin)
	for _, local := range append(settings.Local, mixin) {
		delete(given, local)
	}
	s.Traits = s.Traits.over(given)
	if s.Members == nil {
		s.Members = map[string]member{}
	}
	for name, inherited := range parent.Members {
		s.Members[name] = s.Members[name].over(inherited)
	}
	s.Member = s.Member.over(parent.Member)
	s.Key = s.Key.over(parent.Key)
	s.Value = s.Value.over(parent.Value)
	s.Operations = append(s.Operations, parent.Operations...)
	s.Resources = append(s.Resources, parent.Resources...)
}

func (m member) over(base member) member {
	return member{Target: cmp.Or(m.Target, base.Target), Traits: m.Traits.over(base.Traits)}
}

// apply gives members the traits that are applied to them from outside, as to one that a mixin declares.
func (m *model) apply() {
	for id, applied := range m.Shapes {
		ownerID, name, isMember := strings.Cut(id, "$")
		if owner := m.Shapes[ownerID]; isMember && applied != nil && owner != nil {
			if owner.Members == nil {
				owner.Members = map[string]member{}
			}
			owner.Members[name] = member{Traits: applied.Traits}.over(owner.Members[name])
		}
	}
}

// operationsOf lists the operations of a service and of its resources, sorted.
func (m *model) operationsOf(service *shape) []string {
	operations := map[string]bool{}
	seen := map[*shape]bool{service: true}
	for queue := []*shape{service}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		lifecycle := []reference{s.Create, s.Put, s.Read, s.Update, s.Delete, s.List}
		for _, op := range slices.Concat(s.Operations, s.CollectionOperations, lifecycle) {
			operations[op.Target] = true
		}
		for _, child := range s.Resources {
			if resource := m.shape(child.Target); !seen[resource] {
				seen[resource] = true
				queue = append(queue, resource)
			}
		}
	}
	delete(operations, "")
	return slices.Sorted(maps.Keys(operations))
}
