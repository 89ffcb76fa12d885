/// What kernels that are written in D use. All of it is templates, so it is imported and never compiled by itself.
module reach;

private extern (C) nothrow @nogc @safe
{
    size_t reach_builtin_global_id(uint dimension) pure;
    size_t reach_builtin_local_id(uint dimension) pure;
    size_t reach_builtin_group_id(uint dimension) pure;
    size_t reach_builtin_global_size(uint dimension) pure;
    size_t reach_builtin_local_size(uint dimension) pure;
    void reach_builtin_barrier();
    void* reach_builtin_local(const void* key, size_t size, size_t alignment);
    void* reach_builtin_launch_local();
    size_t reach_builtin_launch_local_bytes() pure;
}

size_t globalId()(uint dimension = 0) { return reach_builtin_global_id(dimension); }
size_t localId()(uint dimension = 0) { return reach_builtin_local_id(dimension); }
size_t groupId()(uint dimension = 0) { return reach_builtin_group_id(dimension); }
size_t globalSize()(uint dimension = 0) { return reach_builtin_global_size(dimension); }
size_t localSize()(uint dimension = 0) { return reach_builtin_local_size(dimension); }

void barrier()() { reach_builtin_barrier(); }

/// An uninitialised object that the items of a group share. Each line has its own.
ref T local(T, string file = __FILE__, size_t line = __LINE__)() @trusted
{
    __gshared char key;
    return *cast(T*) reach_builtin_local(&key, T.sizeof, T.alignof);
}

/// The group's launch-sized local memory.
T[] launchLocal(T)() @trusted
{
    return (cast(T*) reach_builtin_launch_local())[0 .. reach_builtin_launch_local_bytes() / T.sizeof];
}
