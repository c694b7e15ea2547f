// Package infer turns samples, such as the bodies of responses, into the trees of package schema.
//
// # Reading
//
// An [Inferrer] takes a body as tokens, and adds each value to the node for its path. It keeps no values, only
// observations of their shapes, so its memory grows with the number of distinct paths and answers and not with the
// size of the input. The trees that result are raw. Raw trees can be merged in any order.
//
// # Finishing
//
// [Finish] then makes the decisions that need every sample:
//
//   - which objects are maps, whose keys are data (maps.go)
//   - which strings are enums, and so may be stored (enums.go)
//   - which objects are unions, and over which key (unions.go)
//   - which XML elements are lists (markup.go)
//   - which keys are optional, and what a snapshot keeps of the evidence (finish.go, echo.go)
//
// # Two sides
//
// Two sets of samples of one API can come to different decisions. [Align] makes two finished contracts agree before
// they are compared, and [Accept] merges a new one into its baseline. [Conceal] takes the user's own words out of one.
// [IsSchemaDocument] and [IsFreeForm] tell the objects whose whole content is data.
//
// # Assumptions
//
// The samples of one contract describe one kind of thing. Where they are too few to decide, the spelling of the
// keys does (package naming). A word is stored only if there is a reason to think that the API chose it.
package infer
