/// Each group adds up the squares of the odd numbers among its values. docs/languages.md says how to build it.
module kernels;

import reach;
import std.algorithm : filter, map, sum;

enum chunk = 8, groupItems = 64;

/// It is generic over any range, and neither it nor Phobos is marked as device code.
auto oddSquares(Range)(Range values)
{
    return values.filter!(x => x % 2 != 0).map!(x => x * x);
}

extern (C) int sum_of_odd_squares(const int* values, size_t count)
{
    return values[0 .. count].oddSquares.sum;
}

extern (C) void odd_squares(const int* values, size_t count, int* sums)
{
    int[] partial = local!(int[groupItems]);
    const first = globalId * chunk;
    partial[localId] = values[0 .. count][first .. first + chunk].oddSquares.sum;
    barrier();
    if (localId == 0)
        sums[groupId] = partial.sum;
}
