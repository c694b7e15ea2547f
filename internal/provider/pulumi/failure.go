package pulumi

import (
	"cmp"
	"errors"
	"slices"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/trace"
)

// crashed closes the process, and looks for the cause in what it has printed.
func (c *pluginProcess) crashed(cause string) *provider.Crash {
	crash := &provider.Crash{Binary: c.plugin.Binary, Cause: cause}
	printed := c.printed()
	c.close()
	crash.Panic, crash.Sites = c.plugin.blame.Panic(trace.FromPanic(printed), c.plugin.Binary, c.plugin.Source)
	return crash
}

func (c *pluginProcess) printed() string {
	if c.output == nil {
		return ""
	}
	return c.output.soFar()
}

// failure is an error that a plugin has answered with.
type failure struct {
	// cause is a *provider.Crash if the plugin threw it, and otherwise a provider.Diagnostic.
	cause  error
	status *status.Status
}

func (f failure) Error() string { return f.cause.Error() }
func (f failure) Unwrap() error { return f.cause }

// explain turns the error of forward into that of an outcome. code is that of a dynamic provider, or empty.
func (c *pluginProcess) explain(err error, code string) error {
	if err == nil || errors.As(err, new(*provider.Crash)) {
		return err
	}
	answer := status.Convert(err)
	if answer.Code() != codes.Unimplemented {
		if thrown := c.thrown(answer.Message(), code); thrown != nil {
			return failure{cause: thrown, status: answer}
		}
	}
	said := withoutCaptured(answer.Message(), code, nil)
	return failure{cause: provider.Diagnostic{Text: said}, status: answer}
}

// thrown returns the exception behind a failed call, or nil. Some hosts answer with its stack, and others print that.
func (c *pluginProcess) thrown(message, code string) *provider.Crash {
	exceptions := trace.Exceptions(message)
	if len(exceptions) == 0 {
		isOfAnother := func(e trace.Exception) bool { return !e.IsReportedAs(message) }
		exceptions = slices.DeleteFunc(trace.Exceptions(c.printed()), isOfAnother)
	}
	if len(exceptions) == 0 {
		return nil
	}
	last := exceptions[len(exceptions)-1]
	script := trace.Script{Dir: cmp.Or(c.plugin.Source, c.workDir), Serialised: code}
	sites := script.Blame(last)
	return &provider.Crash{
		Binary: c.plugin.Binary, IsCaught: true, Panic: withoutCaptured(last.Text, code, sites), Sites: sites,
	}
}

// isUnimplemented reports whether a plugin has said that it lacks a method.
func isUnimplemented(err error) bool {
	failed, _ := errors.AsType[failure](err)
	return failed.status.Code() == codes.Unimplemented
}

// partialResult returns the resource that a failed call has left behind, or nil. The engine keeps it.
func partialResult(err error) *rpc.ErrorResourceInitFailed {
	failed, _ := errors.AsType[failure](err)
	for _, detail := range failed.status.Details() {
		if partial, ok := detail.(*rpc.ErrorResourceInitFailed); ok {
			return partial
		}
	}
	return nil
}
