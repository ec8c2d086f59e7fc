"""A register of floats as one Numba value, with arithmetic. LLVM lowers it to AVX-512, AVX2 or NEON.

Where a function takes a row or a vector it also takes a tuple of them, and then acts on each.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from w2v_paddle.jit import FAST_MATH

CACHE_LINE = 16  # floats
_FEATURES = binding.get_host_cpu_features().flatten() if config.CPU_FEATURES is None else config.CPU_FEATURES
WIDTH = 16 if "+avx512f" in _FEATURES else 8
_I32 = ir.IntType(32)


class VectorType(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"float32x{lanes}")


def _floats(lanes: int) -> ir.VectorType:
    return ir.VectorType(ir.FloatType(), lanes)


@register_model(VectorType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, _floats(kind.lanes))


class _Emitter:
    """The code generator's arguments, with the few steps that every operation here needs."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.signature, self.values = context, builder, signature, values

    def each(self, argument: int) -> list[Any]:
        """An argument's values: those of a tuple, or the one."""
        value, kind = self.values[argument], self.signature.args[argument]
        return cgutils.unpack_tuple(self.builder, value) if isinstance(kind, types.BaseTuple) else [value]

    def result(self, values: list[Any]) -> Any:
        kind = self.signature.return_type
        return (
            self.context.make_tuple(self.builder, kind, values)
            if isinstance(kind, types.UniTuple)
            else values[0]
        )

    def addresses(self) -> list[Any]:
        """Of table[row, column] for each row, when those are the first three arguments."""
        table_type, row_type, column_type = self.signature.args[:3]
        table = self.context.make_array(table_type)(self.context, self.builder, self.values[0])
        column = self.context.cast(self.builder, self.values[2], column_type, types.intp)
        rows = [self.context.cast(self.builder, row, _member(row_type), types.intp) for row in self.each(1)]
        return [
            cgutils.get_item_pointer(self.context, self.builder, table_type, table, [r, column]) for r in rows
        ]

    def shuffle(self, a: Any, b: Any, lanes: Any) -> Any:
        return self.builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_I32, len(lanes)), list(lanes)))

    def vectors(self, argument: int, count: int, lanes: int) -> list[Any]:
        """An argument as `count` vectors: a number fills every lane, and a lone value serves for all."""
        values, kind = self.each(argument), _member(self.signature.args[argument])
        if not isinstance(kind, VectorType):
            numbers = [self.context.cast(self.builder, value, kind, types.float32) for value in values]
            firsts = [self.builder.insert_element(_floats(lanes)(None), n, _I32(0)) for n in numbers]
            values = [self.shuffle(first, first, [0] * lanes) for first in firsts]
        return values * (count // len(values))


def _emit(generate: Callable[[_Emitter], Any]) -> Callable[..., Any]:
    return lambda *arguments: generate(_Emitter(*arguments))


def _member(kind: Any) -> Any:
    return kind.dtype if isinstance(kind, types.UniTuple) else kind


def _shaped_like(member: Any, *kinds: Any) -> Any:
    counts = [kind.count for kind in kinds if isinstance(kind, types.UniTuple)]
    return types.UniTuple(member, counts[0]) if counts else member


def _define(function: Any, operation: Callable[..., Any], arity: int) -> None:
    """Let `function` take vectors, with a number in the place of any but one."""

    @type_callable(function)
    def typer(_: Any) -> Any:
        def first_vector(*kinds: Any) -> Any:
            return next((kind for kind in kinds if isinstance(kind, VectorType)), None)

        return (lambda a: first_vector(a)) if arity == 1 else (lambda a, b: first_vector(a, b))

    def generate(code: _Emitter) -> Any:
        lanes = code.signature.return_type.lanes
        return operation(code.builder, *(code.vectors(k, 1, lanes)[0] for k in range(arity)))

    pairs = [(VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)]
    for kinds in [(VectorType,)] if arity == 1 else pairs:
        lower_builtin(function, *kinds)(_emit(generate))


def _llvm_function(name: str) -> Callable[..., Any]:
    def call(builder: Any, x: Any) -> Any:
        kind = ir.FunctionType(x.type, [x.type])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{x.type.count}f32")
        return builder.call(function, [x])

    return call


def maximum(a: Any, b: Any) -> Any:
    """Of two vectors, lane by lane; `b` where either is NaN. For compiled code only."""
    raise NotImplementedError


for _functions, _operation in {
    (operator.add, operator.iadd): lambda builder, a, b: builder.fadd(a, b, flags=FAST_MATH),
    (operator.sub,): lambda builder, a, b: builder.fsub(a, b, flags=FAST_MATH),
    (operator.mul, operator.imul): lambda builder, a, b: builder.fmul(a, b, flags=FAST_MATH),
    (operator.truediv,): lambda builder, a, b: builder.fdiv(a, b, flags=FAST_MATH),
    (maximum,): lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b),
}.items():
    for _function in _functions:
        _define(_function, _operation, 2)
_define(abs, _llvm_function("fabs"), 1)


@intrinsic
def rough_inverse_root(_: Any, x: Any) -> Any:
    """Within 4%, from halving and negating the exponent in the float's bits."""

    def generate(code: _Emitter) -> Any:
        whole = ir.VectorType(_I32, x.lanes)
        halved = code.builder.lshr(code.builder.bitcast(code.values[0], whole), whole([1] * x.lanes))
        return code.builder.bitcast(code.builder.sub(whole([0x5F375A86] * x.lanes), halved), _floats(x.lanes))

    return x(x), _emit(generate)


