"""Writes random kernels that have no undefined behaviour and no data race, so that every device must agree on them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

INTEGERS = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"]
RARE_INTEGERS = ["u128", "bits<24>", "bits<40>", "bits<67>", "bool"]
REALS = ["float", "double"]
MAX_DEPTH = 3


@dataclass(frozen=True)
class Place:
    text: str
    type: str


class Generator:
    """Expressions are of type u64, whose arithmetic wraps; support.hpp has the helpers that they call."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.name = f"program_{seed}"
        self.has_barriers = self.random.random() < 0.5
        self.is_exotic = self.random.random() < 0.5
        self.places: list[Place] = []
        self.readable = ["id", "u64(narrow_id)", "in[id]"]
        self.uniform = ["size", "u64(count)"]
        self.helpers: list[str] = []
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def type(self) -> str:
        return self.random.choice(INTEGERS + REALS + (RARE_INTEGERS if self.is_exotic else []))

    def constant(self) -> str:
        return f"{self.random.getrandbits(self.random.choice([1, 2, 3, 5, 8, 17, 32, 64]))}UL"

    def index(self) -> str:
        """Of the input, in the patterns that a vectoriser treats differently."""
        offset = self.random.randint(-9, 9)
        return self.random.choice(
            [
                f"std::clamp(narrow_id + {offset}, 0, int(size) - 1)",
                f"std::min(id + {abs(offset)}, size - 1)",
                "size - 1 - id",
                "(id % count) * (size / count) + id / count % (size / count)",
                f"(id * {self.random.randint(2, 5)}) % size",
                f"u8(id + {abs(offset) * 27})",
                f"id / {self.random.randint(1, 40)}",
                f"{self.expression(MAX_DEPTH - 1)} % size",
            ]
        )

    def expression(self, depth: int = 0) -> str:
        if depth >= MAX_DEPTH or self.chance(0.2):
            leaves = [self.constant(), *self.readable, *self.uniform, *(f"widen({p.text})" for p in self.places)]
            return self.random.choice(leaves)
        left, right = self.expression(depth + 1), self.expression(depth + 1)
        integer = self.random.choice(INTEGERS + (RARE_INTEGERS[:-1] if self.is_exotic else []))
        real = self.random.choice(REALS)
        forms = [
            lambda: f"({left} {self.random.choice('+-*&|^')} {right})",
            lambda: f"({left} {self.random.choice('+-*&|^')} {right})",
            lambda: f"{self.random.choice(['quotient', 'modulo', 'shifted', 'least'])}<{integer}>({left}, {right})",
            lambda: f"quotient<{integer}>({left}, {self.random.choice(self.uniform)})",
            lambda: f"u64({integer}({left}))",
            lambda: f"u64(std::{self.random.choice(['popcount', 'countl_zero', 'countr_zero'])}(u32({left})))",
            lambda: f"({self.condition(depth + 1)} ? {left} : {right})",
            lambda: f"widen(make<{real}>({left}) {self.random.choice('+-*')} make<{real}>({right}))",
            lambda: f"root<{real}>({left}, {right})",
            lambda: f"in[{self.index()}]",
        ]
        forms += [lambda h=helper: f"{h}({left}, {right})" for helper in self.helpers]  # type: ignore[misc]
        return self.random.choice(forms)()

    def condition(self, depth: int = 1) -> str:
        integer = self.random.choice(INTEGERS)
        if self.chance(0.3):
            return f"({self.expression(depth + 1)} & {self.random.choice([1, 3, 16, 63])}) == 0"
        if self.chance(0.2):
            return f"id < {self.random.choice([*self.uniform, str(self.random.randint(1, 300))])}"
        comparison = self.random.choice(["<", "<=", "!=", ">"])
        return f"{integer}({self.expression(depth + 1)}) {comparison} {integer}({self.expression(depth + 1)})"

    def loop(self, depth: int, *, is_together: bool) -> str:
        counter = self.fresh("k")
        is_uniform = self.chance(0.5)
        bound = self.random.choice(self.uniform) if is_uniform else self.expression(2)
        scope = self.uniform if is_uniform else self.readable
        scope.append(counter)
        keeps_together = is_together and is_uniform and self.chance(0.7)
        body = self.block(depth + 1, is_together=keeps_together, may_leave=not keeps_together)
        scope.remove(counter)
        end = f"{counter}_end"
        return f"for (u64 {counter} = 0, {end} = {bound} % 5; {counter} < {end}; ++{counter}) {body}"

    def statement(self, depth: int, *, is_together: bool, may_leave: bool) -> str:
        """`is_together` says that the whole group gets here, and `may_leave` that it may break out of a loop."""
        kind = self.random.random()
        if is_together and self.has_barriers and kind < 0.25:
            neighbour = f"shared[(reach::local_id() + {self.expression(2)}) % reach::local_size()]"
            store = f"shared[reach::local_id()] = {self.expression(1)};"
            return f"{store} reach::barrier(); hash = mix(hash, {neighbour}); reach::barrier();"
        if may_leave and kind < 0.2:
            return f"if ({self.condition()}) {self.random.choice(['break', 'continue'])};"
        if depth < MAX_DEPTH and self.chance(0.35):
            if self.chance(0.45):
                return self.loop(depth, is_together=is_together)
            is_uniform = self.chance(0.3)
            first, second = (
                self.block(depth + 1, is_together=is_together and is_uniform, may_leave=may_leave) for _ in range(2)
            )
            if is_uniform:
                return f"if ({self.random.choice(self.uniform)} % {self.random.randint(2, 3)}) {first} else {second}"
            if self.chance(0.25):
                return (
                    f"switch ({self.expression(2)} % 5) {{ case 0: {first} case 3: {second} break; case 1: ++hash; }}"
                )
            return f"if ({self.condition()}) {first}" + (f" else {second}" if self.chance(0.5) else "")
        if kind > 0.97:
            return f"if (({self.expression(2)} & 15) == 3) return;"
        if kind > 0.88:
            return f"out[id] = mix(out[id], {self.expression(1)});"
        place = self.random.choice(self.places)
        return f"{place.text} = make<{place.type}>({self.expression()});"

    def block(self, depth: int, *, is_together: bool, may_leave: bool = False) -> str:
        count = self.random.randint(3, 7) if depth == 0 else self.random.randint(1, 3)
        lines = [self.statement(depth, is_together=is_together, may_leave=may_leave) for _ in range(count)]
        return "{\n" + "\n".join(lines) + "\n}"

    def record(self) -> tuple[str, list[Place]]:
        members, places = [], []
        is_packed = self.is_exotic and self.chance(0.3)
        for _ in range(self.random.randint(1, 5)):
            name = self.fresh("m")
            member = self.random.choice(INTEGERS) if self.chance(0.4) else self.type()
            width = f" : {self.random.randint(1, int(member[1:]))}" if member in INTEGERS and self.chance(0.5) else ""
            members.append(f"{member} {name}{width};")
            places.append(Place(f"passed.{name}", member))
        return f"struct {'[[gnu::packed]] ' if is_packed else ''}record {{ {' '.join(members)} }};", places

    def helper(self) -> str:
        name = self.fresh("helper")
        attribute = "[[gnu::noinline]] " if self.is_exotic and self.chance(0.5) else ""
        step = f"a = a * {self.constant()} + (b >> {self.random.randint(0, 63)});"
        body = self.random.choice([step, f"while (b % 4 != 0) {{ {step} --b; }}", f"if (a < b) {step}"])
        self.helpers.append(name)
        return f"{attribute}u64 {name}(u64 a, u64 b) {{ {body} return a; }}"

    def program(self) -> str:
        record, members = self.record()
        helpers = [self.helper() for _ in range(self.random.randint(0, 2))]
        declarations = (
            ["auto& shared = reach::local<u64[128]>(); shared[reach::local_id()] = id;"] if self.has_barriers else []
        )
        self.places += members
        for _ in range(self.random.randint(2, 5)):
            place = Place(self.fresh("v"), self.type())
            declarations.append(f"auto {place.text} = make<{place.type}>({self.expression(2)});")
            self.places.append(place)
        if self.chance(0.4):
            element, length = self.type(), self.random.randint(2, 9)
            declarations.append(f"{element} own[{length}] = {{}};")
            self.places += [Place(f"own[{self.expression(MAX_DEPTH)} % {length}]", element) for _ in range(3)]
        filling = " ".join(f"r.{m.text.split('.')[1]} = make<{m.type}>({self.constant()});" for m in members)
        body = self.block(0, is_together=True)
        result = "".join(f"hash = mix(hash, widen({place.text}));\n" for place in self.places)
        newline = "\n"
        return f"""namespace {self.name} {{
{record}
{newline.join(helpers)}
[[reach::kernel]] void kernel(record passed, int count, const u64* in, u64* out) {{
const u64 id = reach::global_id(), size = reach::global_size();
const int narrow_id = int(id);
u64 hash = 0;
{newline.join(declarations)}
{body}
{result}out[id] = mix(out[id], hash);
}}
bool check() {{
record r{{}}; {filling}
return agrees<kernel>("{self.name}", r, {self.random.randint(1, 37)}, {self.random.choice([5, 16, 24, 64, 100, 128])});
}}
}}
"""


def source(seeds: Sequence[int]) -> str:
    programs = "".join(Generator(seed).program() for seed in seeds)
    checks = " & ".join(f"program_{seed}::check()" for seed in seeds)
    return f'#include "support.hpp"\n{programs}int main() {{ return ({checks}) ? 0 : 1; }}\n'
