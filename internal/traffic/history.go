package traffic

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/traffic/route"
)

// history is what one test has done so far. An answer may lack a field because the test did not send it, or has
// deleted the thing, so each answer is filed with the last write to the thing that it is about.
// A thing is found again by its URL, or by an id or name that a response gave it.
type history struct {
	byPath map[string]*thing
	byName map[schema.Digest]*thing
	// members holds the names that each collection's responses have given.
	members map[member]bool
}

// thing is a resource that the test has written or deleted.
type thing struct {
	sent  *schema.Sent
	after schema.History
	// write is the latest, and is nil once the thing is deleted.
	write *write
}

type member struct {
	collection string
	name       schema.Digest
}

func newHistory() *history {
	return &history{byPath: map[string]*thing{}, byName: map[schema.Digest]*thing{}, members: map[member]bool{}}
}

// step is one request, as the history sees it.
type step struct {
	path string
	// effect is what the request does. It is empty for a read.
	effect schema.History
	// about is the known thing that the request addresses, or nil.
	about *thing
	// isWhole is set if it addresses that very thing, and not a part of it.
	isWhole bool
	// after and sent are what its answer follows.
	after schema.History
	sent  *schema.Sent
	// write is the request itself if it writes, and else the latest write to that very thing. It may be nil.
	write *write
}

// begin looks up what a request is about.
func (h *history) begin(request Request, call schema.Call) step {
	s := step{path: path.Clean(route.PathOf(request.URL)), effect: effectOf(request, call)}
	if call.Operation != "" {
		s.about = h.findInRequest(request)
		s.isWhole = s.about != nil
	} else {
		s.about, s.isWhole = h.findByPath(s.path)
	}
	postsToCollection := call.Method == http.MethodPost && call.Operation == "" && s.about == h.byPath[s.path]
	createsAnother := s.effect == schema.Written && (!s.isWhole || postsToCollection)
	if createsAnother {
		s.about = nil
	}
	if s.about != nil {
		s.after = s.about.after
		s.sent = s.about.sent
	}
	if s.about != nil && s.isWhole && s.effect == "" {
		s.write = s.about.write
	}
	if request.IsGraphQL() {
		s.sent = request.selection()
	} else if s.effect == schema.Written {
		s.sent = request.sent(s.sent)
	}
	return s
}

// findInRequest is for an RPC API, which names the thing anywhere in the query or the body.
func (h *history) findInRequest(request Request) *thing {
	const longestSearched = 16 << 10 // the id comes early, and a large body is an upload
	isSeparator := func(r rune) bool { return strings.ContainsRune("\"=&?,[]{}<> \n", r) }
	text := request.URL + " " + request.RequestBody[:min(len(request.RequestBody), longestSearched)]
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		if known := h.byName[nameOf(word)]; known != nil {
			return known
		}
	}
	return nil
}

// findByPath returns the thing at a path, or else the nearest one that the path lies below.
func (h *history) findByPath(whole string) (_ *thing, isWhole bool) {
	for at := whole; at != "/"; at = path.Dir(at) {
		isWhole = at == whole
		if known := h.byName[nameOf(path.Base(at))]; known != nil {
			return known, isWhole
		}
		// What was created in a collection says nothing of its other members.
		known := h.byPath[at]
		if known != nil && (isWhole || known.after == schema.Deleted) {
			return known, isWhole
		}
	}
	return nil, false
}

// nameOf returns the name that a segment of a URL stands for.
func nameOf(segment string) schema.Digest {
	if plain, err := url.PathUnescape(segment); err == nil {
		segment = plain
	}
	return schema.DigestOf(strings.TrimSuffix(segment, ".json"))
}

// end notes a request that succeeded, and the names in its response.
func (h *history) end(s step, names []infer.Name) {
	for _, name := range names {
		h.members[member{collection: s.path, name: name.Digest}] = true
	}
	if s.effect == "" {
		return
	}
	changed := s.about
	if changed == nil || !s.isWhole {
		changed = h.addThing(s)
	}
	changed.sent = s.sent
	changed.after = s.effect
	changed.write = s.write
	for _, name := range names {
		known := h.byName[name.Digest]
		isFree := known == nil || known.after == schema.Deleted
		if name.Own && isFree {
			h.byName[name.Digest] = changed
		}
	}
}

// addThing files a new thing under the path of the request that changed it.
func (h *history) addThing(s step) *thing {
	added := &thing{}
	earlier := h.byPath[s.path]
	h.byPath[s.path] = added
	if earlier != nil && s.effect == schema.Written {
		// The path is a collection, and a list of it shows all that was created there.
		h.byPath[s.path] = &thing{sent: s.sent.After(earlier.sent), after: schema.Written, write: s.write}
	}
	return added
}

// named returns a bit for each segment of a path that a response gave as a name:
// the path's own response, or one of the collection that the segment follows.
func (h *history) named(at string, names []infer.Name) (bits uint64) {
	collection := ""
	for i, segment := range route.Split(at) {
		digest := nameOf(segment)
		wasListed := h.members[member{collection: collection, name: digest}]
		isSegment := func(name infer.Name) bool { return name.Digest == digest && name.Near }
		if wasListed || slices.ContainsFunc(names, isSegment) {
			bits |= 1 << i
		}
		collection += "/" + segment
	}
	return bits
}

// These verbs start the operations of an RPC API that read and that delete. Any other is taken for a write.
// A mistake here only weakens evidence. Request.OnlyReads, where one could repeat a write, has a stricter test.
var (
	readingVerbs  = naming.NewWordList(`describe get list query search lookup head read show batch scan`)
	deletingVerbs = naming.NewWordList(`delete terminate destroy`)
)

// effectOf goes by the method, or in an RPC API, by the operation.
func effectOf(request Request, call schema.Call) schema.History {
	if words := naming.Words(withoutService(call.Operation)); len(words) > 0 {
		return effectOfOperation(request, words)
	}
	switch call.Method {
	case http.MethodPost, http.MethodPut, http.MethodPatch:
		return schema.Written
	case http.MethodDelete:
		return schema.Deleted
	}
	return ""
}

// effectOfOperation takes the words of its name. GraphQL says by itself what reads, and may put the verb last.
func effectOfOperation(request Request, words []string) schema.History {
	isGraphQL := request.IsGraphQL()
	switch {
	case isGraphQL && request.OnlyReads(), !isGraphQL && readingVerbs[words[0]]:
		return ""
	case deletingVerbs[words[0]], isGraphQL && deletingVerbs[words[len(words)-1]]:
		return schema.Deleted
	}
	return schema.Written
}
