package tfconfig

import "testing"

func FuzzModule(f *testing.F) {
	f.Add(`resource "a_b" "c" { x = [for y in a_b.d[*].e : { z = y.f }] }`, false)
	f.Add(`{"resource": {"a_b": {"c": {"dynamic": {"d": {"for_each": [1], "content": {"e": "${a_b.c.d}"}}}}}}}`, true)
	f.Fuzz(func(_ *testing.T, text string, isJSON bool) {
		if body, err := parseText([]byte(text), map[bool]string{false: "a.tf", true: "a.tf.json"}[isJSON]); err == nil {
			m := newModule()
			_ = m.add(file{Body: body, overrides: false})
			_ = m.add(file{Body: body, overrides: true})
		}
	})
}
