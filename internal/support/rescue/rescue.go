// Package rescue turns a panic of drift's own into an error, so that a fault in one probe leaves the rest to report.
//
// Each goroutine that drift starts runs its work through this package. The error names the line, and holds
// nothing of the panic's value unless the runtime worded that, since a value could be part of a response.
package rescue

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Try returns the error of work, or one for its panic.
func Try(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause // another goroutine's, passed on
		default:
			err = failure{place: origin(), cause: describe(cause)}
		}
	}()
	return work()
}

type failure struct{ place, cause string }

func (f failure) Error() string {
	return fmt.Sprintf("drift itself failed at %s (%s); please report this", f.place, f.cause)
}

// Do is Try for work that has no error of its own.
func Do(work func()) error {
	return Try(func() error {
		work()
		return nil
	})
}

func describe(cause any) string {
	if fault, ok := cause.(runtime.Error); ok {
		return fault.Error()
	}
	return fmt.Sprintf("a panic of type %T", cause)
}

// origin names the line that is panicking, without the folders of the machine that built it.
func origin() string {
	const ownFrames = 3 // Callers, origin and the deferred function
	counters := make([]uintptr, 32)
	frames := runtime.CallersFrames(counters[:runtime.Callers(ownFrames, counters)])
	for {
		frame, more := frames.Next()
		inRuntime := strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/")
		if !inRuntime || !more {
			return fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(frame.File)), path.Base(frame.File), frame.Line)
		}
	}
}
