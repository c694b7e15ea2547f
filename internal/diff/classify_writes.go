package diff

import "github.com/drift/drift/internal/schema"

// writeIndex knows what the tests of one set have written. Each part is filled when first needed.
type writeIndex struct {
	set *schema.Set
	// bodies has each distinct write, and words the words that they sent under each key.
	bodies map[*schema.Sent]bool
	words  map[schema.SentKey]map[string]bool
	// ids has the objects in the answers to all but a GET.
	ids map[schema.Digest]bool
}

func (x *writeIndex) wordsUnder(key schema.SentKey) map[string]bool {
	if x.bodies == nil {
		x.bodies = map[*schema.Sent]bool{}
		x.words = map[schema.SentKey]map[string]bool{}
		for _, c := range x.set.Contracts {
			for _, reply := range c.Replies {
				x.bodies[reply.At.Sent] = true
			}
		}
	}
	if x.words[key] == nil {
		x.words[key] = map[string]bool{}
		for body := range x.bodies {
			_, values := body.Of(key)
			for _, value := range values {
				x.words[key][value.Word] = true
			}
		}
	}
	return x.words[key]
}

// returned reports whether a write has answered with the object of a context, or with one around it.
func (x *writeIndex) returned(at *schema.Context) bool {
	if x.ids == nil {
		x.ids = map[schema.Digest]bool{}
		for _, c := range x.set.Contracts {
			if !isGet(c.ID) {
				c.Root.Walk(x.addIDs)
			}
		}
	}
	for at != nil && !x.ids[at.Subject] {
		at = at.Parent
	}
	return at != nil
}

func (x *writeIndex) addIDs(_ schema.Path, n *schema.Node) {
	if n.Types.Has(schema.Object) {
		for _, o := range n.Observations() {
			x.ids[o.At.Subject] = true
		}
	}
}
