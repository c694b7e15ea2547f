package source

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/flow"
)

// guardFor says which guard to add, about the very operand that the line panics on.
// Where the source does not spell that out, it says so in words instead of code.
func guardFor(u flow.Use) string {
	operand, asserted := operandOf(u)
	switch {
	case u.Kind == flow.Abort:
		return "return an error instead of panicking"
	case operand == "":
		return "check " + cmp.Or(u.Place().Path.Key(), "the value") + " before this line"
	case u.Place().Origin.Host != "" && strings.HasSuffix(operand, ")"):
		return fmt.Sprintf("if raw := %s; !raw.IsNull()", operand)
	case u.Place().Origin.Host != "":
		return fmt.Sprintf("if !%s.IsNull()", operand)
	case u.Kind == flow.Assert:
		return fmt.Sprintf("v, ok := %s.(%s)", operand, cmp.Or(asserted, bind.TypeName(u.Asserted)))
	case u.Kind == flow.Index || u.Kind == flow.SplitIndex:
		return fmt.Sprintf("if len(%s) >= %d", operand, u.Length)
	case u.Kind == flow.Divide:
		return fmt.Sprintf("if %s != 0", operand)
	}
	return fmt.Sprintf("if %s != nil", operand)
}

// operandOf finds the expression at a use's position, which is that of its operator.
func operandOf(u flow.Use) (operand, asserted string) {
	var found ast.Expr
	at := func(operator token.Pos, x ast.Expr) {
		if operator == u.Pos {
			found = x
		}
	}
	suffix := ""
	ast.Inspect(u.Func.Syntax(), func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.StarExpr:
			at(n.Star, n.X)
		case *ast.SelectorExpr:
			at(n.Sel.Pos(), n.X)
		case *ast.IndexExpr:
			at(n.Lbrack, n.X)
		case *ast.SliceExpr:
			at(n.Lbrack, n.X)
		case *ast.BinaryExpr:
			at(n.OpPos, n.Y)
		case *ast.TypeAssertExpr:
			at(n.Lparen, n.X)
			if found == n.X && n.Type != nil {
				asserted = types.ExprString(n.Type)
			}
		case *ast.CallExpr:
			if n.Lparen == u.Pos {
				found, suffix = argumentOf(n, u)
			}
		}
		return found == nil && (node == nil || node.Pos() <= u.Pos && u.Pos < node.End())
	})
	if found == nil {
		return "", ""
	}
	if _, isSimple := ast.Unparen(found).(*ast.StarExpr); isSimple && u.Kind != flow.Assert && suffix == "" {
		found = ast.Unparen(found)
	}
	return types.ExprString(found) + suffix, asserted
}

// argumentOf returns a call's receiver, or the argument that a library panics on with the fields that it selects.
func argumentOf(call *ast.CallExpr, u flow.Use) (argument ast.Expr, fields string) {
	selector, isSelected := call.Fun.(*ast.SelectorExpr)
	switch through := u.Argument; {
	case !through.InCall && isSelected:
		return selector.X, ""
	case through.Number == 0 || call.Ellipsis.IsValid():
		return nil, ""
	case through.Count == len(call.Args):
		argument = call.Args[through.Number-1]
	case through.Count != len(call.Args)+1 || !isSelected:
		return nil, ""
	default:
		argument = append([]ast.Expr{selector.X}, call.Args...)[through.Number-1]
	}
	for place := u.Place(); place != u.Argument.Place; place = place.Parent {
		if place.Field == nil || !place.Field.Exported() {
			return nil, ""
		}
		fields = "." + place.Field.Name() + fields
	}
	if _, isAddress := argument.(*ast.UnaryExpr); isAddress || u.Kind != flow.Deref && u.Kind != flow.MapWrite && fields == "" {
		return nil, ""
	}
	return argument, fields
}
