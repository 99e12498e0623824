"""Builds for the page's tests, beside the one called `page` in each other group."""

from ..recipe import Recipe, classes, lines

PARTS = 30
UNITS = 8
# Each is a template whose name differs from the others' only far from both of its ends.
WORD = "a_name_that_is_longer_than_a_phone_is_wide"
SHAPES = f"""#pragma once
namespace {WORD} {{ template <int> struct tag {{}}; struct tail_that_all_of_them_share {{}}; }}
template <int Depth, class... Tags> struct Deep {{ static const int size = Deep<Depth - 1, Tags...>::size + 1; }};
template <class... Tags> struct Deep<0, Tags...> {{ static const int size = 0; }};
template <int Id, class... Tags> struct Shape {{ static const int size = Deep<12, Tags...>::size; }};
template <int N> using ShapeOf = Shape<0, {WORD}::tag<N>, {WORD}::tail_that_all_of_them_share>;
"""


def overload(parameter, first):
    return f"int measure({parameter}) {{ return " + " + ".join(f"ShapeOf<{first + i}>::size" for i in range(8)) + "; }\n"


CROWDED = {
    "common.h": "#pragma once\n" + classes(1500),
    "shapes.h": SHAPES,
    **{f"parts/{i}.h": '#pragma once\n#include "../common.h"\n' for i in range(PARTS)},
    **{f"{i}.cpp": lines(PARTS, lambda part: f'#include "parts/{part}.h"\n') + f"int unit{i};\n" for i in range(1, UNITS)},
    "0.cpp": '#include "shapes.h"\n' + overload("int", 0) + overload("long", 8) + overload("char", 16),
    "Makefile": f"all: {' '.join(f'{i}.o' for i in range(UNITS))}\n",
}

RECIPES = {"crowded": Recipe(CROWDED, f"make -j{UNITS} CXX=clang-19", before="taskset -pc 0,1 $$")}
