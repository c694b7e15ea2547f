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
// To add a kind of mutation, give it a finding.Event with a name, and add a row to Kinds. `drift prove` then
// tries it, reports it, and saves it among the known crashes.
package mutate
