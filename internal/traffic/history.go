package traffic

import (
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/traffic/route"
)

// history is what one test has done so far. A thing is found again by its URL,
// or by an id or name that a response gave it.
type history struct {
	byPath map[string]*thing
	byName map[schema.Digest]*thing
	// members holds the names that each collection's responses have given.
	members map[member]bool
}

type thing struct {
	sent  *schema.Sent
	after schema.History
}

type member struct {
	collection string
	name       schema.Digest
}

func newHistory() *history {
	return &history{map[string]*thing{}, map[schema.Digest]*thing{}, map[member]bool{}}
}

// step is one request, as the history sees it.
type step struct {
	path   string
	effect schema.History
	// about is the thing that the request addresses, or nil; own means the very thing, not a part of it.
	about *thing
	own   bool
	// after and sent are what its answer follows.
	after schema.History
	sent  *schema.Sent
}

// begin looks up what a request is about.
func (h *history) begin(request Request, call schema.Call) step {
	s := step{path: path.Clean(route.PathOf(request.URL)), effect: effectOf(call)}
	s.about, s.own = h.find(request, call, s.path)
	if s.about != nil {
		s.after = s.about.after
		s.sent = s.about.sent
	}
	creates := s.effect == schema.Written && (!s.own || call.Method == http.MethodPost && call.Operation == "" && s.about == h.byPath[s.path])
	if creates {
		s.about = nil
		s.after = ""
		s.sent = nil
	}
	if request.IsGraphQL() {
		s.sent = request.selection()
	} else if s.effect == schema.Written {
		s.sent = request.sent(s.sent)
	}
	return s
}

func (h *history) find(request Request, call schema.Call, at string) (_ *thing, own bool) {
	if call.Operation != "" {
		const longestSearched = 16 << 10
		text := request.URL + " " + request.RequestBody[:min(len(request.RequestBody), longestSearched)]
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\"=&?,[]{}<> \n", r) }) {
			if known := h.byName[nameOf(word)]; known != nil {
				return known, true
			}
		}
		return nil, false
	}
	for own = true; at != "/"; at, own = path.Dir(at), false {
		if known := h.byName[nameOf(path.Base(at))]; known != nil {
			return known, own
		}
		// What was created in a collection says nothing of its other members.
		if known := h.byPath[at]; known != nil && (own || known.after == schema.Deleted) {
			return known, own
		}
	}
	return nil, false
}

func nameOf(segment string) schema.Digest {
	if plain, err := url.PathUnescape(segment); err == nil {
		segment = plain
	}
	return schema.DigestOf(strings.TrimSuffix(segment, ".json"))
}

// end notes a request that succeeded, and the names in its response.
func (h *history) end(s step, names []infer.Name) {
	for _, name := range names {
		h.members[member{s.path, name.Digest}] = true
	}
	if s.effect == "" {
		return
	}
	changed := s.about
	if changed == nil || !s.own {
		changed = &thing{}
		listed := changed
		if known := h.byPath[s.path]; known != nil && s.effect == schema.Written {
			// A list of the collection shows all that was created in it.
			listed = &thing{s.sent.After(known.sent), schema.Written}
		}
		h.byPath[s.path] = listed
	}
	changed.sent = s.sent
	changed.after = s.effect
	for _, name := range names {
		if known := h.byName[name.Digest]; name.Own && (known == nil || known.after == schema.Deleted) {
			h.byName[name.Digest] = changed
		}
	}
}

// named returns a bit for each segment of a path that a response gave as a name:
// the path's own response, or one of the collection that the segment follows.
func (h *history) named(at string, names []infer.Name) (bits uint64) {
	collection := ""
	for i, segment := range route.Split(at) {
		digest := nameOf(segment)
		isName := h.members[member{collection, digest}]
		for _, name := range names {
			isName = isName || name.Digest == digest && name.Near
		}
		collection += "/" + segment
		if isName {
			bits |= 1 << i
		}
	}
	return bits
}

var (
	readingVerbs  = naming.NewWordList(`describe get list query search lookup head read show batch scan`)
	deletingVerbs = naming.NewWordList(`delete terminate destroy`)
)

// effectOf goes by the method, or in an RPC API, by the verb of the operation.
func effectOf(call schema.Call) schema.History {
	if words := naming.Words(call.Operation[strings.LastIndexByte(call.Operation, '.')+1:]); len(words) > 0 {
		switch {
		case readingVerbs[words[0]]:
			return ""
		case deletingVerbs[words[0]]:
			return schema.Deleted
		}
		return schema.Written
	}
	switch call.Method {
	case http.MethodPost, http.MethodPut, http.MethodPatch:
		return schema.Written
	case http.MethodDelete:
		return schema.Deleted
	}
	return ""
}
