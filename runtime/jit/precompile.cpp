// Writes the precompiled prelude beside libreach-jit. The build runs it.
extern "C" bool reach_jit_precompile();

int main() { return reach_jit_precompile() ? 0 : 1; }
