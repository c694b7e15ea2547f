package codec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/support/stream"
)

func scan(j *JSON) (tokens []string, err error) {
	for more, _ := j.More(); more || len(j.closers) > 0; more, _ = j.More() {
		token, spelling, err := j.Next()
		if err != nil {
			return tokens, err
		}
		tokens = append(tokens, fmt.Sprint(token, string(spelling)))
	}
	return tokens, nil
}

func decode(data []byte) (tokens []string, err error) {
	kinds := map[jsontext.Kind]Token{
		'{': OpenObject, '[': OpenArray, '}': Close, ']': Close,
		'"': TextToken, '0': NumberToken, 't': BoolToken, 'f': BoolToken, 'n': NullToken,
	}
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(data), stream.Lenient...); ; {
		var spelling []byte
		kind := decoder.PeekKind()
		if kinds[kind] > Close {
			spelling, err = decoder.ReadValue()
		} else {
			_, err = decoder.ReadToken()
		}
		switch {
		case errors.Is(err, io.EOF):
			return tokens, nil
		case err != nil:
			return tokens, err
		case kind == '"':
			spelling = spelling[1 : len(spelling)-1]
		}
		tokens = append(tokens, fmt.Sprint(kinds[kind], string(spelling)))
	}
}

func FuzzJSONAgreesWithJsontext(f *testing.F) {
	for _, seed := range []string{
		`{"a\"}":[1,-2.5e+3,true,false,null,{}],"b":"\\\u00e9"} [ ] 0`, `{"a":tru}`, `["a\`, `[1,]`, `{"a":1]`, `{1:2}`, `{"a" 1}`, `[01]`,
		`-`, `1.`, `1e`, `"\u12g4"`, "\"a\n\"", `[1 2]`, `1,2`, `]`, `{"a":}`, `{"a":1,}`, "\"\xff\"", `["` + strings.Repeat("a", 3000) + `"]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		want, wantErr := decode(slices.Clone(data))
		if wantErr != nil && strings.Contains(wantErr.Error(), "depth") {
			return // inference has its own, lower limit
		}
		for _, j := range []*JSON{JSONOf(data), NewJSON(iotest.OneByteReader(bytes.NewReader(data)))} {
			if got, err := scan(j); (err == nil) != (wantErr == nil) || err == nil && !slices.Equal(got, want) {
				t.Errorf("%q (%v), want %q (%v)", got, err, want, wantErr)
			}
		}
	})
}
