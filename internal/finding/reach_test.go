package finding

import "testing"

func TestWhatAReachCovers(t *testing.T) {
	crash := func(address string, site Site) Verdict {
		return Verdict{Impact: Panic, Proven: true, Addresses: []string{address}, Sites: []Site{site}}
	}
	line := Site{File: "vm.go", Line: 7, Function: "read", Code: "use(*vm.Image)"}
	known := Reach{}.With(crash("vm.a", line).Places()...)
	for name, test := range map[string]struct {
		now  Verdict
		want bool
	}{
		"the same":           {crash("vm.a", line), true},
		"another resource":   {crash("vm.b", line), false},
		"another line":       {crash("vm.a", Site{File: "vm.go", Line: 8, Function: "read", Code: "use(zone)"}), false},
		"the line moved":     {crash("vm.a", Site{File: "vm.go", Line: 9, Function: "read", Code: line.Code}), true},
		"without its source": {crash("vm.a", Site{File: "vm.go", Line: 7, Function: "read"}), true},
		"only predicted":     {crash("vm.a", Site{File: "vm.go", Line: 8, Predicted: true}), true},
	} {
		if got := known.Covers(test.now.Places()...); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
