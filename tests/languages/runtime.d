// It allocates with D's garbage collector.
module runtime_user;

import reach;

extern (C) void runtime(int** results)
{
    results[globalId] = new int[globalId].ptr;
}
