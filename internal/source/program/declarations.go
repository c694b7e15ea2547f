package program

import (
	"bytes"
	"go/scanner"
	"go/token"
	"iter"
)

// declaration is one top-level declaration of a file, found without parsing it.
type declaration struct {
	file *file
	kind token.Token
	// names has several for a group.
	names    []string
	receiver string
	// start, body and end are offsets. body is that of a function's opening brace, and otherwise end.
	start, body, end int
}

func (d *declaration) text() []byte   { return d.file.text[d.start:d.end] }
func (d *declaration) header() []byte { return d.file.text[d.start:d.body] }

func (d *declaration) size() int { return d.end - d.start }

func (d *declaration) contains(text string) bool { return bytes.Contains(d.text(), []byte(text)) }

// describe reads the kind and the names of a declaration from its text.
func (d *declaration) describe() {
	keyword, rest := nextWord(d.text())
	d.kind = token.Lookup(keyword)
	if d.kind != token.FUNC || d.body == 0 {
		d.body = d.end
	}
	rest = bytes.TrimSpace(rest)
	switch {
	case d.kind == token.IMPORT || d.kind == token.PACKAGE:
	case d.kind == token.FUNC:
		d.describeFunction()
	case bytes.HasPrefix(rest, []byte("(")):
		d.names = namesOfGroup(bytes.TrimSuffix(rest[1:], []byte(")")))
	case d.kind == token.VAR || d.kind == token.CONST:
		d.names = namesOfGroup(rest)
	default:
		name, _ := nextWord(rest)
		d.names = []string{name}
	}
}

// describeFunction takes the first name outside brackets for the function's, and the
// last before it that is no type parameter for the receiver's.
func (d *declaration) describeFunction() {
	d.names = []string{""}
	round, square := 0, 0
	for kind, literal := range tokens(d.text()) {
		switch {
		case kind == token.LPAREN:
			round++
		case kind == token.RPAREN:
			round--
		case kind == token.LBRACK:
			square++
		case kind == token.RBRACK:
			square--
		case kind == token.IDENT && round == 0:
			d.names[0] = literal
			return
		case kind == token.IDENT && square == 0:
			d.receiver = literal
		}
	}
}

// namesOfGroup returns the identifiers that each specification of a group starts with.
func namesOfGroup(text []byte) (names []string) {
	depth := 0
	expected := true
	previous := token.SEMICOLON
	for kind, literal := range tokens(text) {
		switch kind {
		case token.IDENT:
			if expected {
				names = append(names, literal)
			}
			expected = expected && depth == 0
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
			expected = false
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		case token.SEMICOLON:
			expected = depth == 0
		default:
			expected = expected && kind == token.COMMA
		}
		if kind == token.IDENT && previous == token.IDENT && expected {
			names = names[:len(names)-1]
			expected = false // that was the type
		}
		previous = kind
	}
	return names
}

func tokens(text []byte) iter.Seq2[token.Token, string] {
	return func(yield func(token.Token, string) bool) {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
		for {
			if _, kind, literal := s.Scan(); kind == token.EOF || !yield(kind, literal) {
				return
			}
		}
	}
}