@intrinsic
def where_negative(_: Any, x: Any, then: Any, otherwise: Any) -> Any:
    def generate(code: _Emitter) -> Any:
        test, *choices = (code.vectors(k, 1, x.lanes)[0] for k in range(3))
        return code.builder.select(code.builder.fcmp_ordered("<", test, test.type(None)), *choices)

    return x(x, then, otherwise), _emit(generate)


@intrinsic
def splat(_: Any, number: Any) -> Any:
    def generate(code: _Emitter) -> Any:
        return code.result(code.vectors(0, len(code.each(0)), WIDTH))

    return _shaped_like(VectorType(WIDTH), number)(number), _emit(generate)


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    def generate(code: _Emitter) -> Any:
        pointers = [code.builder.bitcast(at, _floats(WIDTH).as_pointer()) for at in code.addresses()]
        return code.result([code.builder.load(pointer, align=4) for pointer in pointers])

    return _shaped_like(VectorType(WIDTH), row)(table, row, column), _emit(generate)


def _writer(accumulate: bool) -> Any:
    def write(_: Any, table: Any, row: Any, column: Any, vector: Any) -> Any:
        def generate(code: _Emitter) -> None:
            for at, value in zip(code.addresses(), code.each(3), strict=True):
                pointer = code.builder.bitcast(at, value.type.as_pointer())
                if accumulate:
                    value = code.builder.fadd(code.builder.load(pointer, align=4), value, flags=FAST_MATH)
                code.builder.store(value, pointer, align=4)

        return types.void(table, row, column, vector), _emit(generate)

    return intrinsic(write)


store, add = _writer(accumulate=False), _writer(accumulate=True)


@intrinsic
def fetch(_: Any, table: Any, row: Any, column: Any) -> Any:
    """Start loading a cache line that is about to be written."""

    def generate(code: _Emitter) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(code.builder.module, kind, "llvm.prefetch.p0")
        for at in code.addresses():
            code.builder.call(
                function, [code.builder.bitcast(at, cgutils.voidptr_t), _I32(1), _I32(3), _I32(1)]
            )

    return types.void(table, row, column), _emit(generate)


@intrinsic
def multiply_add(_: Any, x: Any, factors: Any, totals: Any) -> Any:
    """totals[k] + x * factors[k], for each k."""

    def generate(code: _Emitter) -> Any:
        xs, ys, sums = (code.vectors(k, totals.count, WIDTH) for k in range(3))
        products = [code.builder.fmul(a, b, flags=FAST_MATH) for a, b in zip(xs, ys, strict=True)]
        return code.result(
            [code.builder.fadd(a, b, flags=FAST_MATH) for a, b in zip(products, sums, strict=True)]
        )

    return totals(x, factors, totals), _emit(generate)


@intrinsic
def combine(_: Any, factors: Any, vectors: Any, total: Any) -> Any:
    """total + the sum over k of factors[k] * vectors[k]."""

    def generate(code: _Emitter) -> Any:
        value = code.values[2]
        for a, b in zip(code.vectors(0, vectors.count, WIDTH), code.each(1), strict=True):
            value = code.builder.fadd(code.builder.fmul(a, b, flags=FAST_MATH), value, flags=FAST_MATH)
        return value

    return total(factors, vectors, total), _emit(generate)


@intrinsic
def pack(_: Any, numbers: Any) -> Any:
    """Up to CACHE_LINE numbers as the first lanes of one vector; the rest are zero."""

    def generate(code: _Emitter) -> Any:
        vector = _floats(CACHE_LINE)(None)
        for lane, number in enumerate(code.each(0)):
            number = code.context.cast(code.builder, number, numbers.dtype, types.float32)
            vector = code.builder.insert_element(vector, number, _I32(lane))
        return vector

    return VectorType(CACHE_LINE)(numbers), _emit(generate)


@intrinsic
def sums(_: Any, vectors: Any) -> Any:
    """Lane k of the result is the sum of vectors[k]: one shared tree of shuffles, not one for each."""

    def generate(code: _Emitter) -> Any:
        level, lanes = code.each(0), _member(vectors).lanes
        for _ in range(lanes.bit_length() - 1):
            level += [_floats(lanes)(None)] * (len(level) % 2)
            halves = range(0, 2 * lanes, 2), range(1, 2 * lanes, 2)
            level = [
                code.builder.fadd(*(code.shuffle(a, b, half) for half in halves))
                for a, b in zip(level[::2], level[1::2], strict=True)
            ]
        return code.shuffle(level[0], level[1] if level[1:] else _floats(lanes)(None), range(CACHE_LINE))

    return VectorType(CACHE_LINE)(vectors), _emit(generate)


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of a vector's lanes."""

    def generate(code: _Emitter) -> Any:
        value = code.values[0]
        while (lanes := value.type.count) > 1:
            halves = range(lanes // 2), range(lanes // 2, lanes)
            value = code.builder.fadd(*(code.shuffle(value, value, half) for half in halves))
        return code.builder.extract_element(value, _I32(0))

    return types.float32(vector), _emit(generate)


@intrinsic
def claim(_: Any, counter: Any) -> Any:
    """Add one to counter[0] atomically, and return what it was."""

    def generate(code: _Emitter) -> Any:
        pointer = code.context.make_array(counter)(code.context, code.builder, code.values[0]).data
        return code.builder.atomic_rmw("add", pointer, ir.IntType(64)(1), "monotonic")

    return types.int64(counter), _emit(generate)
