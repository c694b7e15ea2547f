package schema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// ID is a contract's identity: an endpoint, with Call and Status set, or else
// a named thing. It becomes text only in a report or a file.
type ID struct {
	Call
	Status Status

	Sort    Sort
	Subject string
	// Version is a CRD's version, whose contract is part of the CRD's own.
	Version string
	// Provider is set only where it takes that to tell two contracts apart. A dynamic resource has a mark here.
	Provider string
	// Service names the API, in the models of a vendor that has many with the same routes.
	Service string
}

// Sort says what kind of named thing a contract describes.
type Sort string

// The sorts. A subject with no sort stands for itself.
const (
	FileSort       Sort = "file"
	ResourceSort   Sort = "resource"
	DataSort       Sort = "data"
	ProviderSort   Sort = "provider"
	FunctionSort   Sort = "function"
	EphemeralSort  Sort = "ephemeral"
	ListSort       Sort = "list"
	ActionSort     Sort = "action"
	IdentitySort   Sort = "identity"
	StateStoreSort Sort = "state-store"
	ConfigSort     Sort = "config"
	TypeSort       Sort = "type"
	CRDSort        Sort = "crd"
	// RequestSort is what an operation of a model is sent.
	RequestSort Sort = "request"
)

var sorts = []Sort{
	FileSort, ResourceSort, DataSort, ProviderSort, FunctionSort, EphemeralSort, ListSort,
	ActionSort, IdentitySort, StateStoreSort, ConfigSort, TypeSort, CRDSort, RequestSort,
}

// Of returns the identity of the thing of this sort that is called subject.
func (s Sort) Of(subject string) ID { return ID{Sort: s, Subject: subject} }

// IsEndpoint reports whether the contract is that of an HTTP response.
func (id ID) IsEndpoint() bool { return id.Method != "" }

// Failed reports whether the contract is that of an HTTP response other than 2xx.
func (id ID) Failed() bool { return id.IsEndpoint() && !id.Status.Succeeded() }

func (id ID) String() string {
	if service := id.Service; service != "" {
		id.Service = ""
		return id.String() + " in " + service
	}
	if id.IsEndpoint() {
		return id.Call.String() + " " + id.Status.String()
	}
	text := string(id.Sort) + id.Subject
	if id.Sort != "" && id.Subject != "" {
		text = string(id.Sort) + " " + id.printedSubject()
	}
	if id.Version != "" {
		text += "/" + id.Version
	}
	if id.Provider != "" {
		text += " (" + id.Provider + ")"
	}
	return text
}

// printedSubject quotes a name that would otherwise be read back as something else.
func (id ID) printedSubject() string {
	looksLikeProvider := id.Sort != FileSort && strings.ContainsAny(id.Subject, "(\"\n")
	looksLikeVersion := id.Sort == CRDSort && strings.Contains(id.Subject, "/")
	if looksLikeProvider || looksLikeVersion {
		return strconv.Quote(id.Subject)
	}
	return id.Subject
}

// Compare orders identities as they are printed.
func (id ID) Compare(other ID) int { return strings.Compare(id.String(), other.String()) }

// SortedIDs sorts ids in place, and drops repeats.
func SortedIDs(ids []ID) []ID {
	slices.SortFunc(ids, ID.Compare)
	return slices.Compact(ids)
}

// MarshalText prints the identity.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

var (
	// endpointText captures the method, route, operation and status of "POST / (ListVms) 200".
	endpointText = lazy.Regexp(`^(` + methodPattern + `) (/\S*)(?: \((\S+)\))? (\d{3}|\dXX|default)$`)
	// serviceText captures the two sides of "GET /queues 200 in sqs".
	serviceText = lazy.Regexp(`^((?:` + methodPattern + ` /|request ).*) in (\S+)$`)
	// namedText captures the sort, subject and provider of "resource acme_vm (acme/acme)".
	namedText = lazy.Regexp(`(?s)^([a-z-]+)(?: ([^(].*?))??(?: \((\S+)\))?$`)
)

// UnmarshalText reads an identity from a stored file. Nothing else parses one.
func (id *ID) UnmarshalText(text []byte) error {
	// A name that could not be stored again as it is read stands for itself.
	*id = parseID(string(text))
	if id.String() != string(text) && parseID(id.String()) != *id {
		*id = ID{Subject: string(text)}
	}
	return nil
}

func parseID(text string) (id ID) {
	service := ""
	if parts := serviceText().FindStringSubmatch(text); parts != nil {
		text = parts[1]
		service = parts[2]
	}
	endpoint := endpointText().FindStringSubmatch(text)
	named := namedText().FindStringSubmatch(text)
	file, isFile := strings.CutPrefix(text, string(FileSort)+" ")
	switch {
	case endpoint != nil:
		call := Call{Method: endpoint[1], Route: endpoint[2], Operation: endpoint[3]}
		id = call.Answered(ParseStatus(endpoint[4]))
	case isFile:
		id = FileSort.Of(file)
	case named != nil && slices.Contains(sorts, Sort(named[1])):
		id = parseSubject(Sort(named[1]), named[2])
		id.Provider = named[3]
	default:
		id = ID{Subject: text}
	}
	id.Service = service
	return id
}

// parseSubject reads a name that may be quoted, and that may be followed by a CRD's version.
func parseSubject(sort Sort, text string) ID {
	id := sort.Of(text)
	quoted, err := strconv.QuotedPrefix(text)
	switch {
	case err == nil && quoted[0] == '"':
		id.Subject, _ = strconv.Unquote(quoted) // it has just been checked
		id.Version = strings.TrimPrefix(text[len(quoted):], "/")
	case sort == CRDSort:
		id.Subject, id.Version, _ = strings.Cut(text, "/")
	}
	return id
}
