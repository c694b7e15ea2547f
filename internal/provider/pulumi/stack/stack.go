// Package stack has the user's own pulumi CLI preview a refresh, with each plugin behind a relay.
//
// It takes a project's folder and the name of a stack, and gives a project.Project. It assumes that the stack's
// export names every provider that a refresh needs, and that the program would give the inputs which it last gave.
package stack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/drift/drift/internal/provider/project"
	"github.com/drift/drift/internal/provider/pulumi"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/support/stream"
)

// Stack is one of a Pulumi project's.
type Stack struct {
	Dir string
	// Name is empty for the one that is selected.
	Name string
	// Args are further arguments of the refresh.
	Args []string
	Env  process.Environment
}

// cliSettings keep the CLI from asking for updates, and from writing a log of calls, which would hold secrets.
var cliSettings = process.Environment{
	"PULUMI_SKIP_UPDATE_CHECK": "true", "PULUMI_DEBUG_GRPC": "", pulumi.AttachVariable: "",
}

func (s Stack) findCLI() (string, error) {
	cli := process.LookPath("pulumi", s.Env, s.Dir)
	if cli == "" {
		return "", fmt.Errorf("previewing %s needs pulumi; put it on PATH", s.Dir)
	}
	return cli, nil
}

// Flag returns the value that some arguments of the CLI give a flag under either of its names, or "".
func Flag(args []string, long, short string) string {
	for i, argument := range args {
		flag, value, isJoined := strings.Cut(argument, "=")
		switch {
		case flag != long && flag != short:
		case isJoined:
			return value
		case i+1 < len(args):
			return args[i+1]
		}
	}
	return ""
}

// onStack adds the flag that chooses the stack. Every command needs it, though only the refresh was given it.
func (s Stack) onStack(args ...string) []string {
	if name := cmp.Or(Flag(s.Args, "--stack", "-s"), s.Name); name != "" {
		return append(args, "--stack="+name)
	}
	return args
}

// failed is a CLI that has ended with an error.
type failed struct{ project.Diagnostic }

func (f failed) Error() string { return f.Text }

// run returns what the CLI prints. Its error is a failed, whose text can hold values, if the CLI did run.
func (s Stack) run(ctx context.Context, env process.Environment, args ...string) ([]byte, error) {
	cli, err := s.findCLI()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, project.Timeout)
	defer cancel()
	cmd := process.Command(ctx, s.Env.With(cliSettings, env), cli, append(args, "--non-interactive", "--color=never")...)
	defer cmd.Kill()
	cmd.Dir = s.Dir
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	switch {
	case err == nil:
		return stdout, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("`pulumi %s` in %s did not end: %w", args[0], s.Dir, ctx.Err())
	case cmd.ProcessState == nil:
		return nil, fmt.Errorf("cannot start %s: %w", cli, err)
	}
	said := cmp.Or(errorsIn(stderr.String()+string(stdout)), cmd.ProcessState.String())
	return nil, failed{project.Diagnostic{Text: said, Own: secret.NewVocabulary(cli, pulumi.AttachVariable)}}
}

var errorLine = lazy.Regexp(`(?m)^\s*error: (.+)$`)

func errorsIn(printed string) string {
	var messages []string
	for _, match := range errorLine().FindAllStringSubmatch(printed, -1) {
		messages = append(messages, match[1])
	}
	return strings.Join(collect.Distinct(messages), "; ")
}

// explain words the error of run without a value. what says what the CLI was to do.
func (s Stack) explain(what string, err error) error {
	if f, hasRun := errors.AsType[failed](err); hasRun {
		return fmt.Errorf("pulumi could not %s in %s: %s", what, s.Dir, f.Said(s.Env.UserValues()))
	}
	return err
}

// export is a stack's state. Its secrets stay encrypted, and show only where they are.
type export struct {
	text      []byte
	resources []pulumi.Resource
}

func (s Stack) export(ctx context.Context) (export, error) {
	printed, err := s.run(ctx, nil, s.onStack("stack", "export")...)
	if err != nil {
		return export{}, fmt.Errorf("%w; check `stack`, and that you are logged in", s.explain("read the stack", err))
	}
	var document struct {
		Deployment struct {
			Resources []pulumi.Resource `json:"resources"`
		} `json:"deployment"`
	}
	if err := stream.Unmarshal(printed, &document); err != nil {
		return export{}, fmt.Errorf("the export of the stack in %s: %w", s.Dir, err)
	}
	return export{text: printed, resources: document.Deployment.Resources}, nil
}
