//go:build unix

package process

import (
	"bufio"
	"errors"
	"testing"
)

func TestAChildGetsOnlyItsOwnVariables(t *testing.T) {
	t.Setenv("OUTER", "leaked")
	cmd := Command(t.Context(), System().With(Environment{"OWN": "given"}), "sh", "-c", `echo "$OWN $OUTER"`)
	defer cmd.Kill()
	output, err := cmd.Output()
	if err != nil || string(output) != "given \n" {
		t.Errorf("got %q (%v)", output, err)
	}
}

// The output ends only when the grandchild, which holds it open, is gone too.
func TestKillEndsTheChildrenOfTheProgram(t *testing.T) {
	cmd := Command(t.Context(), System(), "sh", "-c", "(sleep 20; echo alive) & echo started; wait")
	defer cmd.Kill()
	output, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(output)
	if !lines.Scan() {
		t.Fatal("it did not start")
	}
	cmd.Kill()
	if lines.Scan() {
		t.Errorf("after the kill it said %q", lines.Text())
	}
	_ = cmd.Wait() // it was killed
}
