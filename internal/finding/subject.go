package finding

import "errors"

// Subject is the one thing that an error kept from being checked. It stays the same however the error is worded,
// so that alerts can tell a failure that goes on from one that spreads. The zero value names nothing in particular.
type Subject struct {
	Kind SubjectKind `json:"kind"`
	Name string      `json:"name,omitzero"`
}

// SubjectKind is the sort of thing that a Subject names.
type SubjectKind string

// The kinds of subject.
const (
	// ResourceSubject is named by the address of a resource or data source.
	ResourceSubject SubjectKind = "resource"
	// TestSubject is named as `go test` does.
	TestSubject SubjectKind = "test"
	// FileSubject is named by a path, or by the pattern that found no file.
	FileSubject SubjectKind = "file"
	// ShardSubject is named as in "2/5".
	ShardSubject SubjectKind = "shard"
	// SourceSubject is the provider's source, and has no name.
	SourceSubject SubjectKind = "source"
)

type subjectError struct {
	error
	subject Subject
}

func (e subjectError) Unwrap() error { return e.error }

// About gives an error a subject, and leaves its message as it is. It returns nil for nil.
func About(kind SubjectKind, name string, err error) error {
	if err == nil {
		return nil
	}
	return subjectError{error: err, subject: Subject{Kind: kind, Name: name}}
}

// SubjectOf returns the subject that About gave to err, or to an error that it wraps.
func SubjectOf(err error) Subject {
	about, _ := errors.AsType[subjectError](err)
	return about.subject
}
