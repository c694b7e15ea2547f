// Package infer turns samples into contracts.
package infer

import "github.com/drift/drift/internal/schema"

// The types of inference.
type (
	Inferrer = schema.Inferrer
	Options  = schema.Options
	Sample   = schema.Sample
	Name     = schema.Name
)

// The constants of inference.
const (
	Hidden      = schema.Hidden
	LongestWord = schema.LongestWord
)

// The steps of inference.
var (
	New            = schema.NewInferrer
	Finish         = (*schema.Set).Settle
	FinishContract = (*schema.Contract).Settle
	Align          = schema.Align
	Conceal        = (*schema.Contract).Conceal
	ReadAs         = (*schema.Set).ReadAs
	IsEmptyList    = (*schema.Contract).IsEmptyList
	IsSingle       = (*schema.Node).Single
)

// Accept makes observed the baseline that results from accepting it over known.
func Accept(known, observed *schema.Contract) { observed.Accept(known) }
