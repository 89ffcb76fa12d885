// More of the language, with the interface of examples/languages. The sums are right only if all of it works.
module everyday_code;

import reach;
import std.algorithm, std.range;

struct Counted
{
    int* count;
    ~this() { ++*count; }
}

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

extern (C) void everyday(const int* values, size_t count, int* sums)
{
    int destroyed;
    {
        auto guard = Counted(&destroyed);
        if (count % 2 != 0)
            throw new Exception("an odd count");
    }
    if (localId != 0)
        return;
    int[512] own = values[groupId * 512 .. (groupId + 1) * 512];
    own[].sort!"a > b";
    assert(own[].retro.isSorted && fibonacci(10 * destroyed) == 55);
    sums[groupId] = own[].zip(own[]).map!(pair => (pair[0] & 1) * pair[0] * pair[1]).fold!"a + b";
}
