package program

import (
	"bytes"
	"go/token"
)

// split finds the declarations of valid Go. It only counts brackets outside strings and comments.
//
// go/parser would do, but most of a large provider and its SDKs is only searched, and never loaded. With
// go/parser here, `drift diff --source` on terraform-provider-google at 2f31d36f took about a quarter more
// CPU time: 15.3 s against 12.3 s, or 24%. That is the mean of four alternating runs with warm caches, user
// and system time together, the go command's included. The pairs were from 21% to 32% apart.
func split(f *file) []*declaration {
	s := splitter{file: f}
	for i := 0; i < len(f.text); i++ {
		switch c := f.text[i]; {
		case c == ' ' || c == '\t' || c == '\r':
		case c == '\n' || c == ';':
			s.endLine(i)
		case startsComment(f.text, i):
			end := endOfComment(f.text, i)
			if s.depth == 0 && bytes.Contains(f.text[i:end], []byte("\n")) {
				s.endLine(i)
			}
			i = end
		default:
			i = s.readCode(i)
		}
	}
	if s.open != nil {
		s.finish(len(f.text))
	}
	return s.found
}

type splitter struct {
	file  *file
	found []*declaration
	// open is the declaration that is being read, or nil between two.
	open *declaration
	// depth counts the open brackets, and last is the offset of the last byte of code.
	depth, last int
}

// readCode takes a byte that is neither space nor comment, and returns the last offset that it has read.
func (s *splitter) readCode(i int) int {
	if s.open == nil {
		s.open = &declaration{file: s.file, start: i}
	}
	s.last = i
	switch c := s.file.text[i]; c {
	case '"', '\'', '`':
		return endOfLiteral(s.file.text, i)
	case '(', '[', '{':
		s.depth++
		if s.depth == 1 && c == '{' {
			s.open.body = i
		}
	case ')', ']', '}':
		s.depth--
	}
	return i
}

func (s *splitter) endLine(at int) {
	if s.open != nil && s.depth == 0 && canEnd(s.file.text[:s.last+1]) {
		s.finish(at)
	}
}

func (s *splitter) finish(end int) {
	s.open.end = end
	s.open.describe()
	s.found = append(s.found, s.open)
	s.open = nil
}

// canEnd reports whether a line break after text ends a declaration. Of a literal, text has only the opening quote.
func canEnd(text []byte) bool {
	word := len(text)
	for word > 0 && isWordByte(text[word-1]) {
		word--
	}
	if word < len(text) {
		return !token.IsKeyword(string(text[word:]))
	}
	isFraction := len(text) > 1 && text[len(text)-1] == '.' && '0' <= text[len(text)-2] && text[len(text)-2] <= '9'
	return isFraction || bytes.IndexByte([]byte(")]}\"'`"), text[len(text)-1]) >= 0
}

func startsComment(text []byte, i int) bool {
	return text[i] == '/' && i+1 < len(text) && (text[i+1] == '/' || text[i+1] == '*')
}

// endOfComment returns the last offset of a comment. The newline of a line comment is not a part of it.
func endOfComment(text []byte, start int) int {
	content := text[start+2:]
	length := bytes.IndexByte(content, '\n')
	closing := 0
	if text[start+1] == '*' {
		length = bytes.Index(content, []byte("*/"))
		closing = len("*/")
	}
	if length < 0 {
		return len(text)
	}
	return start + 1 + length + closing
}

func endOfLiteral(text []byte, start int) int {
	i := start + 1
	for ; i < len(text) && text[i] != text[start]; i++ {
		if text[i] == '\\' && text[start] != '`' {
			i++
		}
	}
	return i
}
