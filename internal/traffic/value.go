package traffic

import (
	"bytes"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/codec"
)

// A body past these bounds is not held against another.
const (
	largestCompared = 1 << 20
	deepestCompared = 64
)

// value is a part of a body, for holding an answer against a write. It lives no longer than its Recorder.
type value struct {
	// key is that of a member, and is empty for an element or the top.
	key string
	// text is that of a scalar, and is empty for null. The number 1 and the string "1" are the same.
	text             string
	isObject, isList bool
	children         []*value
}

// parseValue reads JSON, XML or a form. It returns nil for anything else.
func parseValue(body []byte) *value {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte(byteOrderMark)))
	var tokens codec.Tokens
	switch {
	case len(body) == 0 || len(body) > largestCompared:
		return nil
	case body[0] == '{' || body[0] == '[':
		tokens = codec.JSONOf(body)
	case body[0] == '<':
		tokens = codec.NewXML(bytes.NewReader(body))
	default:
		return parseForm(string(body))
	}
	top, err := readValue(tokens, 0)
	if err != nil {
		return nil
	}
	return top
}

// readValue returns nil at the end of an object or a list.
func readValue(tokens codec.Tokens, depth int) (*value, error) {
	token, spelling, err := tokens.Next()
	switch {
	case err != nil || token == codec.Close:
		return nil, err
	case depth > deepestCompared:
		return nil, errUndecodable
	case token == codec.NullToken:
		return &value{}, nil
	case token == codec.TextToken:
		return &value{text: string(tokens.Unescape(spelling))}, nil
	case token == codec.NumberToken:
		return &value{text: plainNumber(string(spelling))}, nil
	case token == codec.BoolToken:
		return &value{text: string(spelling)}, nil
	}
	v := &value{isObject: token == codec.OpenObject, isList: token == codec.OpenArray}
	for {
		child, err := readValue(tokens, depth+1)
		if child != nil && v.isObject {
			key := child.text
			child, err = readValue(tokens, depth+1)
			if child != nil {
				child.key = key
			}
		}
		if child == nil {
			return v, err
		}
		v.children = append(v.children, child)
	}
}

// plainNumber spells 1.0 and 1e0 as 1.
func plainNumber(spelling string) string {
	if !strings.ContainsAny(spelling, ".eE") {
		return spelling
	}
	number, _ := strconv.ParseFloat(spelling, 64) // one that is too large is infinite
	return strconv.FormatFloat(number, 'f', -1, 64)
}

func parseForm(body string) *value {
	form, err := url.ParseQuery(body)
	if err != nil || !strings.Contains(body, "=") {
		return nil
	}
	top := &value{isObject: true}
	for _, key := range slices.Sorted(maps.Keys(form)) {
		for _, text := range form[key] {
			top.children = append(top.children, &value{key: strings.TrimSuffix(key, "[]"), text: text})
		}
	}
	return top
}

// addKeysTo adds the bare keys at any depth. v may be nil.
func (v *value) addKeysTo(keys map[string]bool) {
	if v == nil {
		return
	}
	for _, child := range v.children {
		keys[schema.BareKey(child.key)] = true
		child.addKeysTo(keys)
	}
}

// group is all the values that some keys lead to, with each list replaced by its elements.
type group struct {
	// key is spelled as the first of them has it.
	key    string
	values []*value
	// byKey caches the members, once they have been asked for.
	byKey map[string]*group
}

func (g *group) add(v *value) {
	if !v.isList {
		g.values = append(g.values, v)
		return
	}
	for _, element := range v.children {
		g.add(element)
	}
}

// isFilled reports whether the group has more than null, "", [] and {}.
func (g *group) isFilled() bool {
	return slices.ContainsFunc(g.values, func(v *value) bool { return v.text != "" || len(v.children) > 0 })
}

func groupOf(v *value) *group {
	g := &group{}
	g.add(v)
	return g
}

// members groups the members of the group's objects. Keys are equal whatever their letter case, _ and -.
// g may be nil.
func (g *group) members() map[string]*group {
	if g == nil {
		return nil
	}
	if g.byKey != nil {
		return g.byKey
	}
	var members map[string]*group
	for _, object := range g.values {
		for _, member := range object.children {
			if members == nil {
				members = make(map[string]*group, len(object.children))
			}
			bare := schema.BareKey(member.key)
			if members[bare] == nil {
				members[bare] = &group{key: member.key}
			}
			members[bare].add(member)
		}
	}
	g.byKey = members
	return members
}

// texts returns the set of the group's scalars that are not empty. g may be nil.
func (g *group) texts() map[string]bool {
	if g == nil {
		return nil
	}
	texts := map[string]bool{}
	for _, v := range g.values {
		if v.text != "" {
			texts[v.text] = true
		}
	}
	return texts
}

// place is a value, and the way to it.
type place struct {
	*value
	keys   []string
	inList bool
}

// places yields a body's objects and lists, outermost first, as far down as an envelope reaches.
func (v *value) places(yield func(place) bool) {
	const deepest = 4 // as in $.Response.Result.Items.member
	for queue := []place{{value: v}}; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
		at := queue[0]
		for _, child := range at.children {
			switch {
			case len(child.children) == 0:
			case at.isList:
				queue = append(queue, place{value: child, keys: at.keys, inList: true})
			case len(at.keys) < deepest:
				queue = append(queue, place{value: child, keys: append(slices.Clip(at.keys), child.key), inList: at.inList})
			}
		}
	}
}

// holds reports whether an object has one of some names under a key that identifies, or a list as an element.
func (v *value) holds(names ...string) bool {
	return slices.ContainsFunc(v.children, func(child *value) bool {
		return slices.Contains(names, child.text) && (v.isList || naming.RoleOf(child.key) >= naming.Handle)
	})
}

// names returns the surest ids or names of the outermost object that has any, and how sure they are. v may be nil.
func (v *value) names() (names []string, role naming.Role) {
	if v == nil {
		return nil, naming.NoRole
	}
	for object := range v.places {
		for _, member := range object.children {
			own := naming.RoleOf(member.key)
			if member.text == "" || object.inList || own < max(role, naming.Handle) {
				continue
			}
			if own > role {
				names = nil
				role = own
			}
			names = append(names, member.text)
		}
		if names != nil {
			break
		}
	}
	return names, role
}
