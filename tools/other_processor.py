"""Rewrite code so that it rounds as another processor might."""

import ast
from typing import Any

import numpy as np

RANDOM = np.random.default_rng(0)


def shuffled_product(A: Any, B: Any) -> Any:
    plain = {type(A), type(B)} == {np.ndarray} and np.result_type(A, B).kind == "f"
    if not (plain or hasattr(A, "detach") and hasattr(B, "detach")) or A.shape[-1] == 1:
        return A @ B
    order = RANDOM.permutation(A.shape[-1])
    A, B = A[..., order], B[order] if B.ndim == 1 else B[..., order, :]
    if plain and A.size * B.size < 10**6 and RANDOM.random() < 0.5:  # as if fused
        return (A.astype(np.longdouble) @ B).astype(np.result_type(A, B))
    return A @ B


def last_place_off(y: Any) -> Any:
    if getattr(y, "dtype", None) != np.float64:
        return y
    moved = (np.asarray(y).view(np.int64) % 3 == 0) & (y != np.rint(y))
    return np.where(moved, np.nextafter(y, 0), y)[()]


class _OtherProcessor(ast.NodeTransformer):
    @staticmethod
    def call(name: str, *arguments: ast.expr) -> ast.expr:
        function = ast.parse(f"__import__('{__name__}').other_processor.{name}", mode="eval").body
        return ast.Call(function, list(arguments), [])

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        is_product = isinstance(node.op, ast.MatMult)
        return self.call("shuffled_product", node.left, node.right) if is_product else node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        inexact = ast.unparse(node.func) in ("np.exp", "np.log", "np.sin", "np.cos")
        return self.call("last_place_off", node) if inexact else node


def parse(source: str, seed: int) -> ast.Module:
    """Seed 0 leaves the arithmetic alone."""
    tree = ast.parse(source)
    return ast.fix_missing_locations(_OtherProcessor().visit(tree)) if seed else tree
