// Package mutate changes one thing in a recorded exchange, for a trial.
//
// It takes an exchange and what is to happen to it, and gives an Edit of its body, status or headers.
// There are two sources of edits:
//
//	kinds.go    what `drift prove` tries on every field before anything has drifted, such as a null
//	changes.go  a change that a comparison has found, put into an answer or taken out of one
//
// It assumes that a snapshot has no values, so where it needs one it makes up an example of the shape.
//
// # Adding a kind
//
// Give it a finding.Event with a name, and add a row to Kinds. `drift prove` then tries it, reports it in every
// format, and saves it among the known crashes. Name it in the table in docs/running.md, which a test checks, and in
// the command's help. Two things do not follow by themselves:
//
//   - Source analysis predicts nothing for it, unless command/prove/predictions.go maps it to a change.
//   - A resource that it drops is a crash, unless trial.Result takes that for expected.
package mutate
