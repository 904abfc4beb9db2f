"""Every small change to a solution's text: another operator, constant, function or argument."""

import ast
import copy

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt],
    ast.Eq: [ast.LtE, ast.GtE],
    ast.NotEq: [ast.Lt, ast.Gt],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
NAMES = {
    "float64": ["float32", "float16"],
    "float32": ["float16", "float64"],
    "int32": ["int16", "float32"],
    "max": ["min", "mean"],
    "min": ["max"],
    "all": ["any"],
    "any": ["all"],
    "sum": ["mean", "nansum"],
    "mean": ["sum"],
    "rint": ["floor", "trunc"],
    "round": ["int"],
    "isnan": ["isinf"],
    "isfinite": ["isreal"],
}


def _replacements(node):
    def changed(**fields):
        return type(node)(**(dict(ast.iter_fields(node)) | fields))

    match node:
        case ast.Constant(bool(flag)):
            yield ast.Constant(not flag)
        case ast.Constant(int(number)):
            yield from map(ast.Constant, (number + 1, number - 1))
        case ast.Constant(float(number)) if number:
            yield from map(ast.Constant, (number * 1.001, number / 2))
        case ast.BinOp(left, operator, right):
            yield from (left, right)
            yield from (changed(op=kind()) for kind in OPERATORS.get(type(operator), ()))
            if isinstance(operator, ast.Div):
                yield changed(right=ast.BinOp(right, ast.Add(), ast.Constant(1e-8)))
        case ast.BoolOp(operator, values):
            yield from values
            yield from (changed(op=kind()) for kind in OPERATORS[type(operator)])
        case ast.Compare(ops=[operator]):
            yield from (changed(ops=[kind()]) for kind in OPERATORS.get(type(operator), ()))
        case ast.IfExp(_, body, otherwise):
            yield from (body, otherwise)
        case ast.If():
            yield ast.Pass()
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Call(ast.Attribute(value, "astype" | "copy")):
            yield value
        case ast.Call(_, arguments, keywords):
            yield from arguments[:2]
            yield from (changed(keywords=[k for k in keywords if k is not e]) for e in keywords)
        case ast.Attribute(attr=name):
            yield from (changed(attr=other) for other in NAMES.get(name, ()))
        case ast.Name(name):
            yield from (changed(id=other) for other in NAMES.get(name, ()))


class _Swap(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(text):
    """Pairs of a change, in words, and the text with that change."""
    tree = ast.parse(text)
    for place, node in enumerate(ast.walk(tree)):
        for new in _replacements(node):
            twin = copy.deepcopy(tree)
            _Swap(list(ast.walk(twin))[place], new).visit(twin)
            before, after = (ast.unparse(each).partition("\n")[0] for each in (node, new))
            yield f"{before} -> {after}", ast.unparse(twin)
