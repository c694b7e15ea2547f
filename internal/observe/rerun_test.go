package observe

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/process"
)

func TestARerunLeavesOutTests(t *testing.T) {
	const pattern = `^TestA$/^v1\.2$|^TestB$`
	skip := skipped{"TestA/v1.2", "TestB", "TestB/sub"}
	for _, c := range []struct{ command, flags, wantCommand, wantFlags string }{
		{"make test", "", "make test", "-skip=P -v"},
		{"go test", "-mod=vendor -skip=Slow", "go test", "-skip=P -mod=vendor -skip=Slow|P -v"},
		{"go test -skip=Slow .", "", "go test -skip=Slow|P .", "-skip=P -v"},
		{"go test -skip Slow .", "", "go test -skip Slow|P .", "-skip=P -v"},
	} {
		command, env := skip.leaveOut(strings.Fields(c.command), process.Environment{"GOFLAGS": c.flags})
		got := strings.ReplaceAll(strings.Join(command, " ")+", "+env["GOFLAGS"], pattern, "P")
		if want := c.wantCommand + ", " + c.wantFlags; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for test, want := range map[string]bool{"TestA": false, "TestA/v1.2": true, "TestB/any": true, "TestBig": false} {
		if skip.has(test) != want {
			t.Errorf("%s: want skipped to be %t", test, want)
		}
	}
}
